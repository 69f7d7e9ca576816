package engine

import (
	"math/bits"

	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// layers is the state of keeping the bodies that move in one layer of the tree, and those that are
// static or at rest in the other. Moving bodies then fill their own leaves, and a step opens few others.
//
// Contacts never depend on a body's layer, so a step transfers only a few bodies.
type layers struct {
	still  layout.Layer // the other one is the moving layer
	turn   int          // where in the move buffer the next sample starts
	cursor int          // the rank in the moving layer from which to look for resting bodies
	votes  int          // steps in a row that called for a swap
}

// layerFor returns the layer that a new body starts in.
func (l *layers) layerFor(static bool) layout.Layer {
	if static {
		return l.still
	}
	return l.still.Other()
}

// sortLayers transfers some of the bodies that are in the wrong layer. Its work follows the number that moved.
func (p *Broadphase[T, V]) sortLayers() {
	f, moved := p.index.forest, len(p.bodies.Moved())
	if moved == 0 {
		return
	}
	sampled, inStill := p.wakeSample()
	if sampled == 0 {
		return
	}
	moving := layout.Size(f, p.layers.still.Other())
	movedInStill := int(int64(moved) * int64(inStill) / int64(sampled))
	idleInMoving := moving - (moved - movedInStill)
	p.restSome(min(sampled, idleInMoving))
	p.layers.vote(movedInStill+idleInMoving, f.Len)
}

// wakeSample looks at a sample of the moved bodies, and transfers the busy ones out of the still layer.
// It returns the size of the sample, and how many of those bodies were in that layer.
func (p *Broadphase[T, V]) wakeSample() (sampled, inStill int) {
	f, moved := p.index.forest, p.bodies.Moved()
	p.layers.turn = (p.layers.turn + 1) % sampleShare
	for i := p.layers.turn; i < len(moved); i += sampleShare {
		at := f.Find(moved[i])
		if at == 0 {
			continue // it was removed
		}
		sampled++
		if layout.LayerOf(f, at) != p.layers.still {
			continue
		}
		inStill++
		if p.bodies.Busy(moved[i]) {
			p.index.layout.Transfer(at)
		}
	}
	return sampled, inStill
}

// restSome goes on round the leaves of the moving layer, and transfers the resting bodies that it meets.
// Each leaf and each transfer takes one from the budget.
func (p *Broadphase[T, V]) restSome(budget int) {
	f, l := p.index.forest, &p.layers
	for ; budget > 0; budget-- {
		if l.cursor >= layout.Size(f, l.still.Other()) {
			l.cursor = 0
			return
		}
		leaf, next := layout.LeafAt(f, l.still.Other(), l.cursor)
		ids := f.Block(leaf).Refs // a copy, since a transfer can rebuild the leaf
		for live := f.Live(leaf); live != 0; live &= live - 1 {
			if id := int32(ids[bits.TrailingZeros8(live)]); p.bodies.Resting(id) {
				p.index.layout.Transfer(f.Find(id))
				budget--
				next-- // the ranks close up
			}
		}
		l.cursor = next
	}
}

// vote swaps the roles of the layers if the great majority of the bodies have been in the wrong one for
// a while. When a world falls asleep or wakes up, only the few others then have to be transferred.
func (l *layers) vote(misplaced, bodies int) {
	l.votes++
	if misplaced <= bodies-bodies/swapShare {
		l.votes = 0
	}
	if l.votes == swapSteps {
		l.still = l.still.Other()
		l.votes = 0
	}
}

func (l *layers) save(w *saved.Writer) {
	w.Bool(l.still == layout.Dynamic)
	w.Varint(l.turn)
	w.Varint(l.cursor)
	w.Varint(l.votes)
}

func (l *layers) open(in *saved.Reader) {
	l.still = layout.Layer(query.Bit(in.Bool()))
	l.turn = in.Varint(0, sampleShare-1)
	l.cursor = in.Varint(0, maxItems)
	l.votes = in.Varint(0, swapSteps-1)
}
