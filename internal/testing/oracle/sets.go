package oracle

import (
	"cmp"
	"slices"

	"github.com/broadside/broadside"
)

// Distance is a hit's Entry or DistSq, whichever its query sets.
func Distance[T broadside.Float, V broadside.Vec[T]](h broadside.Hit[T, V]) T {
	return larger(h.Entry, h.DistSq)
}

// Ordered returns a copy of hits, sorted by distance and then by id.
func Ordered[T broadside.Float, V broadside.Vec[T]](hits []broadside.Hit[T, V]) []broadside.Hit[T, V] {
	hits = slices.Clone(hits)
	slices.SortFunc(hits, func(p, q broadside.Hit[T, V]) int {
		return cmp.Or(cmp.Compare(Distance(p), Distance(q)), cmp.Compare(p.ID, q.ID))
	})
	return hits
}

// IDs returns the ids of hits, in their order.
func IDs[T broadside.Float, V broadside.Vec[T]](hits []broadside.Hit[T, V]) []int32 {
	ids := make([]int32, len(hits))
	for i, h := range hits {
		ids[i] = h.ID
	}
	return ids
}

// Bounds returns the union of the items' boxes, and whether there are any.
func Bounds[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) (b broadside.Box[T, V], ok bool) {
	if len(items) == 0 {
		return b, false
	}
	b = items[0].Box
	for _, item := range items {
		for a := range len(b.Min) {
			b.Min[a], b.Max[a] = smaller(b.Min[a], item.Box.Min[a]), larger(b.Max[a], item.Box.Max[a])
		}
	}
	return b, true
}

// ComparePairs orders pairs by A and then by B.
func ComparePairs(p, q broadside.Pair) int {
	if p.A != q.A {
		return cmp.Compare(p.A, q.A)
	}
	return cmp.Compare(p.B, q.B)
}

// Pairs returns each overlapping pair of items once, with A < B, sorted.
func Pairs[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) (pairs []broadside.Pair) {
	// Sorting along x lets the inner loop stop early, which large scenes need.
	items = slices.Clone(items)
	slices.SortFunc(items, func(p, q broadside.Item[T, V]) int { return cmp.Compare(p.Box.Min[0], q.Box.Min[0]) })
	for i := range items {
		p := &items[i]
		for j := i + 1; j < len(items) && items[j].Box.Min[0] <= p.Box.Max[0]; j++ {
			if q := &items[j]; Overlap(p.Box, q.Box) {
				pairs = append(pairs, broadside.Pair{A: min(p.ID, q.ID), B: max(p.ID, q.ID)})
			}
		}
	}
	slices.SortFunc(pairs, ComparePairs)
	return pairs
}

// PairsBetween returns the overlapping pairs with A from as and B from bs, sorted.
func PairsBetween[T broadside.Float, V broadside.Vec[T]](as, bs []broadside.Item[T, V]) (pairs []broadside.Pair) {
	for _, p := range as {
		for _, q := range bs {
			if Overlap(p.Box, q.Box) {
				pairs = append(pairs, broadside.Pair{A: p.ID, B: q.ID})
			}
		}
	}
	slices.SortFunc(pairs, ComparePairs)
	return pairs
}
