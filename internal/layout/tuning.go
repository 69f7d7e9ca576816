package layout

import "math"

const (
	minChunk   = 384
	usualChunk = 2048
	maxChunk   = 3072

	rateUnit = 32
	maxRate  = 4 * rateUnit
	overRoom = math.MaxUint8

	tolerance   = 0.04
	levelWeight = 4
	heapShare   = 1.0 / 64

	perItems    = 64
	spareBlocks = 4

	evictShare  = 6
	batchShare  = 4
	classSpread = 8
	fewItems    = 32
	samples     = 31
	staleLimit  = 4
	maxTile     = 512

	leavesPerReinsert = 8
	maxJump           = 1.35
	maxLeafGrowth     = 2.2
)

type tuning struct {
	wasteWeight  float32
	rebuildShare int
	headroom     int
}

const (
	gain          = 0.55
	removalWeight = 8
	splitChunk    = 1024
	partShare     = 6
	chunkBlocks   = 18
)

var (
	treeTuning  = tuning{0.4, 8, math.MaxInt}
	gridTuning  = tuning{1.6, 16, 4}
	looseTuning = tuning{1.6, 2, 4}
)
