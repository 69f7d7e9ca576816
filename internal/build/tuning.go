package build

// The constants that trade one cost against another. None changes an answer.

// Workers and kernels.
const (
	// grain is the fewest points that are worth starting a goroutine for.
	grain = 8192
	// piece is the most points or shapes in one call of a kernel. The collector must wait for such a call to end.
	piece = 4096
)

// The k-d order.
const (
	// surveyedRows is about how many rows of a cell are read to choose its axis. Reading all rows gives
	// no better tree, and would let one outlier choose the axis.
	surveyedRows = 8
	// If up to fewTies points lie exactly at a cut, any may go to either side. More are sorted on a second axis.
	fewTies = 2
	// A range that is guessed from a sorted sample reaches sampleReach samples to each side of the
	// likely place. A wider range misses the median less often, and keeps more values for the next pass.
	sampleReach = 4
	// Points whose codes differ by under minSpan steps are too close for the codes to tell where to cut.
	// Their cell is then cut by the exact centres, which is slower.
	minSpan = 4
)

// The surface area heuristic.
const (
	// Boxes are also binned by their length on an axis, if the lengths differ by longSide times the range of the centres.
	longSide = 0.5
	// A run that lies maxExtraDepth deeper than halving would have put it is cut at the median. That
	// bounds the depth and the time of a build.
	maxExtraDepth = 8
)
