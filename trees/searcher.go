package trees

import (
	"fmt"
	"iter"
	"math"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/walk"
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
	// Count returns how many items match.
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
	// First returns the nearest hit. exact, unless nil, gives a candidate's true Entry or DistSq, or
	// rejects it; best is the least so far, and at first the query's reach. A value under the box's
	// own is raised to it, and NaN or one past the reach rejects. A box or frustum has no end to its
	// reach: the least value wins, and the hit's Entry and DistSq stay 0.
	First(q broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool)) (broadside.Hit[T, V], bool)

	// CountBatch sets counts[i] to Count(qs[i]), and leaves counts[len(qs):] alone. A batch shares one
	// walk, and is much faster than its queries one by one. If one of them is invalid, the batch
	// returns that error before any output.
	CountBatch(counts []int, qs []broadside.Query[T, V]) error
	// AppendBatch appends the matches of all of qs. Members interleave, each in the order of its Each.
	AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error)
	// EachBatch calls f for each match of each of qs. Returning false retires that member only.
	EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error

	// AppendPairs appends each pair of items whose boxes overlap, once, with A < B, whatever their categories.
	AppendPairs(dst []broadside.Pair) []broadside.Pair
	// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
	AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair

	// source returns what holds the blocks, and the lock that guards them, if any.
	source() (*searcher[T, V], *lock)
}

// searcher implements Searcher for every index.
type searcher[T broadside.Float, V broadside.Vec[T]] struct {
	current atomic.Pointer[block.Tree[T, V]] // nil is empty
	workers int
	frozen  bool // no edit changes a tree that a query has loaded, so callbacks need no count

	_         [64]byte     // readers on other cores write what follows
	callbacks atomic.Int32 // queries that are calling the user's code
}

func params[T broadside.Float, V broadside.Vec[T]](q *broadside.Query[T, V]) *query.Params[T, V] {
	return (*query.Query[T, V])(q).Params()
}

//nolint:unused // the linter misses calls through a generic interface
func (s *searcher[T, V]) source() (*searcher[T, V], *lock) { return s, nil }

// enter returns the tree for a query that calls the user's code, and must be followed by leave.
func (s *searcher[T, V]) enter() *block.Tree[T, V] {
	if !s.frozen {
		s.callbacks.Add(1)
	}
	return s.current.Load()
}

func (s *searcher[T, V]) leave() {
	if !s.frozen {
		s.callbacks.Add(-1)
	}
}

func (s *searcher[T, V]) mustBeIdle() {
	if s.callbacks.Load() != 0 {
		panic("broadside: index edited from inside its own query callback or loop, or during another goroutine's; " +
			"collect the ids and edit afterwards, or use an RTree")
	}
}

// Len returns the number of items.
func (s *searcher[T, V]) Len() int {
	if t := s.current.Load(); t != nil {
		return t.Len
	}
	return 0
}

// AppendIDs appends the id of each item that matches.
func (s *searcher[T, V]) AppendIDs(dst []int32, q broadside.Query[T, V]) []int32 {
	return walk.AppendIDs(dst, s.current.Load(), params(&q))
}

// Count returns how many items match.
func (s *searcher[T, V]) Count(q broadside.Query[T, V]) int {
	return walk.Count(s.current.Load(), params(&q))
}

// Any reports whether an item matches.
func (s *searcher[T, V]) Any(q broadside.Query[T, V]) bool {
	return walk.Any(s.current.Load(), params(&q))
}

// Each calls f for each item that matches, until f returns false.
func (s *searcher[T, V]) Each(q broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	defer s.leave()
	walk.Each(s.enter(), params(&q), f)
}

// Hits is Each as an iterator.
func (s *searcher[T, V]) Hits(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) { s.Each(q, yield) }
}

// Ordered yields the hits by Entry or DistSq, and then by id, lazily.
func (s *searcher[T, V]) Ordered(q broadside.Query[T, V]) iter.Seq[broadside.Hit[T, V]] {
	return func(yield func(broadside.Hit[T, V]) bool) { s.ordered(q, yield) }
}

