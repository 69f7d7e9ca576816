// Package sim is the playground without the browser. It plays two scenes, and says what to draw:
// bodies in an index (World), and a disc among walls (Walker).
package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/broadside/broadside"
)

// The world is measured in pixels, and time in frames.
const (
	Width     = 960
	Height    = 600
	MaxBodies = 100_000

	coverage = 0.1 // the part of the world that the bodies would fill
	maxSide  = 24
)

type (
	vec = [2]float32
	box = broadside.Box2[float32]
)

// Settings are the page's controls.
type Settings struct {
	Bodies  int
	Index   string // one of Indexes
	Shape   string // one of Shapes
	Pointer vec
	Nodes   bool // whether to draw them
}

// Frame is what to draw.
type Frame struct {
	Bodies   []box
	Contacts []box // where two bodies overlap
	Leaves   []box
	Branches []box
	Hits     []box
	Query    box           // its bounds, except that a ray runs from Min to Max
	Elapsed  time.Duration // to update the index, find the contacts and answer the query
}

// World is the bodies and their index. Its zero value is ready to use.
type World struct {
	settings   Settings
	index      index
	ids        []int32
	velocities []vec
	pairs      []broadside.Pair
	hits       []broadside.Hit2[float32]
	frame      Frame
}

// Advance plays one frame. The next call overwrites what it returns.
func (w *World) Advance(s Settings) (*Frame, error) {
	if err := w.apply(s); err != nil {
		return nil, err
	}
	w.move()
	start := time.Now()
	if err := w.index.update(w.ids, w.frame.Bodies); err != nil {
		return nil, err
	}
	var err error
	if w.pairs, err = w.index.appendContacts(w.pairs[:0]); err != nil {
		return nil, err
	}
	if err := w.ask(); err != nil {
		return nil, err
	}
	w.frame.Elapsed = time.Since(start)
	w.outline()
	return &w.frame, nil
}

// apply keeps the bodies where they are if only the index changes.
func (w *World) apply(s Settings) error {
	if s.Bodies < 1 || s.Bodies > MaxBodies {
		return fmt.Errorf("%d bodies, want 1 to %d", s.Bodies, MaxBodies)
	}
	if s.Bodies != len(w.ids) {
		w.scatter(s.Bodies)
		w.index = index{}
	}
	if w.index.searcher == nil || s.Index != w.settings.Index {
		made, err := newIndex(s.Index, w.frame.Bodies)
		if err != nil {
			return err
		}
		w.index = made
	}
	w.settings = s
	return nil
}

// typicalSide is the side at which n squares would have the coverage.
func typicalSide(n int) float32 {
	return float32(min(math.Sqrt(coverage*Width*Height/float64(n)), maxSide))
}

func (w *World) scatter(n int) {
	random := rand.New(rand.NewPCG(1, 2))
	side := typicalSide(n)
	w.ids = make([]int32, n)
	w.velocities = make([]vec, n)
	w.frame.Bodies = make([]box, n)
	for id := range n {
		var corner, size vec
		for axis, extent := range (vec{Width, Height}) {
			size[axis] = side * (0.5 + random.Float32())
			corner[axis] = (extent - size[axis]) * random.Float32()
			w.velocities[id][axis] = side * (random.Float32() - 0.5) / 5
		}
		w.ids[id] = int32(id)
		w.frame.Bodies[id] = broadside.BoxAt2(corner, size)
	}
}

// move bounces the bodies off the walls. They pass through each other.
func (w *World) move() {
	for id := range w.frame.Bodies {
		b := &w.frame.Bodies[id]
		velocity := &w.velocities[id]
		for axis, extent := range (vec{Width, Height}) {
			if b.Min[axis]+velocity[axis] < 0 || b.Max[axis]+velocity[axis] > extent {
				velocity[axis] = -velocity[axis]
			}
			b.Min[axis] += velocity[axis]
			b.Max[axis] += velocity[axis]
		}
	}
}

// outline turns the frame's answers into boxes.
func (w *World) outline() {
	f := &w.frame
	f.Contacts = f.Contacts[:0]
	for _, pair := range w.pairs {
		overlap, other := f.Bodies[pair.A], f.Bodies[pair.B]
		for axis := range overlap.Min {
			overlap.Min[axis] = max(overlap.Min[axis], other.Min[axis])
			overlap.Max[axis] = min(overlap.Max[axis], other.Max[axis])
		}
		f.Contacts = append(f.Contacts, overlap)
	}
	f.Hits = f.Hits[:0]
	for _, hit := range w.hits {
		f.Hits = append(f.Hits, hit.Box)
	}
	f.Leaves = f.Leaves[:0]
	f.Branches = f.Branches[:0]
	if !w.settings.Nodes {
		return
	}
	for node := range w.index.Nodes() {
		if node.Leaf {
			f.Leaves = append(f.Leaves, node.Box)
		} else {
			f.Branches = append(f.Branches, node.Box)
		}
	}
}
