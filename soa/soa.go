// Package soa stores boxes as a structure of arrays, for the flat scans of package kernels.
package soa

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/nocopy"
)

// Boxes is one column per coordinate, and one of categories. The zero value is empty.
// Any number of goroutines may scan it at once, while none changes it. A copy by assignment
// shares its columns, as a slice does, and go vet reports it.
type Boxes[T broadside.Float, V broadside.Vec[T]] struct {
	_ nocopy.Marker
	noJSON
	columns columns.Data[T]
}

// noJSON keeps encoding/json from writing {}. Its method has a value receiver, which Boxes may not have.
type noJSON struct{}

// MarshalJSON returns an error, so that no data is lost without a word.
func (noJSON) MarshalJSON() ([]byte, error) {
	return nil, fmt.Errorf(`%w: this type cannot be saved; save the boxes that At returns, or tag the field json:"-"`, broadside.ErrInvalid)
}

// Boxes2 is [Boxes] in 2D.
type Boxes2[T broadside.Float] = Boxes[T, [2]T]

// Boxes3 is [Boxes] in 3D.
type Boxes3[T broadside.Float] = Boxes[T, [3]T]

// maxLen is the limit of an index too.
const maxLen = 1 << 27

func (s *Boxes[T, V]) data() *columns.Data[T] { return &s.columns }

func (s *Boxes[T, V]) rows() [][]T {
	var v V
	return s.data().Rows[:2*len(v)]
}

// Len returns the number of boxes.
func (s *Boxes[T, V]) Len() int { return len(s.data().Rows[0]) }

// At returns box i and its category. It panics if i is out of range.
func (s *Boxes[T, V]) At(i int) (b broadside.Box[T, V], category uint32) {
	d := s.data()
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = d.Rows[k][i], d.Rows[len(b.Min)+k][i]
	}
	if d.Cats == nil {
		return b, broadside.All
	}
	return b, d.Cats[i]
}

// Append adds a box at the end. A view that [Boxes.Wrap] made first becomes a copy.
func (s *Boxes[T, V]) Append(b broadside.Box[T, V], category uint32) error {
	n := s.Len()
	if n == maxLen {
		return fmt.Errorf("%w: at most %d boxes", broadside.ErrLimit, maxLen)
	}
	if !block.Storable(&b) || category == 0 {
		return refusal(n, b)
	}
	d := s.data()
	if d.Wrapped || n == min(cap(d.Rows[0]), cap(d.Cats)) {
		s.Grow(1)
	}
	s.resize(n + 1)
	s.put(n, &b, category)
	return nil
}

// Set replaces box i. In a view it writes to the caller's columns, and if there is none of
// categories, category must be [broadside.All].
func (s *Boxes[T, V]) Set(i int, b broadside.Box[T, V], category uint32) error {
	if i < 0 || i >= s.Len() {
		return fmt.Errorf("%w: position %d among %d boxes", broadside.ErrInvalid, i, s.Len())
	}
	if !block.Storable(&b) || category == 0 {
		return refusal(i, b)
	}
	if s.data().Cats == nil && category != broadside.All {
		return fmt.Errorf("box %d: %w: the wrapped columns have no categories", i, broadside.ErrInvalid)
	}
	s.put(i, &b, category)
	return nil
}

// refusal says why box i may not be stored, given that it or its category is bad.
func refusal[T broadside.Float, V broadside.Vec[T]](i int, b broadside.Box[T, V]) error {
	if err := b.Err(); err != nil {
		return fmt.Errorf("box %d: %w", i, err)
	}
	return fmt.Errorf("box %d: %w: category 0 matches no query", i, broadside.ErrInvalid)
}

func (s *Boxes[T, V]) put(i int, b *broadside.Box[T, V], category uint32) {
	d := s.data()
	for k := range len(b.Min) {
		d.Rows[k][i], d.Rows[len(b.Min)+k][i] = b.Min[k], b.Max[k]
	}
	if d.Cats != nil {
		d.Cats[i] = category
	}
	if d.Sketch != nil {
		d.Sketch.Update(d, i)
	}
}

func (s *Boxes[T, V]) resize(n int) {
	d := s.data()
	rows := s.rows()
	for r := range rows {
		rows[r] = rows[r][:n]
	}
	if d.Cats != nil {
		d.Cats = d.Cats[:n]
	}
}

// SwapRemove removes box i by moving the last box into its place; in a view, within the caller's
// columns. It panics if i is out of range.
func (s *Boxes[T, V]) SwapRemove(i int) {
	b, category := s.At(s.Len() - 1)
	s.put(i, &b, category)
	s.resize(s.Len() - 1)
}

// Grow makes room for n more boxes, and a view first becomes a copy. It does nothing if n is not
// positive, or would pass the limit of 2^27 boxes.
func (s *Boxes[T, V]) Grow(n int) {
	if n <= 0 || n > maxLen-s.Len() {
		return
	}
	d := s.data()
	rows := s.rows()
	for r := range rows {
		rows[r] = grow(rows[r], n, d.Wrapped)
	}
	if d.Cats == nil {
		d.Cats = slices.Repeat([]uint32{broadside.All}, s.Len())
	}
	if d.Wrapped {
		d.Hiding = slices.Contains(d.Cats, 0)
	}
	d.Cats = grow(d.Cats, n, d.Wrapped)
	d.Wrapped = false
	d.GrowSketch(len(rows) / 2)
}

func grow[E broadside.Float | uint32](column []E, n int, wrapped bool) []E {
	if wrapped {
		column = slices.Clip(column) // what lies beyond is the caller's
	}
	return slices.Grow(column, n)
}

// Reset removes all boxes. It keeps its own memory, and lets go of wrapped columns.
func (s *Boxes[T, V]) Reset() {
	d := s.data()
	if d.Wrapped {
		*d = columns.Data[T]{}
	}
	d.Hiding = false
	if d.Sketch != nil {
		d.Sketch.Forget()
	}
	s.resize(0)
}

// Wrap makes s a view of the caller's own columns, without copying or allocating: one of minima and
// one of maxima per axis, all of one length. Nil categories mean [broadside.All], and a box of
// category 0 matches nothing. Later writes to the columns show in the view.
//
// The boxes are not checked. Whether one with a NaN, or with Min above Max, matches a query is
// unspecified, but the same on every back end.
func (s *Boxes[T, V]) Wrap(mins, maxes [][]T, categories []uint32) error {
	dims := len(s.rows()) / 2
	if len(mins) != dims || len(maxes) != dims {
		return fmt.Errorf("%w: %d min and %d max columns, for %d axes", broadside.ErrInvalid, len(mins), len(maxes), dims)
	}
	n := len(mins[0])
	view := columns.Data[T]{Cats: categories, Wrapped: true, Hiding: categories != nil}
	for k := range dims {
		if len(mins[k]) != n || len(maxes[k]) != n {
			return fmt.Errorf("%w: axis %d has %d minima and %d maxima, for %d boxes",
				broadside.ErrInvalid, k, len(mins[k]), len(maxes[k]), n)
		}
		view.Rows[k], view.Rows[dims+k] = mins[k], maxes[k]
	}
	if categories != nil && len(categories) != n {
		return fmt.Errorf("%w: %d categories for %d boxes", broadside.ErrInvalid, len(categories), n)
	}
	if n > maxLen {
		return fmt.Errorf("%w: at most %d boxes", broadside.ErrLimit, maxLen)
	}
	*s.data() = view
	return nil
}
