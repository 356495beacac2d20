package main

import "runtime/debug"

// collectLate sets the collector for one scan. Most are over before their garbage would matter,
// and the limit has the others collect theirs in time to stay under 256 MiB.
func collectLate() {
	debug.SetGCPercent(1600)
	debug.SetMemoryLimit(160 << 20)
	// About what is allocated before the first collection.
	useHugePages(56 << 20)
}
