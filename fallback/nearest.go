package fallback

import (
	"math"
	"math/bits"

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
			if !sortIn(s, b, q) {
				return
			}
		case s.Depth == len(s.Stack):
			return
		default:
			enter(&s.Stack[s.Depth], s.Next, b, q)
			s.Depth++
		}
		s.Done = !choose(s, blocks)
	}
}

// enter fills the stack entry of an inner block.
func enter[T broadside.Float, V broadside.Vec[T]](entry *abi.StackEntry, ref block.Ref, b *block.Block[T, V], q *query.Params[T, V]) {
	var dist [lanes]T
	pass, mask := passing(q, b, &dist), q.Mask
	entry.Ref = ref
	nearest := uint32(math.MaxUint32)
	for lane := range lanes {
		key := sortKey(top(dist[lane]), lane) | uint32(pass&1-1) // all ones if the lane failed
		if b.Cats[lane]&mask == 0 {
			key = math.MaxUint32
		}
		entry.SortKeys[lane] = key
		nearest = min(nearest, key)
		pass >>= 1
	}
	entry.Least = nearest
}

// sortIn adds the items of the next leaf to Best. It returns false if it gives up for too many ties.
func sortIn[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, leaf *block.Block[T, V], q *query.Params[T, V]) bool {
	var dist [lanes]T
	for pass := passingWithin(q, leaf, s.Best[s.K].Dist, &dist); pass != 0; pass &= pass - 1 {
		lane := bits.TrailingZeros(pass) % lanes
		id := leaf.Refs[lane]
		if leaf.Cats[lane]&q.Mask == 0 || int32(id) == q.Skip {
			continue
		}
		c := abi.Candidate{Dist: query.Bits(dist[lane]), Tag: abi.ItemTag(id, s.Next.Addr(lane))}
		if c.Dist == s.Best[s.K].Dist {
			s.Ties--
		}
		if s.Ties == 0 {
			return false
		}
		insertSorted(s, c)
	}
	return true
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
		if key := entry.Least; key <= cut {
			entry.SortKeys[key%lanes] = math.MaxUint32
			entry.Least = least(&entry.SortKeys)
			s.Next = blocks[entry.Ref.Index()].Child(int(key % lanes))
			return true
		}
	}
	return false
}

func least(k *[lanes]uint32) uint32 {
	return min(min(k[0], k[1], k[2], k[3]), min(k[4], k[5], k[6], k[7]))
}
