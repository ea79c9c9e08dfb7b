//go:build race

package testbed

var buildFlags = []string{"-race"}
