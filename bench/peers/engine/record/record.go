// Package record is what the play command tells the engine command.
package record

import "time"

// Steps is the length of a run.
const Steps = 300

// Step is one step of a world.
type Step struct {
	Whole time.Duration // with the edits before it
	Broad time.Duration // as the engine's own profile has it
	State State
}

// State is a world after a step. No broad phase may change it.
type State struct {
	Proxies, Contacts int
	BodyHash          uint64  // of every bit of their motion
	ContactHash       uint64  // of their fixtures and flags, in the solver's order
	Lowest            float64 // the least height of a dynamic body
	InBox, OnRay      float64 // the sums of the numbers of the fixtures that two queries hit
	Closest           float32 // the fraction of the ray's first hit
}
