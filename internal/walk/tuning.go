package walk

// These change only speed. To time a change, compare the query rows of go run ./bench before and after it.

// Buffers. A larger one saves calls of a kernel, but takes longer to zero, and lets a call run longer.
const (
	// smallLimit, smallWant and smallFrames size the queue, the output and the stack of a nearest search
	// that lie on Go's stack. Most queries end within them.
	smallLimit, smallWant, smallFrames = 48, 24, 8
	// largeWant is the outputs of one call, once a walk has borrowed scratch.
	largeWant = 1024
	// heapStart is the first size of the heap of a best-first search.
	heapStart = 256
	// maxSteps is the most blocks that one call of a nearest search opens.
	maxSteps = 256
	// leastCastRoom is the fewest keys and blocks that makeRoom must leave free for a cast to go on.
	leastCastRoom = 4
)

// Batches.
const (
	// window is how many members are in flight at once: enough to hide the wait for memory, and
	// few enough for their blocks to stay in the cache.
	window = 64
	// batchGrain is the fewest members worth a goroutine.
	batchGrain = 1024
	// minTogether is the fewest members that are worth a shared descent, and maxShared the most blocks
	// that each may have to go on from.
	minTogether, maxShared = 8, 16
)

// Workers.
const (
	// pairGrain is the fewest items of a search for pairs that are worth a goroutine.
	pairGrain = 8192
	// pruneGrain is the fewest moved bodies, or visits, that are worth a goroutine.
	pruneGrain = 4096
	// tasksEach cuts work finer than the workers, so that a worker that finishes early can take more.
	tasksEach = 16
	// copyGrain is the fewest results whose copying is worth a goroutine.
	copyGrain = 1 << 16
)

// Nearest neighbours.
const (
	// maxSorted is the largest k for which keeping a sorted list beats sorting a pool.
	maxSorted = 32
	// maxTies is how many ties, beyond one for each neighbour, a search takes before it goes best first.
	maxTies = 12
	// mostPooled is how many times k a pool may grow to, before it is cut back and gets finer bins.
	mostPooled = 4
	// binsEach is how many bins the histogram has for each candidate in the first pool.
	binsEach = 3
	// crowdedBin is the most candidates in a bin that are left to an insertion sort.
	crowdedBin = 24
)
