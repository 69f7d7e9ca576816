package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Divide moves points to the two ends of a gap.
func Divide[T broadside.Float, V broadside.Vec[T]](s *abi.Divide[T, V], from, to []T) {
	values := from[s.Cut.Column:][:s.Count]
	if s.Ties == 0 {
		move(s, from, to, values, s.Cut.At)
		return
	}
	var sides [8 * lanes]T // 0 for the front, and 1 for the back
	for done := 0; done < len(values); done += len(sides) {
		some := sides[:min(len(sides), len(values)-done)]
		breakTies(s, some, values[done:], from[s.Tiebreak.Column+done:])
		move(s, from[done:], to, some, 1)
	}
}

// breakTies finds the side of each point, from its coordinates on the two axes.
func breakTies[T broadside.Float, V broadside.Vec[T]](s *abi.Divide[T, V], sides, xs, ys []T) {
	xs, ys = xs[:len(sides)], ys[:len(sides)]
	cut, tiebreak := s.Cut.At, s.Tiebreak.At
	for i, x := range xs {
		front := query.Bit(x < cut)
		if x == cut {
			front = query.Bit(ys[i] < tiebreak)
			if ys[i] == tiebreak && s.Quota > 0 {
				front = 1
				s.Quota--
			}
		}
		sides[i] = [2]T{1, 0}[front&1]
	}
}

// move moves a point for each of values: to the front if that is under at.
func move[T broadside.Float, V broadside.Vec[T]](s *abi.Divide[T, V], from, to, values []T, at T) {
	var point V
	// Slices of one length need one check of bounds between them.
	n, end := len(values), s.Back
	last := len(point) * s.Stride
	from0, from1, from2, from3 := from[:n], from[s.Stride:][:n], from[2*s.Stride:][:n], from[last:][:n]
	to0, to1, to2, to3 := to[:end], to[s.Stride:][:end], to[2*s.Stride:][:end], to[last:][:end]
	front, back := s.Front, s.Back-1
	for i, x := range values {
		under := query.Bit(x < at)
		place := back + (front-back)&-under
		front += under
		back += under - 1
		to0[place], to1[place], to2[place] = from0[i], from1[i], from2[i]
		if len(point) == 3 {
			to3[place] = from3[i]
		}
	}
	s.Front, s.Back = front, back+1
}
