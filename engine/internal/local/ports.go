package local

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Ports are drawn from below the systems' ephemeral ranges, so that no outgoing connection takes one
// while its server restarts.
const (
	lowestPort  = 15000
	highestPort = 32000
)

var handedOut sync.Map

// FreePort returns a loopback port that nothing listens on, and never the same one twice.
func FreePort() (int, error) {
	for range 1000 {
		port := lowestPort + rand.IntN(highestPort-lowestPort)
		if _, taken := handedOut.LoadOrStore(port, true); !taken && portIsFree(port) {
			return port, nil
		}
	}
	return 0, errors.New("found no free port on 127.0.0.1. Check that the loopback interface is up")
}

func portIsFree(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

// choosePort keeps the last run's port where it can, so that a saved DSN goes on working.
func choosePort(setting string, pinned, last int) (int, error) {
	switch {
	case pinned != 0 && !portIsFree(pinned):
		return 0, fmt.Errorf("port %d, which %s asks for, is in use. Stop the program that has it, or remove that setting to get a free port", pinned, setting)
	case pinned != 0:
		return pinned, nil
	case last != 0 && portIsFree(last):
		return last, nil
	default:
		return FreePort()
	}
}
