package contacts

// These change only speed and memory. They were set by timing steps on recorded Box2D and Box3D
// scenes, and on 100,000 bodies of which 500, a tenth or all move.

const (
	// lookupCost is how many contacts a scan gets through in the time of finding those of one body.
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
