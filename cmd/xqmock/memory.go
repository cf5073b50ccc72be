package main

import (
	"os"
	"runtime/debug"
	"time"
)

// gcPercent keeps a stored redemption, about 1.1 KB of live data, under 2 KB of resident memory.
// At Go's default of 100 it reaches that just before each collection. GOGC overrides it.
const gcPercent = 70

func init() {
	if os.Getenv("GOGC") == "" {
		// Not at once, since a collection would then slow the start.
		time.AfterFunc(200*time.Millisecond, func() { debug.SetGCPercent(gcPercent) })
	}
}
