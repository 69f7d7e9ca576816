package contacts

// These change only speed and memory.

const (
	// lookupCost is how many contacts a scan gets through in the time of finding those of one body.
	// Timed on 100,000 bodies: with 500 random movers a scan makes a step 2.6 times as slow, and with
	// 10,000 the lookups make it 1.4 times as slow.
	lookupCost = 48

	// pageSize makes a page one kilobyte. An edit moves half a page, and a lookup searches the directory.
	pageSize = 85
	// A page that overflows is cut into pages of at most usualFill keys, and one that is left with
	// fewer than leastFill joins the one before it. The gap keeps a steady scene from doing either.
	usualFill, leastFill = 56, pageSize / 4
	// maxSpare is the most pages that are allocated ahead of need.
	maxSpare = 64

	// pileSamples is about how many pairs are counted to name the body in the middle of a pile.
	pileSamples = 1 << 14
)
