package walk

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
)

// pairGrain is the fewest items worth a goroutine.
const pairGrain = 8192

// AppendPairs appends each overlapping pair of t once, lower id first.
func AppendPairs[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, t *block.Tree[T, V], workers int) []broadside.Pair {
	if t == nil || t.Len == 0 {
		return dst
	}
	return AppendPairsBelow(dst, t, t.Root, t.Root, workers)
}

// AppendPairsBelow is AppendPairs between two subtrees of t, which are the same or disjoint.
func AppendPairsBelow[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, t *block.Tree[T, V], x, y block.Ref, workers int) []broadside.Pair {
	return crossing[T, V]{a: t, b: t}.from(dst, x, y, workers)
}

// AppendPairsWith appends each pair of an item of a and an item of b that overlap.
func AppendPairsWith[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, a, b *block.Tree[T, V], workers int) []broadside.Pair {
	if a == nil || a.Len == 0 || b == nil || b.Len == 0 {
		return dst
	}
	return crossing[T, V]{a, b, abi.Apart}.from(dst, a.Root, b.Root, workers)
}

// crossing descends two trees, or one against itself.
type crossing[T broadside.Float, V broadside.Vec[T]] struct {
	a, b  *block.Tree[T, V]
	apart uint64
}

// from appends the pairs between the subtrees x of a and y of b.
func (c crossing[T, V]) from(dst []broadside.Pair, x, y block.Ref, workers int) []broadside.Pair {
	s, k := c.start()
	defer s.release()
	k.Entries[0], k.Entries[abi.Partner] = uint32(x), uint32(y)
	k.End, k.Tail = 1, 1
	workers = par.Parts(workers, int(min(c.a.Sizes[x.Index()], c.b.Sizes[y.Index()])), pairGrain)
	if workers == 1 {
		pairLists.skip()
		return c.finish(dst, s)
	}
	// Descend until the frontier is wide. Its pieces, done in any order and joined in their own,
	// give just what one walk would.
	for k.Head < k.Tail && k.Tail < k.Limit {
		dst = c.step(dst, k)
	}
	s.backlog.park(&k.Queue, 2)
	return c.spread(dst, &s.backlog, workers)
}

// spread shares a frontier among workers.
func (c crossing[T, V]) spread(dst []broadside.Pair, all *backlog, workers int) []broadside.Pair {
	tasks := min(all.len(), 4*workers*tasksEach) // entries differ a lot in cost
	return pairLists.join(dst, workers, tasks, func(list []broadside.Pair, i int) []broadside.Pair {
		s, k := c.start()
		defer s.release()
		from, to := par.Range(all.len(), tasks, i)
		for w, words := range all.words {
			copy(k.Entries[w*abi.Partner:], words[all.top+from:all.top+to])
		}
		k.End, k.Tail = to-from, to-from
		return c.finish(list, s)
	})
}

func (c crossing[T, V]) start() (*scratch, *abi.Cross) {
	s := borrow()
	if s.cross == nil {
		s.cross = new(abi.Cross)
	}
	s.cross.Queue = abi.Queue{Entries: s.entries[:], Limit: max(2, sizes.limit/2)}
	s.cross.Apart = c.apart
	return s, s.cross
}

// step calls the kernel once.
func (c crossing[T, V]) step(dst []broadside.Pair, k *abi.Cross) []broadside.Pair {
	dispatch.Cross(k, c.a.Blocks, c.b.Blocks)
	return append(dst, k.Out[:k.N]...)
}

func (c crossing[T, V]) finish(dst []broadside.Pair, s *scratch) []broadside.Pair {
	for s.backlog.resume(&s.cross.Queue, 2) {
		dst = c.step(dst, s.cross)
	}
	return dst
}
