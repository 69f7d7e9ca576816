package columns

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

const (
	// Group is how many boxes keep their codes together, row after row.
	Group = 32
	// MaxCode leaves the top bit free, so that the difference of two codes fits in sixteen bits.
	MaxCode = 1<<15 - 1
	// LeastSketched is the fewest boxes for which a scan saves more time than computing the query's codes takes.
	LeastSketched = 4 * Group
)

// Sketch holds a short code for every coordinate, so that a box scan reads fewer bytes in either width.
// Codes fall with minima and rise with maxima. So a box fails a query if one of its codes is below that
// of the query's opposite face, and passes if all are above. Only a tie needs the coordinates.
//
// That holds for any finite Origin, and any finite Scale of the right sign. A poor choice makes more
// ties, and no wrong answer.
type Sketch[T broadside.Float] struct {
	Origin, Scale [6]T // by row
	Codes         []uint16

	rows        int
	untilReview int // writes until Origin and Scale are next reviewed

	// Copies of a Data share the sketch for as long as they share the columns, but each has its own length.
	room  int // the capacity of the columns, which changes whenever they move
	coded int // how many of the first boxes have codes by the present Origin and Scale
}

// Code returns the code of x in a row:
//
//	code = clamp((x - Origin) * Scale + MaxCode/2, 0, MaxCode)
//
// Every step keeps the order, rounding included. A NaN, which a copy of wrapped columns may hold,
// gets the code that never passes.
func (s *Sketch[T]) Code(row int, x T) uint16 {
	x = T((x-s.Origin[row])*s.Scale[row]) + MaxCode/2
	if x > 0 && x < MaxCode {
		return uint16(x)
	}
	return uint16(MaxCode * query.Bit(x > 0))
}

// Position returns where in Codes the first code of box i lies. Those of the next rows follow Group apart.
// The second and third eight of a group swap places, which spares AVX2 a shuffle.
func (s *Sketch[T]) Position(i int) int {
	return i&^(Group-1)*s.rows + i&7 + i&8<<1 + i&16>>1
}

// GrowSketch gives the sketch as much room as the columns have, or makes one if it is worth having.
func (d *Data[T]) GrowSketch(dims int) {
	room := cap(d.Rows[0])
	codes := (room + Group - 1) &^ (Group - 1) * 2 * dims
	if room < LeastSketched || d.Sketch != nil && d.Sketch.room == room {
		return
	}
	// The sketch is replaced, since a copy of d may go on with the old columns.
	s := &Sketch[T]{Codes: make([]uint16, codes), rows: 2 * dims, room: room, coded: len(d.Rows[0])}
	if old := d.Sketch; old != nil {
		s.Origin, s.Scale = old.Origin, old.Scale
		s.untilReview = old.untilReview
		s.coded = min(s.coded, old.coded)
		copy(s.Codes, old.Codes)
	} else if len(d.Rows[0]) >= LeastSketched {
		s.review(d) // which finds every axis stale, as none has a scale yet
	} else {
		for axis := range dims {
			s.recode(d, axis, 0, 1)
		}
	}
	d.Sketch = s
}

// Update follows a write of box i.
func (s *Sketch[T]) Update(d *Data[T], i int) {
	codes := s.Codes[s.Position(i):]
	for row, column := range d.Rows[:s.rows] {
		codes[row*Group] = s.Code(row, column[i])
	}
	s.coded += query.Bit(i == s.coded)
	s.untilReview--
	if s.untilReview < 0 {
		s.review(d)
	}
}

// Covers reports whether the codes of the first n boxes hold. Only an edit of a shorter copy makes that false.
func (s *Sketch[T]) Covers(n int) bool { return n <= s.coded }

// Forget brings the next review forward, since the next boxes may lie anywhere.
func (s *Sketch[T]) Forget() { s.untilReview = 0 }

// review recodes each axis on which the boxes have drifted, spread or shrunk. It comes once in as
// many writes as there are boxes, so its amortised cost is one more set of codes a write. The ideal
//
//	Origin = middle, Scale = MaxCode/8 / reach
//
// gives the bulk a quarter of the codes, and leaves the rest for the boxes around it, and for change.
// An axis is stale if its Origin is MaxCode/8 codes off, or its Scale is not 1/4 to 2 times the ideal.
func (s *Sketch[T]) review(d *Data[T]) {
	n := len(d.Rows[0])
	if n < LeastSketched {
		s.untilReview = LeastSketched - n - 1
		return
	}
	s.untilReview = n + LeastSketched
	for axis := range s.rows / 2 {
		middle, reach := bulk(d.Rows[axis], d.Rows[s.rows/2+axis])
		scale := min(MaxCode/8/reach, 0x1p100)
		drift := (middle - s.Origin[axis]) * scale
		old := -s.Scale[axis]
		if max(drift, -drift) > MaxCode/8 || old > 2*scale || old < scale/4 {
			s.recode(d, axis, middle, scale)
		}
	}
}

// bulk returns the middle and half the length of the span where most faces lie, judged by a sample,
// so that a ground plane or a few strays do not stretch it.
func bulk[T broadside.Float](mins, maxes []T) (middle, reach T) {
	const samples = 16
	faces := make([]T, 0, samples)
	for i := range samples {
		column := [2][]T{mins, maxes}[i%2]
		x := column[i*(len(column)-1)/(samples-1)]
		if query.Finite(x) {
			faces = append(faces, x)
		}
	}
	if len(faces) == 0 {
		return 0, 1
	}
	slices.Sort(faces)
	strays := len(faces) / 8
	lo, hi := T(faces[strays]/2), T(faces[len(faces)-1-strays]/2) // halves cannot overflow
	return lo + hi, max(hi-lo, 0)                                 // -0 would turn the scale around
}

// recode makes all codes of an axis anew.
func (s *Sketch[T]) recode(d *Data[T], axis int, origin, scale T) {
	s.coded = min(s.coded, len(d.Rows[0]))
	for row := axis; row < s.rows; row += s.rows / 2 {
		scale = -scale // negative for the minima, and positive for the maxima
		s.Origin[row], s.Scale[row] = origin, scale
		for i, x := range d.Rows[row] {
			s.Codes[s.Position(i)+row*Group] = s.Code(row, x)
		}
	}
}