func (s *searcher[T, V]) ordered(q broadside.Query[T, V], f func(broadside.Hit[T, V]) bool) {
	defer s.leave()
	walk.Ordered(s.enter(), params(&q), f)
}

// AppendNearest appends the first k hits of Ordered.
func (s *searcher[T, V]) AppendNearest(dst []broadside.Hit[T, V], q broadside.Query[T, V], k int) []broadside.Hit[T, V] {
	return walk.AppendNearest(dst, s.current.Load(), params(&q), k)
}

// First returns the nearest hit, by the exact test unless that is nil. See [Searcher].
func (s *searcher[T, V]) First(
	q broadside.Query[T, V], exact func(h broadside.Hit[T, V], best T) (T, bool),
) (h broadside.Hit[T, V], found bool) {
	found = s.first(&h, &q, exact)
	return // short enough to inline, which spares a copy of h
}

func (s *searcher[T, V]) first(h *broadside.Hit[T, V], q *broadside.Query[T, V], exact func(broadside.Hit[T, V], T) (T, bool)) bool {
	if exact == nil {
		return walk.First(h, s.current.Load(), params(q))
	}
	defer s.leave()
	return walk.FirstExact(h, s.enter(), params(q), exact)
}

// members checks a batch.
func members[T broadside.Float, V broadside.Vec[T]](qs []broadside.Query[T, V]) ([]query.Params[T, V], error) {
	if len(qs) == 0 {
		return nil, nil
	}
	if int64(len(qs)) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: a batch has at most %d queries", broadside.ErrLimit, math.MaxInt32)
	}
	all := query.Batch((*query.Query[T, V])(&qs[0]), len(qs))
	for i := range all {
		if !all[i].Kind.Settled() && !all[i].Valid() {
			return nil, fmt.Errorf("query %d: %w", i, qs[i].Err())
		}
	}
	return all, nil
}

// CountBatch sets counts[i] to Count(qs[i]), in one walk.
func (s *searcher[T, V]) CountBatch(counts []int, qs []broadside.Query[T, V]) error {
	if len(counts) < len(qs) {
		return fmt.Errorf("%w: %d counts for %d queries", broadside.ErrInvalid, len(counts), len(qs))
	}
	all, err := members(qs)
	walk.CountBatch(counts, s.current.Load(), all, s.workers)
	return err
}

// AppendBatch appends the matches of all of qs, in one walk.
func (s *searcher[T, V]) AppendBatch(dst []broadside.Match, qs []broadside.Query[T, V]) ([]broadside.Match, error) {
	all, err := members(qs)
	return walk.AppendBatch(dst, s.current.Load(), all, s.workers), err
}

// EachBatch calls f for each match of each of qs, in one walk. Returning false retires that member only.
func (s *searcher[T, V]) EachBatch(qs []broadside.Query[T, V], f func(member int, h broadside.Hit[T, V]) bool) error {
	all, err := members(qs)
	defer s.leave()
	walk.EachBatch(s.enter(), all, f)
	return err
}

// AppendPairs appends each pair of items whose boxes overlap, once, with A < B.
func (s *searcher[T, V]) AppendPairs(dst []broadside.Pair) []broadside.Pair {
	return walk.AppendPairs(dst, s.current.Load(), s.workers)
}

// AppendPairsWith appends each overlapping pair of an item A from here and an item B from other.
func (s *searcher[T, V]) AppendPairsWith(dst []broadside.Pair, other Searcher[T, V]) []broadside.Pair {
	return pairsBetween(dst, s, nil, other)
}

func pairsBetween[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, a *searcher[T, V], guard *lock, other Searcher[T, V]) []broadside.Pair {
	b, otherGuard := other.source()
	eachLock(guard, otherGuard, (*lock).RLock)
	defer eachLock(guard, otherGuard, (*lock).RUnlock)
	first := a.current.Load()
	second := first // one version, if both are the same RTree
	if b != a {
		second = b.current.Load()
	}
	return walk.AppendPairsWith(dst, first, second, a.workers)
}
