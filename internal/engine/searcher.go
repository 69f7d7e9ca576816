package engine

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/locks"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/internal/walk"
)

// searcher answers the queries of every index.
type searcher[T broadside.Float, V broadside.Vec[T]] struct {
	current atomic.Pointer[block.Tree[T, V]] // nil is empty
	guard   *guard
	workers int
	// confine, unless nil, says why a valid box is refused all the same. It is here for CheckBoxes,
	// since a searcher is all that the types of index have in common.
	confine func(broadside.Box[T, V]) error
}

// read returns the tree for a query.
func (s *searcher[T, V]) read() *block.Tree[T, V] {
	s.guard.read()
	return s.current.Load()
}

// enter is read for a query that calls the user's code, and must be followed by leave.
func (s *searcher[T, V]) enter() *block.Tree[T, V] {
	t := s.read()
	s.guard.enter()
	return t
}

func (s *searcher[T, V]) leave() { s.guard.leave() }

// Len returns the number of items.
func (s *searcher[T, V]) Len() int {
	if t := s.read(); t != nil {
		return t.Len
	}
	return 0
}

// AppendIDs appends the id of each item that matches.
func (s *searcher[T, V]) AppendIDs(dst []int32, q *broadside.Query[T, V]) []int32 {
	return walk.AppendIDs(dst, s.read(), unwrap.Query(q))
}

// Count returns how many items match. It counts a subtree that lies wholly inside the shape without
// opening it, unless the query has a mask or an id to skip.
func (s *searcher[T, V]) Count(q *broadside.Query[T, V]) int {
	return walk.Count(s.read(), unwrap.Query(q))
}

// Any reports whether an item matches.
func (s *searcher[T, V]) Any(q *broadside.Query[T, V]) bool {
	return walk.Any(s.read(), unwrap.Query(q))
}

// Each calls f for each item that matches, in the order of AppendIDs, until f returns false.
func (s *searcher[T, V]) Each(q *broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	defer s.leave()
	walk.Each(s.enter(), unwrap.Query(q), f)
}

// Hits is Each as an iterator.
func (s *searcher[T, V]) Hits(q *broadside.Query[T, V], yield func(broadside.Hit[T, V]) bool) {
	s.Each(q, yield)
}

// Ordered yields the hits by Entry or DistSq, and then by id, searching only as far as it must.
func (s *searcher[T, V]) Ordered(q *broadside.Query[T, V], yield func(broadside.Hit[T, V]) bool) {
	defer s.leave()
	walk.Ordered(s.enter(), unwrap.Query(q), yield)
}

// AppendNearest appends the first k hits of Ordered.
func (s *searcher[T, V]) AppendNearest(dst []broadside.Hit[T, V], q *broadside.Query[T, V], k int) []broadside.Hit[T, V] {
	return walk.AppendNearest(dst, s.read(), unwrap.Query(q), k)
}

// First returns the nearest hit, by the distances that exact gives unless that is nil. [Searcher] has the rules.
func (s *searcher[T, V]) First(
	q *broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool), hitOut *broadside.Hit[T, V],
) (found bool) {
	if exact == nil {
		return walk.First(hitOut, s.read(), unwrap.Query(q))
	}
	defer s.leave()
	return walk.FirstExact(hitOut, s.enter(), unwrap.Query(q), exact)
}

// checkBatch returns the members of a batch, if all are valid.
func checkBatch[T broadside.Float, V broadside.Vec[T]](qs []broadside.Query[T, V]) ([]query.Params[T, V], error) {
	if int64(len(qs)) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: a batch has at most %d queries", broadside.ErrLimit, math.MaxInt32)
	}
	if err := unwrap.Check(qs); err != nil {
		return nil, err
	}
	return unwrap.Queries(qs), nil
}

