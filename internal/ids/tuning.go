package ids

// These change only speed and memory. They follow from the sizes of entries, and were not tuned by timing.

const (
	// The dense part may reach spread times the ids in it, plus slack. An id then takes at most 12 bytes
	// there, which is about what it takes in the hash table.
	spread, slack = 3, 256
	// stride is how many ids the dense part lengthens by at once, and has to spare in a reservation.
	// It spares most inserts a call, and adds at most 256 bytes to a copy.
	stride = 64

	// minPage and maxPage are the least and the most entries in a page of the hash table. Growth rehashes
	// one page, so larger pages make the slowest edit slower, and smaller ones make the directory longer.
	minPage, maxPage = 16, 1024
	// maxSkew is how many times as long as its pages the directory may get. Beyond that, the ids must have
	// been chosen to collide, and the table picks another hash.
	maxSkew = 16
)
