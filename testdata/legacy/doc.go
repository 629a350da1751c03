// Package legacy is the root of the fixtures that need the loop variables of Go 1.21.
package legacy
