package bodies

// These change only speed and memory.

const (
	// spareShare gives a bulk add room for a quarter more, as the tree has.
	spareShare = 4

	// A body counts as awake once it has moved for wakeSteps steps in a row, which may be at most 8, and as
	// asleep once it has not moved for restSteps. Lower values let layers settle sooner, but then bodies
	// that move now and then keep changing layers. With these, under a tenth of the bodies change
	// layers in 40 steps, in each of which a random 10% to 60% move.
	wakeSteps, restSteps = 6, 32

	// Timed on heaps of 10,000 bodies with mixed filters, a step takes 190 times as long without kinds, and
	// 7 times as long if a late filter cannot take a bit over.
	//
	// kindBodies is the fewest bodies for which a filter gets a kind. A heap of fewer takes at most a
	// few dozen visits. Each change of the kinds makes the next step summarize every block anew.
	kindBodies = 64
	// Once all bits are in use, a filter must also count for one body in takeoverShare to take one over.
	// Its adds then cost about as much as the new summary, which has a block for every eight bodies.
	takeoverShare = 64
	// ungroupedWeight puts filters without a group first, since such a kind serves all groups at once.
	ungroupedWeight = 64
)
