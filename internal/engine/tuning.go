package engine

// These change only speed. Those of the layers were set by timing steps on 100,000 bodies of which
// 500, a tenth or 40% move, either the same ones in each step or others.

const (
	// A step looks at one moved body in sampleShare to see whether it should wake, and may put as many
	// to rest. A transfer takes about as long as that many moves, so a step takes at most twice its time.
	sampleShare = 24
	// No body is put to rest while under one in idleShare of the moving layer is idle. So few cost little there.
	idleShare = 4
	// The layers swap their roles once all but one body in swapShare have been in the wrong layer, for
	// swapSteps steps in a row. At a bare majority, they would swap for ever while about half move.
	swapShare, swapSteps = 4, 4

	// escapesPerCall bounds a call of FollowAll's kernel to some tens of microseconds, since the
	// collector must wait for it.
	escapesPerCall = 8192
)
