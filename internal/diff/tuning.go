package diff

// These change only speed. Each is an estimate from the costs in its comment. The mechanisms that they
// steer were timed on and off, on recorded Box2D and Box3D scenes and on a Watch with views of 100 items.
// Without Align a step takes up to twice as long, without its skips and searches up to 1.7 times, and
// without cancel as well up to three times. The radix sort halves a step in which all contacts are new.

const (
	// nearby is how many elements, of both lists together, Align skips at most in its first search
	// for a match. That search takes time by the square of it, and covers nearly all single changes.
	nearby = 6

	// Align earns one credit for each element that it matches, and pays mismatchCost for each place
	// where the lists differ, which is about how many elements could be hashed in that time.
	mismatchCost = 4
	// startCredit lets a short list that was shuffled give up soon. maxCredit does the same for a
	// shuffled part of a long one.
	startCredit, maxCredit = 12, 128

	// Out of credit, Align skips leastSkip elements, and twice as many each time in a row. To find its
	// place again it searches one searchShare of that far, so the search costs less than the hashing.
	leastSkip, searchShare = 128, 4

	// A round of cancel takes about a quarter of the time of a sort. So it pays if it removes one key
	// in cancelShare, and there are at least leastCancel in each list.
	cancelShare, leastCancel = 4, 8

	// minRadix is the fewest keys for which a radix sort beats slices.Sort.
	minRadix = 96
	// maxDigit is the most bits in a pass of the radix sort. More would not fit the first-level cache.
	maxDigit = 12
	// spareBits is how many more bits the radix sort looks at than it takes to count the keys. More
	// can cost a pass, and fewer leave more ties.
	spareBits = 6
	// maxShift is the longest run of ties that is sorted by insertion.
	maxShift = 12
)