// CountBatch sets counts[i] to Count(qs[i]), in one walk. If a query is invalid, it returns that error instead.
func (s *searcher[T, V]) CountBatch(counts []int, qs []broadside.Query[T, V]) error {
	if len(counts) < len(qs) {
		return fmt.Errorf("%w: %d counts for %d queries", broadside.ErrInvalid, len(counts), len(qs))
	}
	members, err := checkBatch(qs)
	if err != nil {
		return err
	}
	walk.CountBatch(counts, s.read(), members, s.workers)
	return nil
}

// AppendBatch appends the matches of all of qs, in one walk. Members interleave, each in the order of its Each.
func (s *searcher[T, V]) AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error) {
	members, err := checkBatch(qs)
	if err != nil {
		return dst, err
	}
	return walk.AppendBatch(dst, s.read(), members, s.workers), nil
}

// EachBatch calls f for each match of each of qs, in one walk. Returning false ends the hits of that query only.
func (s *searcher[T, V]) EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error {
	members, err := checkBatch(qs)
	if err != nil {
		return err
	}
	defer s.leave()
	walk.EachBatch(s.enter(), members, f)
	return nil
}

// Neighbors is what a trees.Neighbors holds.
type Neighbors[T broadside.Float] = walk.Groups[abi.Neighbor[T]]

// FindNeighbors refills into with the hits of each of qs: its k nearest in order, or if k is 0 all
// of them in the order of Each. On an error, into is left as it was.
func (s *searcher[T, V]) FindNeighbors(into *Neighbors[T], qs []broadside.Query[T, V], k int) error {
	if into == nil {
		return fmt.Errorf("%w: the argument into is nil", broadside.ErrInvalid)
	}
	if err := checkCount("k", k, math.MaxInt); err != nil {
		return err
	}
	members, err := checkBatch(qs)
	if err != nil {
		return err
	}
	walk.FindNeighbors(into, s.read(), members, k, s.workers)
	return nil
}

// FirstBatch sets hits[i] to what First gives for qs[i], with ID -1 for a miss. [Searcher] has the rules.
func (s *searcher[T, V]) FirstBatch(
	hits []broadside.Hit[T, V], qs []broadside.Query[T, V], exact func(member int, h broadside.Hit[T, V], best T) (T, bool),
) error {
	if len(hits) < len(qs) {
		return fmt.Errorf("%w: %d hits for %d queries", broadside.ErrInvalid, len(hits), len(qs))
	}
	members, err := checkBatch(qs)
	if err != nil {
		return err
	}
	defer s.leave()
	walk.FirstBatch(hits, s.enter(), members, exact, s.workers)
	return nil
}

// AppendPairs appends each pair of items whose boxes overlap, once, with A < B, whatever their categories.
func (s *searcher[T, V]) AppendPairs(dst []broadside.Pair) []broadside.Pair {
	return walk.AppendPairs(dst, s.read(), s.workers)
}

// EachPair calls f for each pair of AppendPairs, in its order and in bounded memory, until f returns false.
func (s *searcher[T, V]) EachPair(f func(broadside.Pair) bool) {
	defer s.leave()
	walk.EachPair(s.enter(), f)
}

// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
func (s *searcher[T, V]) AppendPairsWith(dst []broadside.Pair, other Source) []broadside.Pair {
	return s.appendPairsWith(dst, nil, other)
}

// AppendPairsBetween is AppendPairsWith for an index that has a lock.
func AppendPairsBetween[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, index, other Source) []broadside.Pair {
	return searcherOf[T, V](index, "index").appendPairsWith(dst, index.Lock, other)
}

func (s *searcher[T, V]) appendPairsWith(dst []broadside.Pair, lock *locks.Lock, other Source) []broadside.Pair {
	o := searcherOf[T, V](other, "other")
	if s == nil || o == nil { // a zero value that has never been used
		return dst
	}
	locks.Each(lock, other.Lock, (*locks.Lock).RLock)
	defer locks.Each(lock, other.Lock, (*locks.Lock).RUnlock)
	first := s.read()
	second := first // one version, if both are the same RTree
	if o != s {
		second = o.read()
	}
	return walk.AppendPairsWith(dst, first, second, s.workers)
}
