package engine

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/walk"
)

const (
	// usualVisits is more pairs of blocks than a touched leaf takes in a plain scene.
	usualVisits = 12
	// bodiesPerVisit is how many bodies can be given new kinds in the time of one visit, and
	// drawVisits is the time that drawing the kinds takes.
	bodiesPerVisit = 4
	drawVisits     = 1024

	// Queries beat a walk for pairs up to probesPerLeaf touched bodies in a leaf, and 2^dimensions in
	// probeShare bodies. With more dimensions a leaf has more neighbours.
	probesPerLeaf = 2
	probeShare    = 64
	// leastProbes is the fewest queries that are worth starting a batch.
	leastProbes = 8
)

// finder is the state of find.
type finder struct {
	// tolerated is the waste that new kinds did not mend.
	tolerated int64

	pruning  walk.Pruning
	leaves   []block.Ref // those of the touched bodies, while they are marked
	unmarked bool        // the step needs no marks
}

// find returns the contacts of the touched bodies, or of all if it sets pruning.All. If they exceed a
// limit, it returns enough to show that. It leaves those bodies marked, unless neither it nor planTransfers needs that.
func (p *Broadphase[T, V]) find(limit int64) []broadside.Pair {
	found := p.contacts.Buffer()
	p.leaves = p.leaves[:0]
	p.pruning.Reset()
	p.pruning.All = false
	p.summarize()
	if len(p.contacts.Touched()) == 0 || p.contacts.Statics() == p.bodies.forest.Len {
		return found
	}
	p.unmarked = p.contacts.AllTouched() && p.isSorted()
	if !p.unmarked {
		p.mark()
	}
	p.pruning.All = p.unmarked || p.contacts.Restless() && p.mostLeavesTouched()
	p.pruning.MaxPairs = limit
	found, whole := p.probe(found)
	if whole && int64(len(found)) <= limit {
		return found
	}
	found, whole = p.prune(found, p.patience(), p.workers)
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

// mostLeavesTouched reports whether a walk for all bodies would take little longer than one for the touched.
func (p *Broadphase[T, V]) mostLeavesTouched() bool {
	dynamic := p.bodies.forest.Len - p.contacts.Statics()
	return len(p.leaves)*block.Lanes >= dynamic-dynamic/4
}

// staticsKeepApart reports whether every static body is in a zone that has no others.
func (p *Broadphase[T, V]) staticsKeepApart() bool {
	f, apart := p.bodies.forest, 0
	for zones := f.Sieve.Marks[0].Static & f.Live(forest.Top); zones != 0; zones &= zones - 1 {
		apart += f.SizeAt(forest.Top.Addr(bits.TrailingZeros8(zones)))
	}
	return apart == p.contacts.Statics()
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

// probe reports whether the touched bodies are scattered enough for walk.Probe, and that has found all.
func (p *Broadphase[T, V]) probe(memory []broadside.Pair) ([]broadside.Pair, bool) {
	var space V
	touched, f := len(p.contacts.Touched()), p.bodies.forest
	scattered := touched <= f.Len/(probeShare>>len(space)) && touched <= probesPerLeaf*len(p.leaves)
	if p.pruning.All || touched < leastProbes || !scattered {
		return memory, false
	}
	p.queries = reuse.Resize(p.queries, touched)
	return walk.Probe(memory[:0], &f.Tree, p.leaves, p.queries, p.job(p.workers))
}

func (p *Broadphase[T, V]) prune(memory []broadside.Pair, maxWaste int64, workers int) ([]broadside.Pair, bool) {
	job := p.job(workers)
	job.Plain = job.All && !p.filters.ruled() && p.staticsKeepApart()
	job.MaxWaste = maxWaste
	return walk.Prune(memory[:0], &p.bodies.forest.Tree, job)
}

// job returns the terms that both walks need.
func (p *Broadphase[T, V]) job(workers int) *walk.Pruning {
	job, sieve := &p.pruning, &p.bodies.forest.Sieve
	job.Marks = sieve.Marks
	job.Rules = sieve.Rules
	job.Touched = len(p.contacts.Touched())
	job.Workers = workers
	return job
}

// redrawKinds draws the kinds from the bodies in the touched leaves.
func (p *Broadphase[T, V]) redrawKinds() {
	f := p.bodies.forest
	if p.unmarked {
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
