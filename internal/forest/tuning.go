package forest

import "github.com/broadside/broadside/internal/block"

// The constants that trade one cost against another. None changes an answer. A constant without a figure
// follows from the size of a cache or the cost of a goroutine, and has not been varied.

// Bulk moves.
const (
	// gatherMoves is how many moves for each block of the slab make a pass over all blocks pay. Without
	// that pass, moving 100,000 boxes and finding their pairs takes 1.2 to 1.4 times as long.
	gatherMoves = 2
	// gatherRun is how many blocks are written before they are refitted, while they are in the cache.
	gatherRun = 64
	// A forest keeps the memory of a rebuild of up to movedShare times the items of its last bulk move,
	// since the next frame is likely to need it again. Otherwise the collector gets it.
	movedShare = 64
)

// Builds.
const (
	// leavesAtOnce is how many leaves are filled and then measured, while they are in the cache.
	leavesAtOnce = 64
	// A build prefetches the items that are itemsAhead away, if it has more than cachedItems to pick from.
	itemsAhead  = 4 * block.Lanes
	cachedItems = 8192
	// minDigitBits keeps the passes of a small sort few.
	minDigitBits = 6
)

// Workers and kernels.
const (
	// itemGrain and leafGrain are the fewest moves, and the fewest leaves, that are worth a goroutine.
	itemGrain = 8192
	leafGrain = 1024
	// boxesPerCall and linksPerCall bound a call of a kernel, which the collector must wait for.
	boxesPerCall = 4096
	linksPerCall = 1024
)

const (
	// maxGrowth caps Growth, so that one huge block cannot outweigh all others in a chunk's rate.
	maxGrowth = 4
	// publicFloor keeps a small tree from moving to a new public slab every few edits.
	publicFloor = 256
)
