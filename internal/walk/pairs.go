package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
)

// AppendPairs appends each overlapping pair of t once, lower id first.
func AppendPairs[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, t *block.Tree[T, V], workers int) []broadside.Pair {
	if t == nil || t.Len == 0 {
		return dst
	}
	return crossing[T, V]{a: t, b: t}.appendAll(dst, workers)
}

// EachPair calls f for each pair of AppendPairs, in its order, until f returns false.
func EachPair[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], f func(broadside.Pair) bool) {
	if t == nil || t.Len == 0 {
		return
	}
	c := crossing[T, V]{a: t, b: t}
	s := c.startAt(t.Root, t.Root)
	defer s.release()
	c.each(s, f)
}

// AppendPairsWith appends each pair of an item of a and an item of b that overlap.
func AppendPairsWith[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, a, b *block.Tree[T, V], workers int) []broadside.Pair {
	if a == nil || a.Len == 0 || b == nil || b.Len == 0 {
		return dst
	}
	return crossing[T, V]{a: a, b: b, apart: abi.Apart}.appendAll(dst, workers)
}

// crossing descends two trees, or one against itself.
type crossing[T broadside.Float, V broadside.Vec[T]] struct {
	a, b    *block.Tree[T, V]
	apart   uint64
	pruning *pruning // nil if every pair is wanted
}

func (c crossing[T, V]) appendAll(dst []broadside.Pair, workers int) []broadside.Pair {
	s := c.startAt(c.a.Root, c.b.Root)
	defer s.release()
	workers = par.Parts(workers, min(c.a.Len, c.b.Len), pairGrain)
	if workers == 1 {
		pairLists.skip()
		return c.finish(dst, s)
	}
	// Descend until the frontier is wide enough to share. Workers may finish its pieces in any order. Joined in
	// the order of the frontier, their results are just those of a single walk.
	k := s.cross
	for k.Head < k.Tail && k.Tail < k.Limit {
		dst = append(dst, c.step(k)...)
	}
	s.backlog.park(&k.Queue, 2)
	return c.spread(dst, &s.backlog, workers)
}

// spread shares a frontier among workers.
func (c crossing[T, V]) spread(dst []broadside.Pair, all *backlog, workers int) []broadside.Pair {
	// Entries differ a lot in cost, so there are many tasks. Each must also fit in a queue.
	tasks := min(all.len(), max(4*workers*tasksEach, all.len()/abi.MaxLimit+1))
	return pairLists.join(dst, workers, tasks, func(list []broadside.Pair, i int) []broadside.Pair {
		s := c.start()
		defer s.release()
		from, to := par.Range(all.len(), tasks, i)
		for w, words := range all.words {
			copy(s.cross.Entries[w*abi.Partner:], words[all.top+from:all.top+to])
		}
		s.cross.End, s.cross.Tail = to-from, to-from
		return c.finish(list, s)
	})
}

// start returns scratch with an empty queue.
func (c crossing[T, V]) start() *scratch {
	s := borrow()
	if s.cross == nil {
		s.cross = new(abi.Prune)
	}
	s.cross.Queue = abi.Queue{Entries: s.entries[:], Limit: max(2, sizes.limit/2)}
	s.cross.Apart = c.apart
	return s
}

// startAt is start for the pairs between the subtrees x of a and y of b.
func (c crossing[T, V]) startAt(x, y block.Ref) *scratch {
	s := c.start()
	k := s.cross
	k.Entries[0], k.Entries[abi.Partner] = uint32(x), uint32(y)
	k.End, k.Tail = 1, 1
	return s
}

// resume readies another step, and reports whether there is one.
func (c crossing[T, V]) resume(s *scratch) bool {
	if c.pruning != nil && c.pruning.overLimit() {
		return false
	}
	return s.backlog.resume(&s.cross.Queue, 2)
}

// step calls the kernel once, and returns its pairs.
func (c crossing[T, V]) step(k *abi.Prune) []broadside.Pair {
	if c.pruning != nil {
		c.prune(k)
	} else {
		dispatch.Cross(&k.Cross, c.a.Blocks, c.b.Blocks)
	}
	return k.Out[:k.N]
}

func (c crossing[T, V]) each(s *scratch, f func(broadside.Pair) bool) {
	for c.resume(s) {
		for _, pair := range c.step(s.cross) {
			if !f(pair) {
				return
			}
		}
	}
}

func (c crossing[T, V]) finish(dst []broadside.Pair, s *scratch) []broadside.Pair {
	for c.resume(s) {
		dst = append(dst, c.step(s.cross)...)
	}
	return dst
}
