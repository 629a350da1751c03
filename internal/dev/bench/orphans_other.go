//go:build unix && !linux

package main

// adoptOrphans cannot here, so the cost of a stopped tool lacks its running children.
func adoptOrphans() error { return nil }
