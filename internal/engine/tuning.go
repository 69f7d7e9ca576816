package engine

// These change only speed. The layers were timed on and off, on 100,000 bodies of which 500 to 20,000 move.
// Steps take 1.5 to 3 times as long without them. After 120 steps they still do so without the swap.

const (
	// A step looks at one moved body in sampleShare to see whether it should wake, and may put as many
	// to rest. A transfer takes about as long as that many moves, so a step takes at most twice its time.
	sampleShare = 24
	// The layers swap their roles once all but one body in swapShare have been in the wrong layer, for
	// swapSteps steps in a row. At a bare majority, they would swap for ever while about half move.
	swapShare, swapSteps = 4, 4

	// escapesPerCall bounds a call of FollowAll's kernel to some tens of microseconds, since the
	// collector must wait for it.
	escapesPerCall = 8192
)
