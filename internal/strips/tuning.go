package strips

// These steer the time and the order of the pairs, and never which pairs are found. BenchmarkLonePairs in bench times them.

// The grid.
const (
	// Up to fewBoxes share one cell, since testing each against all is quicker than fitting a grid:
	// 1.9 times for 8 boxes, and 1.3 times for 24.
	fewBoxes = 56
	// cellLength is the length of a cell along its strip, in typical boxes.
	cellLength = 0.5
	// cellsEach is the most cells for each box.
	cellsEach = 4
	// mostSamples is the most boxes that a grid is fitted to.
	mostSamples = 128
	// An outlier lies over this many mean deviations from the mean. So up to an eighth of a sample can be outliers.
	outlying = 4
	// trims is how often outliers are dropped. The farthest ones hide those that are nearer.
	trims = 3
)

// stripWidth is the width of a strip in typical boxes, by the number of dimensions. Narrower strips make
// more pieces, and wider ones longer windows.
var stripWidth = [...]float64{2: 7, 3: 5.5}

// The limits on work.
const (
	// batch is the most boxes or pieces in one call of a kernel, which cannot be preempted.
	batch = 1024
	// batchPieces is the most pieces that one batch of boxes may be cut into.
	batchPieces = 64 * batch
	// piecesEach is the most pieces that a box may be cut into, on average.
	piecesEach = 3
	// testsEach is the most tests for a box, on average. More take longer than building a tree and crossing it.
	testsEach = 96
)
