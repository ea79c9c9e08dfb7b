package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
)

// The feeds that have a name. Any other is a URL, or the absolute path of a recorded folder.
const (
	feedDemo     = "demo"
	feedCitiBike = "citibike"
)

func isFeedURL(source string) bool { return strings.Contains(source, "://") }

func isRecording(source string) bool { return filepath.IsAbs(source) }

// canonicalFeed gives every spelling of a feed one form, by which a store knows it again.
func canonicalFeed(source string) (string, error) {
	source = strings.TrimSpace(source)
	switch name := strings.ToLower(source); {
	case name == "" || name == feedDemo || name == feedCitiBike:
		return name, nil
	case isFeedURL(source):
		if u, err := url.Parse(source); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return "", invalidf("the feed %s is not an http or https URL. Name a gbfs.json, a recorded folder, demo or citibike", gbfs.Redact(source))
		}
		return source, nil
	}
	path, err := filepath.Abs(source)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		_, err = gbfs.OpenRecording(path)
	}
	if err != nil {
		return "", invalidf("feed: %w. A feed is demo, citibike, the URL of a gbfs.json, or a folder of recorded files", err)
	}
	return path, nil
}

// shownFeed is a feed without the credentials that a URL can hold. It is also the feed's identity, so
// a new API key does not make another feed.
func shownFeed(source string) string {
	if isFeedURL(source) {
		return gbfs.Redact(source)
	}
	return source
}

// locate settles the data folder and, where the folder can tell, the feed.
func (e *Engine) locate() (err error) {
	c := &e.config
	if c.Feed.Source, err = canonicalFeed(c.Feed.Source); err != nil {
		return err
	}
	named, embedded := c.Feed.Source != "", c.Postgres.URL == "" && c.ClickHouse.URL == ""
	from := "the store in " + c.DataDir
	if last := local.LastUsed(); c.DataDir == "" && !named && embedded && last != "" && local.FeedOf(last) != "" {
		c.DataDir, from = last, "the store last used, "+last
	}
	if c.DataDir == "" {
		c.DataDir = defaultFolder(*c)
	}
	if c.DataDir, err = filepath.Abs(c.DataDir); err != nil {
		return err
	}
	switch remembered := local.FeedOf(c.DataDir); {
	case named && remembered != "":
		return e.sameFeed(shownFeed(remembered))
	case named:
	case remembered != "":
		c.Feed.Source = remembered
		e.log.Info("using the feed of "+from, "feed", shownFeed(remembered))
	case embedded:
		c.Feed.Source = feedDemo
		e.log.Info("no feed is named; using the demo, whose data is made up", "feed", feedDemo)
	}
	return nil
}

func (e *Engine) sameFeed(stored string) error {
	if asked := shownFeed(e.config.Feed.Source); asked != stored {
		return invalidf("this store holds the feed %s, and the rows of two feeds must not mix. Leave out --feed to go on with it, or use another --data-dir or database for %s", stored, asked)
	}
	return nil
}

var notInFolderName = regexp.MustCompile(`[^a-z0-9]+`)

// defaultFolder is one folder per feed, or per pair of servers where those are the user's own.
func defaultFolder(c Config) string {
	name := cmp.Or(shownFeed(c.Feed.Source), feedDemo)
	label := filepath.Base(name)
	if u, err := url.Parse(name); err == nil && u.Host != "" {
		label = u.Hostname()
	}
	switch {
	case c.Postgres.URL != "" || c.ClickHouse.URL != "":
		name, label = serverIdentity(c.Postgres.URL)+" "+serverIdentity(c.ClickHouse.URL), "servers"
	case name == feedDemo || name == feedCitiBike:
		return filepath.Join(local.Home(), "stores", name)
	}
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(local.Home(), "stores", fmt.Sprintf("%.40s-%x", notInFolderName.ReplaceAllString(strings.ToLower(label), "-"), sum[:4]))
}

// serverIdentity leaves the password out, so that changing it keeps the folder.
func serverIdentity(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Host + u.Path
	}
	return address
}
