//go:build !race

package kit

// Race says whether the race detector is on.
const Race = false

func unseen(f func()) { f() }

// RacesReported returns how many races the detector has reported.
func RacesReported() int { return 0 }
