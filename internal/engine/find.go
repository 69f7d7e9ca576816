package engine

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/walk"
)

const (
	// usualVisits is more pairs of blocks than a touched leaf takes in a plain scene.
	usualVisits = 12
	// bodiesPerVisit is how many bodies can be given new kinds in the time of one visit, and
	// drawVisits is the time that drawing the kinds takes.
	bodiesPerVisit = 4
	drawVisits     = 1024
)

// finder is the state of find.
type finder struct {
	// tolerated is the waste that new kinds did not mend.
	tolerated int64

	pruning walk.Pruning
	leaves  []block.Ref // those of the touched bodies, while they are marked
}

// find returns the contacts of the touched bodies, or if they exceed a limit, enough of them to
// show that. It leaves those bodies marked, unless neither it nor planTransfers needs that.
func (p *Broadphase[T, V]) find(limit int64) []broadside.Pair {
	found := p.contacts.Buffer()
	p.leaves = p.leaves[:0]
	p.pruning.Reset()
	p.summarize()
	if len(p.contacts.Touched()) == 0 || p.contacts.Statics() == p.bodies.forest.Len {
		return found
	}
	p.pruning.All = p.contacts.AllTouched() && p.isSorted()
	if !p.pruning.All {
		p.mark()
	}
	p.pruning.MaxPairs = limit
	found, whole := p.prune(found, p.patience(), p.workers)
	if !whole && int64(len(found)) <= limit {
		p.redrawKinds()
		found, whole = p.prune(found, math.MaxInt64, p.workers)
		p.tolerated = 2 * max(p.pruning.Waste(), 0)
	}
	if whole {
		p.tolerated = min(p.tolerated, 2*max(p.pruning.Waste(), 0))
		return found
	}
	if p.workers > 1 {
		found, _ = p.prune(found, math.MaxInt64, 1) // what workers get through before they stop varies
	}
	return found[:limit+1]
}

// patience returns how many visits a walk may waste before new kinds are worth a try:
//
//	patience = usualVisits*touched leaves + drawVisits + bodies/bodiesPerVisit + tolerated
//
// So they never take longer than what has been lost for want of them.
func (p *Broadphase[T, V]) patience() int64 {
	if !p.filters.ruled() {
		return math.MaxInt64
	}
	leaves := max(len(p.leaves), len(p.contacts.Touched())/block.Lanes)
	return usualVisits*int64(leaves) + drawVisits + int64(p.bodies.forest.Len/bodiesPerVisit) + p.tolerated
}

func (p *Broadphase[T, V]) summarize() {
	f := p.bodies.forest
	if p.filters.kinds.n > 0 && !p.filters.ruled() && len(f.Sieve.Rules) == 0 {
		p.filters.kinds = kinds{} // no block has them, and the first rule will not make any stale
	}
	f.Summarize(&p.filters, p.filters.ruled())
}

func (p *Broadphase[T, V]) mark() { p.leaves = p.bodies.forest.Mark(p.leaves, p.contacts.Touched()) }

func (p *Broadphase[T, V]) prune(memory []broadside.Pair, maxWaste int64, workers int) ([]broadside.Pair, bool) {
	f, job := p.bodies.forest, &p.pruning
	job.Marks = f.Sieve.Marks
	job.Rules = f.Sieve.Rules
	job.Touched = len(p.contacts.Touched())
	job.Workers = workers
	job.MaxWaste = maxWaste
	return walk.Prune(memory[:0], &f.Tree, job)
}

// redrawKinds draws the kinds from the bodies in the touched leaves.
func (p *Broadphase[T, V]) redrawKinds() {
	f := p.bodies.forest
	if p.pruning.All {
		p.mark()
	}
	var memory [kindSamples]filter
	sample := memory[:0]
	leaves := min(len(p.leaves), kindSamples/2)
	for i := range leaves {
		at, _ := par.Range(len(p.leaves), leaves, i)
		leaf := f.Block(p.leaves[at])
		_, end := par.Range(kindSamples, leaves, i)
		for live := f.Live(p.leaves[at]); live != 0 && len(sample) < end; live &= live - 1 {
			lane := bits.TrailingZeros8(live)
			sample = append(sample, p.filters.get(int32(leaf.Refs[lane]), leaf.Cats[lane]))
		}
	}
	if drawn := drawKinds(sample); drawn != p.filters.kinds {
		p.filters.kinds = drawn
		f.Sieve.Forget()
		p.summarize()
		p.mark()
	}
}
