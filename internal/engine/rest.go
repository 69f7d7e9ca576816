package engine

import (
	"math/bits"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/layout"
)

// A Broadphase keeps the bodies that move in one layer of its tree, and those that are static or
// at rest in the other. So movers fill their own leaves, and wear only their own chunks. Contacts
// never depend on where a body is, and so bodies change layers at leisure, on a budget.
const (
	// A body wakes once it has been touched in wakeActivity of eight steps, and goes to rest once it
	// has not been in restSteps.
	wakeActivity = 6
	restSteps    = 32
	// Each touched body earns one credit. A transfer costs transferPrice, and a look at a leaf of the
	// moving layer lookPrice.
	transferPrice = 24
	lookPrice     = 32
	// Nobody is put to rest while under one in idleShare of the moving layer is untouched.
	idleShare = 4
	// swapSteps is how many steps in a row must favour that the layers swap their roles.
	swapSteps = 4
)

// sorting is the state of keeping movers apart.
type sorting struct {
	still  layout.Layer // the other one is moving
	votes  int          // steps in a row that favoured a swap
	credit int
	cursor int // the rank in the moving layer from which to look for idle bodies
}

// layerFor returns the layer that a new body starts in.
func (s *sorting) layerFor(static bool) layout.Layer {
	if static {
		return s.still
	}
	return s.still.Other()
}

// isSorted reports whether the still layer has only static bodies, and the moving one as many as are touched.
func (p *Broadphase[T, V]) isSorted() bool {
	f, still := p.bodies.forest, p.sorting.still
	gone := p.contacts.Known() - f.Len
	return f.Sieve.Marks[0].Static&still.Zones() == still.Zones() && layout.Size(f, still.Other()) == len(p.contacts.Touched())-gone
}

// planTransfers lists the bodies that should change layers, as far as the credit goes. It reads the marks.
func (p *Broadphase[T, V]) planTransfers() {
	f, s := p.bodies.forest, &p.sorting
	p.transfers = p.transfers[:0]
	// A step that needs no marks has them only if the kinds were drawn, and that varies with the workers.
	if len(p.leaves) == 0 || p.unmarked {
		return
	}
	var touched [2]int // by layer
	for _, leaf := range p.leaves {
		touched[layout.LayerOf(f, leaf.Addr(0))] += bits.OnesCount8(f.Sieve.Marks[leaf.Index()].Touched)
	}
	idle := func() int { return layout.Size(f, s.still.Other()) - touched[s.still.Other()] }
	s.vote(touched[s.still]+idle(), f.Len)
	s.credit = min(s.credit, lookPrice+transferPrice) + touched[0] + touched[1]
	if touched[s.still] > 0 {
		p.planWaking()
	}
	if idleShare*idle() > layout.Size(f, s.still.Other()) {
		p.planResting()
	}
}

// vote swaps the roles of the layers if most bodies have been in the wrong one for a while. When a
// world falls asleep, or wakes up, only the minority then has to be transferred.
func (s *sorting) vote(misplaced, bodies int) {
	s.votes++
	if 2*misplaced <= bodies {
		s.votes = 0
	}
	if s.votes == swapSteps {
		s.still = s.still.Other()
		s.votes = 0
	}
}

// planWaking lists the busy bodies of the still layer.
func (p *Broadphase[T, V]) planWaking() {
	f := p.bodies.forest
	busy := func(id int32) bool { return p.contacts.State(id).Activity() >= wakeActivity }
	for _, leaf := range p.leaves {
		if p.sorting.credit < transferPrice {
			return
		}
		if layout.LayerOf(f, leaf.Addr(0)) == p.sorting.still {
			p.plan(leaf, f.Sieve.Marks[leaf.Index()].Touched, busy)
		}
	}
}

// planResting lists the idle bodies of the moving layer, which it goes round a few leaves at a time.
func (p *Broadphase[T, V]) planResting() {
	f, s := p.bodies.forest, &p.sorting
	idle := func(id int32) bool { return p.contacts.Idle(id) >= restSteps }
	size, planned := layout.Size(f, s.still.Other()), len(p.transfers)
	for s.cursor < size && s.credit >= lookPrice+transferPrice {
		var leaf block.Ref
		leaf, s.cursor = layout.LeafAt(f, s.still.Other(), s.cursor)
		s.credit -= lookPrice
		p.plan(leaf, f.Live(leaf), idle)
	}
	if s.cursor >= size {
		s.cursor = 0
	} else {
		s.cursor -= len(p.transfers) - planned // the ranks close up
	}
}

// plan lists the bodies in some lanes of a leaf that are due. The credit may fall below zero, by less than a leaf.
func (p *Broadphase[T, V]) plan(leaf block.Ref, lanes uint8, due func(id int32) bool) {
	ids := &p.bodies.forest.Block(leaf).Refs
	for ; lanes != 0; lanes &= lanes - 1 {
		if id := int32(ids[bits.TrailingZeros8(lanes)]); due(id) {
			p.transfers = append(p.transfers, id)
			p.sorting.credit -= transferPrice
		}
	}
}

// transfer carries out the plan.
func (p *Broadphase[T, V]) transfer() {
	for _, id := range p.transfers {
		p.bodies.tree.Transfer(p.bodies.forest.Find(id))
	}
}
