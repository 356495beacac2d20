package main

import "runtime/debug"

// collectLate sets the collector for one scan. Most are over before their garbage would matter,
// and the limit has the others collect theirs in time to stay under 256 MiB.
// Huge pages would help only in a loop of scans: a virtual machine that has been idle is slow to supply them.
func collectLate() {
	debug.SetGCPercent(1600)
	debug.SetMemoryLimit(160 << 20)
}
