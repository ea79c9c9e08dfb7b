package engine

import (
	"context"
	"errors"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
)

var errUnbuilt = errors.New("this build does not have it")

func unbuilt(name string) control.Route {
	return control.Route{Name: name, Unavailable: errUnbuilt.Error()}
}

func unbuiltProbe[T any]() probe[T] {
	return probe[T]{read: func(context.Context) (none T, err error) { return none, errUnbuilt }}
}
