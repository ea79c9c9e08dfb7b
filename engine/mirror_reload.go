package engine

import (
	"errors"
	"sync"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

var errOtherDeployment = errors.New("it now names other servers or another store. Restart the program to use them")

// mirrorReloader follows the configuration while the mirror runs. While that is broken, the last good one stays in force.
func (e *Engine) mirrorReloader() func() ([]source.Name, map[string]sink.Layout) {
	if e.options.Reload == nil || e.options.Role != Serve {
		return nil
	}
	opened, _ := e.options.Reload()
	var mu sync.Mutex
	var complaint string
	inForce := e.config.Mirror
	return func() ([]source.Name, map[string]sink.Layout) {
		mu.Lock()
		defer mu.Unlock()
		config, err := e.options.Reload()
		if err == nil {
			err = config.Mirror.validate()
		}
		if err == nil && config.deployment() != opened.deployment() {
			err = errOtherDeployment
		}
		if err == nil {
			inForce, complaint = config.Mirror, ""
		} else if err.Error() != complaint {
			complaint = err.Error()
			e.log.Warn("the mirror keeps its tables, and does not follow the changed configuration", "error", err)
		}
		return inForce.tables(), inForce.layouts()
	}
}

// deployment is the settings that say which data the rest are for.
func (c *Config) deployment() [4]string {
	return [...]string{c.DataDir, c.Feed.Source, c.Postgres.URL, c.ClickHouse.URL}
}
