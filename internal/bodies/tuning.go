package bodies

// These change only speed and memory.

const (
	// spareShare gives a bulk add room for a quarter more, as the tree has.
	spareShare = 4

	// A body counts as awake once it has moved for wakeSteps steps in a row, which may be at most 8, and as
	// asleep once it has not moved for restSteps. Lower values let layers settle sooner, but then bodies
	// that move now and then keep changing layers. Timed with a random tenth of the bodies moving in each step.
	wakeSteps, restSteps = 6, 32

	// kindBodies is the fewest bodies for which a filter gets a kind. A heap of fewer takes at most a
	// few dozen visits. Each change of the kinds makes the next step summarize every block anew.
	kindBodies = 64
	// Once all bits are in use, a filter must also count for one body in takeoverShare to take one over.
	// Its adds then take about as long as the new summary, by the times of an insert and of a block.
	takeoverShare = 64
	// ungroupedWeight puts filters without a group first, since such a kind serves all groups at once.
	ungroupedWeight = 64
)
