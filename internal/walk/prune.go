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

const (
	// touchedGrain is the fewest touched bodies worth a goroutine, and visitGrain the fewest visits.
	touchedGrain = 4096
	visitGrain   = 4096
	// visitsPerPair is how many visits a pair that is found makes up for.
	visitsPerPair = 2
)

var spreadTables = abi.NewSpread()

// Pruning is the terms of a Prune, and its counts. A visit is a look at one pair of blocks.
// A Probe counts one for each query, and for each block of hits.
type Pruning struct {
	Marks   []abi.Marks
	Rules   []abi.Rules
	Touched int  // bodies
	All     bool // every body counts as touched, whatever the marks
	// Plain says that there are no rules, and no static body shares a zone with one that is not.
	Plain   bool
	Workers int
	// The walk stops soon after it has exceeded either of these.
	MaxPairs, MaxWaste int64

	probes        []block.Addr // memory for Probe
	pairs, visits atomic.Int64
	stopped       atomic.Bool
}

// Reset forgets the last walk.
func (j *Pruning) Reset() {
	j.pairs.Store(0)
	j.visits.Store(0)
	j.stopped.Store(false)
}

// Release lets go of all memory, its own and the tree's.
func (j *Pruning) Release() {
	j.Marks = nil
	j.Rules = nil
	j.probes = nil
}

// Visits returns the number of visits in the last walk.
func (j *Pruning) Visits() int64 { return j.visits.Load() }

// Waste returns how many of those the pairs do not make up for.
func (j *Pruning) Waste() int64 { return j.Visits() - visitsPerPair*j.pairs.Load() }

// note counts a call of the kernel.
func (j *Pruning) note(pairs, visits int) {
	allPairs := j.pairs.Add(int64(pairs))
	allVisits := j.visits.Add(int64(visits))
	if allPairs > j.MaxPairs || allVisits-visitsPerPair*allPairs > j.MaxWaste {
		j.stopped.Store(true)
	}
}

// workers returns how many the walk is worth. A few large bodies can make much work, so what has
// been done counts too.
func (j *Pruning) workers() int {
	return max(par.Parts(j.Workers, j.Touched, touchedGrain), par.Parts(j.Workers, int(j.Visits()/visitGrain), 1))
}

// Prune appends each overlapping pair that has a touched body and that the filters allow, lower id
// first. It reports whether it got to the end.
func Prune[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, t *block.Tree[T, V], job *Pruning) ([]broadside.Pair, bool) {
	job.Reset()
	c := crossing[T, V]{a: t, b: t, pruning: job}
	s := c.startAt(t.Root, t.Root)
	defer s.release()
	if job.onlyZones() {
		queueZones(&s.cross.Queue, &t.Blocks[0], job.Marks[0].Static)
	}
	for k := s.cross; c.resume(s); {
		dst = append(dst, c.step(k)...)
		if k.Tail >= k.Limit && job.workers() > 1 {
			s.backlog.park(&k.Queue, 2)
			dst = c.spread(dst, &s.backlog, job.workers())
			return dst, !job.stopped.Load()
		}
	}
	pairLists.skip()
	return dst, !job.stopped.Load()
}

// onlyZones reports whether all that is to be left out is some pairs of zones. Cross is then quicker.
func (j *Pruning) onlyZones() bool { return j.All && j.Plain }

// queueZones queues the pairs of zones that are not both static, in place of the root.
func queueZones[T broadside.Float, V broadside.Vec[T]](q *abi.Queue, top *block.Block[T, V], static uint8) {
	n := 0
	for i := range block.Lanes {
		for j := i; j < block.Lanes && top.Cats[i] != 0; j++ {
			if top.Cats[j] != 0 && static>>i&(static>>j)&1 == 0 {
				q.Entries[n] = top.Refs[i]
				q.Entries[abi.Partner+n] = top.Refs[j]
				n++
			}
		}
	}
	q.End = n
	q.Tail = n
}

// prune calls the kernel once.
func (c crossing[T, V]) prune(k *abi.Prune) {
	k.Rules = c.pruning.Rules
	k.Spread = spreadTables
	k.Always = -uint64(query.Bit(c.pruning.All))
	before := k.Head
	if c.pruning.onlyZones() {
		dispatch.Cross(&k.Cross, c.a.Blocks, c.a.Blocks)
	} else {
		dispatch.Prune(k, c.a.Blocks, c.pruning.Marks)
	}
	k.Rules = nil // or the scratch would keep them alive
	c.pruning.note(k.N, k.Head-before)
}
