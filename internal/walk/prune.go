package walk

import (
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
)

var spreadTables = abi.NewSpread()

// Terms says which pairs of a broad phase's tree a search is for.
type Terms struct {
	Marks    []abi.Marks
	Rules    []abi.Rules
	All      bool  // every body counts as moved, whatever the marks
	Moved    int   // about how many bodies count as moved
	MaxPairs int64 // the search stops soon after it has found more
	Workers  int
}

// pruning is a search in progress. A visit is a look at one pair of blocks.
type pruning struct {
	terms         Terms
	pairs, visits atomic.Int64
}

func (j *pruning) overLimit() bool { return j.pairs.Load() > j.terms.MaxPairs }

// workers returns how many the search is worth. A few large bodies can make much work, so the
// visits so far count too.
func (j *pruning) workers() int {
	return par.Parts(j.terms.Workers, max(j.terms.Moved, int(min(j.visits.Load(), 1<<30))), pruneGrain)
}

// Prune appends each overlapping pair that has a moved body and that the filters allow, lower id
// first. It also returns how many pairs of blocks it visited.
func Prune[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, t *block.Tree[T, V], terms *Terms) ([]broadside.Pair, int64) {
	c, s := startPruning(t, terms)
	defer s.endPruning()
	for k := s.cross; c.resume(s); {
		dst = append(dst, c.step(k)...)
		if k.Tail >= k.Limit && c.pruning.workers() > 1 {
			s.backlog.park(&k.Queue, 2)
			dst = c.spread(dst, &s.backlog, c.pruning.workers())
			return dst, c.pruning.visits.Load()
		}
	}
	pairLists.skip()
	return dst, c.pruning.visits.Load()
}

// EachPruned calls f for each pair of Prune, in its order, until f returns false.
func EachPruned[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], terms *Terms, f func(broadside.Pair) bool) {
	c, s := startPruning(t, terms)
	defer s.endPruning()
	c.each(s, f)
}

// startPruning keeps the search's counts in the scratch, so that goroutines can search one tree at once.
func startPruning[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], terms *Terms) (crossing[T, V], *scratch) {
	c := crossing[T, V]{a: t, b: t}
	s := c.startAt(t.Root, t.Root)
	s.pruning = pruning{terms: *terms}
	c.pruning = &s.pruning
	return c, s
}

func (s *scratch) endPruning() {
	s.pruning.terms = Terms{} // or the scratch would keep the tree's memory alive
	s.release()
}

// prune calls the kernel once.
func (c crossing[T, V]) prune(k *abi.Prune) {
	job := c.pruning
	k.Rules = job.terms.Rules
	k.Spread = spreadTables
	k.Always = -uint64(query.Bit(job.terms.All))
	before := k.Head
	dispatch.Prune(k, c.a.Blocks, job.terms.Marks)
	k.Rules = nil
	job.pairs.Add(int64(k.N))
	job.visits.Add(int64(k.Head - before))
}
