package fallback

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Nearest finds the nearest items, depth first.
func Nearest[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, blocks []block.Block[T, V], q *query.Params[T, V]) {
	var found [lanes]abi.Candidate
	for ; s.Steps > 0 && !s.Done; s.Steps-- {
		b := &blocks[s.Next.Index()]
		switch {
		case s.Next.IsLeaf() && s.Pool != 0:
			s.Found += copy(s.Best[s.Found+1:], appendCandidates(found[:0], q, s.Next, b, s.Best[s.K].Dist))
			if s.Found >= s.Pool {
				s.Steps = 1 // this is the last
			}
		case s.Next.IsLeaf():
			for _, c := range appendCandidates(found[:0], q, s.Next, b, s.Best[s.K].Dist) {
				if c.Dist == s.Best[s.K].Dist {
					s.Ties--
				}
				if s.Ties == 0 {
					return
				}
				insertSorted(s, c)
			}
		case s.Depth == len(s.Stack):
			return
		default:
			var dist [lanes]T
			entry := &s.Stack[s.Depth]
			pass := passing(q, b, &dist) & sharing(&b.Cats, q.Mask)
			entry.Ref = s.Next
			for lane, d := range dist {
				failed := uint32(pass>>lane&1 - 1) // all ones, or zero
				entry.SortKeys[lane] = sortKey(top(d), lane) | failed
			}
			entry.Least = slices.Min(entry.SortKeys[:])
			s.Depth++
		}
		s.Done = !choose(s, blocks)
	}
}

// insertSorted adds a candidate to Best, as an insertion sort does.
func insertSorted(s *abi.Nearest, c abi.Candidate) {
	i := s.Found
	for ; !s.Best[i].Less(c); i-- {
		s.Best[i+1] = s.Best[i]
	}
	s.Best[i+1] = c
	s.Found = min(s.Found+1, s.K)
}

// choose sets Next to the nearest lane left in the deepest stack entry that has one worth opening.
func choose[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, blocks []block.Block[T, V]) bool {
	cut := sortKey(top(query.FromBits[T](s.Best[s.K].Dist)), lanes-1)
	for ; s.Depth > 0; s.Depth-- {
		entry := &s.Stack[s.Depth-1]
		if least := entry.Least; least <= cut {
			entry.SortKeys[least%lanes] = math.MaxUint32
			entry.Least = slices.Min(entry.SortKeys[:])
			s.Next = blocks[entry.Ref.Index()].Child(int(least % lanes))
			return true
		}
	}
	return false
}
