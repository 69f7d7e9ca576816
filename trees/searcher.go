package trees

import (
	"iter"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
)

// Searcher answers queries. Only this package implements it, so it may gain methods.
//
// An invalid query matches nothing. A callback may query again or panic. Results come in an order
// that is the same on every CPU, but that may change between releases unless a method states it.
type Searcher[T broadside.Float, V broadside.Vec[T]] interface {
	// Len returns the number of items.
	Len() int
	// AppendIDs appends the id of each item that matches.
	AppendIDs(dst []int32, q broadside.Query[T, V]) []int32
	// Count returns how many items match. It counts a subtree that lies wholly inside the shape without
	// opening it, unless the query has an id to skip or a mask that could leave out some of the subtree.
	Count(q broadside.Query[T, V]) int
	// Any reports whether an item matches.
	Any(q broadside.Query[T, V]) bool
	// Each calls f for each item that matches, in the order of AppendIDs, until f returns false.
	Each(q broadside.Query[T, V], f func(broadside.Hit[T, V]) bool)
	// Hits is Each as an iterator.
	Hits(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]]
	// Ordered yields the hits by Entry or DistSq, and then by id, searching only as far as it must.
	Ordered(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]]
	// AppendNearest appends the first k hits of Ordered.
	AppendNearest(dst []broadside.Hit[T, V], q broadside.Query[T, V], k int) []broadside.Hit[T, V]
	// First returns the nearest hit. If exact is nil, that is the nearest box.
	//
	// Otherwise exact returns the true Entry or DistSq of the shape in a box, or false for a miss.
	// best is the least value so far. It starts at the query's limit: TMax for a ray, 1 for a sweep,
	// and the squared radius for a sphere. NaN is a miss, and so is a value past the limit or before
	// the start of a ray or sweep. Any other value below the box's own distance is raised to it.
	//
	// With a box or frustum, exact sees every match. The least value wins, even a negative one,
	// and the hit's Entry and DistSq stay 0.
	First(q broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool)) (broadside.Hit[T, V], bool)

	// CountBatch sets counts[i] to Count(qs[i]), and leaves counts[len(qs):] alone. A batch shares one
	// walk, and is much faster than its queries one by one. If one of them is invalid, the batch
	// returns that error before any output.
	CountBatch(counts []int, qs []broadside.Query[T, V]) error
	// AppendBatch appends the matches of all of qs. Those of different queries may interleave,
	// and those of one query come in the order of Each.
	AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error)
	// EachBatch calls f for each match of each of qs, where member is the position in qs.
	// Returning false ends the hits of that query only.
	EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error
	// FirstBatch sets hits[i] to what First gives for qs[i], with ID -1 for a miss, and leaves hits[len(qs):]
	// alone. exact may be nil. Unlike First, it may try candidates in any order, and ones that turn out too
	// far. Rays and sweeps share one walk. It uses Workers only if exact is nil.
	FirstBatch(hits []broadside.Hit[T, V], qs []broadside.Query[T, V], exact func(member int, h broadside.Hit[T, V], best T) (T, bool)) error
	// FindNeighbors refills into with the hits of each of qs: its k nearest in order, or if k is 0 all
	// of them in the order of Each. It is the quickest way to get distances.
	FindNeighbors(into *Neighbors[T], qs []broadside.Query[T, V], k int) error

	// AppendPairs appends each pair of items whose boxes overlap, once, with A < B, whatever their categories.
	// A [Broadphase] leaves out the pairs that its filters forbid.
	// A Broadphase leaves out the pairs that its filters forbid.
	AppendPairs(dst []broadside.Pair) []broadside.Pair
	// EachPair calls f for each pair of AppendPairs, in its order and in bounded memory, until f returns false.
	EachPair(f func(broadside.Pair) bool)
	// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
	AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair

	// source returns what holds the blocks, and the lock that guards them, if any.
	source() engine.Source
}
