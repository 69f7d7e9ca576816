package layout

import "math"

// The constants that trade one cost against another. None changes an answer.
//
// A figure compares two settings on one core, on 20,000 to 100,000 unit boxes in float32 that have about
// one neighbour each. A frame is a bulk move and all pairs, and boxes bounce at up to a quarter of their
// side a frame. Times repeat only to about a tenth. A constant without a figure has not been varied.

// The sizes of chunks, in items. One edit may have to rebuild a chunk, so a large one makes a slow edit.
// Small ones make a deep canopy, and more items cross from one region to another.
const (
	minChunk   = 384
	usualChunk = 2048 // four full subtrees of 512
	maxChunk   = 3072
	// splitChunk is the size of the pieces of a chunk that has outgrown maxChunk. With usualChunk, the
	// larger piece soon splits again: filling a tree by inserts rebuilds 1.7 times as many items.
	splitChunk = 1024
	// Up to fewChunks share out a remainder that is under minChunk. Without that, each partial rebuild may
	// leave a chunk to be dissolved: frames at six times the usual speed took 1.4 times as long.
	fewChunks = 16
)

// Rates.
const (
	// rateUnit is the rate at which each edit pays for rebuilding one item.
	rateUnit = 32
	// maxRate bounds what upkeep adds to the mean cost of an edit. A chunk of the wrong size has this rate.
	maxRate = 4 * rateUnit
	// overRoom is the rate of a chunk that has more than maxBlocks. Its rebuild does not wait for credit.
	overRoom = math.MaxUint8

	// gain trades the time of rebuilds against that of queries. With half or twice as much, frames take the
	// same time, and queries open up to 8% more or 4% fewer blocks. With 0, frames take 2 to 5 times as long.
	gain = 0.55
	// levelWeight is how many blocks one on the level above counts for in a survey, as more queries open it.
	levelWeight = 4
	// heapShare is the least part of its chunk's volume that an item of a heap fills. Without the rule for
	// heaps, moving a heap takes 3 to 5 times as long, and queries open no fewer blocks.
	heapShare = 1.0 / 64
)

// Room. A chunk may have chunkBlocks blocks for each perItems items, which is twice what a build needs, and
// spareBlocks more. Capacity reserves as much. With less, inserts into full leaves would force rebuilds.
const (
	chunkBlocks = 18
	perItems    = 64
	spareBlocks = 4
)

// Partial rebuilds.
const (
	// A bulk move rebuilds neighbouring chunks together, and waits for the credit to take up to one in
	// partShare of the moved items. Chunk by chunk, it reinserts three times as many items and frames take
	// 1.2 times as long. With larger parts, some frames take longer than others.
	partShare = 6
	// A partial rebuild reinserts at most one in evictShare of its items, which bounds the time of an edit.
	evictShare = 6
	// fewItems is a number of items that is too small to sort into classes. A rebuild's fixed cost counts for as many.
	fewItems = 32
	// A batch of at least one in batchShare of a layer's items is added by rebuilding the layer. An insert
	// takes about eight times as long as building one item.
	batchShare = 4
)

// Jumps. If no item were reinserted, single moves to random places would soon make queries open 400 times the blocks.
const (
	// An item has jumped if one move stretches the perimeter of its leaf by maxJump, or to maxLeafGrowth times
	// its baseline. With a maxLeafGrowth of 4, frames in which 1% jump took 1.8 times as long.
	maxJump       = 1.35
	maxLeafGrowth = 2.2
	// A bulk move has room to reinsert one item for every leavesPerReinsert leaves, and allocates for more.
	leavesPerReinsert = 8
)

// Buckets.
const (
	// A class takes sides of up to classSpread times the upper quartile of some samples. If its limit were
	// never chosen anew, a tree that began with large boxes would make queries open 3 times the blocks.
	classSpread = 8
	samples     = 31
	// maxTile is the most items that neighbouring cells of a grid share a bucket for. With 128, more items
	// change their bucket, and frames take 1.4 to 1.7 times as long.
	maxTile = 512
)

// tuning is the constants that depend on the trunk.
type tuning struct {
	// wasteWeight is what spare blocks count for in a survey. Cells need more of it, since moves keep
	// taking items in and out. With 0, queries open 4% to 17% more blocks after many frames.
	wasteWeight float32
	// If one in rebuildShare of a layer's items must be reinserted after a bulk move, the layer is rebuilt.
	// That is about where both take the same time. Reinserting all items of a tree takes 9 times as long.
	rebuildShare int
	// spareQuarters is how many quarters more than a batch's items to reserve blocks for. In a tree, the
	// blocks for n items after any edits are enough for n built ones and a quarter more.
	spareQuarters int
}

var (
	treeTuning  = tuning{wasteWeight: 0.4, rebuildShare: 16}
	gridTuning  = tuning{wasteWeight: 1.6, rebuildShare: 32, spareQuarters: 1}
	looseTuning = tuning{wasteWeight: 1.6, rebuildShare: 6, spareQuarters: 1}
)
