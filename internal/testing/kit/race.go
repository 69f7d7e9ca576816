//go:build race

package kit

import "runtime"

// Race says whether the race detector is on.
const Race = true

// unseen hides f's synchronisation from the race detector.
func unseen(f func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	f()
}

// RacesReported returns how many races the detector has reported.
func RacesReported() int { return runtime.RaceErrors() }
