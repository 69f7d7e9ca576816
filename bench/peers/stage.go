package main

import (
	"math"
	"slices"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// stage is a workload, and the answers that every library must give on it.
type stage[T broadside.Float, V broadside.Vec[T]] struct {
	*scene.Workload[T, V]
	items []broadside.Item[T, V]
	asker work.Asker[T, V]
	// order has the ids with neighbours close together. Peers that pair by querying get it free.
	order []int32

	moved   []broadside.Box[T, V]
	answers map[question]work.Tally
}

type question struct {
	verb
	request
}

func newStage[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V]) (*stage[T, V], error) {
	s := &stage[T, V]{Workload: w, items: scene.Items(w.Boxes), answers: map[question]work.Tally{}}
	tree := new(trees.BVH[T, V])
	if err := tree.Load(s.items); err != nil {
		return nil, err
	}
	s.asker.Of = tree
	s.order = tree.AppendIDs(nil, broadside.InBox(broadside.Box[T, V]{}.Expand(T(math.Inf(1)))))
	return s, nil
}

// centres returns w with each box shrunk to its centre, kept within the world.
func centres[T broadside.Float, V broadside.Vec[T]](w scene.Workload[T, V]) *scene.Workload[T, V] {
	w.Boxes = slices.Clone(w.Boxes)
	for i := range w.Boxes {
		b := &w.Boxes[i]
		for k := range len(b.Min) {
			b.Min[k] = (max(b.Min[k], w.World.Min[k]) + min(b.Max[k], w.World.Max[k])) / 2
		}
		b.Max = b.Min
	}
	return &w
}

// size returns the number of units in all of a verb's work.
func (s *stage[T, V]) size(v verb) int {
	switch v {
	case pairs, frame, load, insert:
		return len(s.Boxes)
	case scan:
		return min(len(s.QueryBoxes), 2000)
	}
	return len(s.QueryBoxes)
}

// scale turns the time of a verb's unit into the time that is shown: per frame, or per box scanned.
func (s *stage[T, V]) scale(v verb) float64 {
	switch v {
	case frame:
		return float64(len(s.Boxes))
	case scan:
		return 1 / float64(len(s.flatBoxes()))
	}
	return 1
}

func (s *stage[T, V]) space() space {
	return space{dims: len(s.World.Min), double: unsafe.Sizeof(T(0)) == 8}
}

func (s *stage[T, V]) flatBoxes() []broadside.Box[T, V] {
	return s.Boxes[:min(len(s.Boxes), work.FlatBoxes)]
}

// nextFrame goes 30 frames out and 30 back, so that there are few answers to work out.
func nextFrame(frame int) int { return (frame + 1) % 60 }

// at returns the boxes of a frame, until the next call.
func (s *stage[T, V]) at(frame int) []broadside.Box[T, V] {
	s.moved = append(s.moved[:0], s.Boxes...)
	steps := T(min(frame, 60-frame))
	for i := range s.moved {
		for k := range len(s.Velocities[i]) {
			s.moved[i].Min[k] += steps * s.Velocities[i][k]
			s.moved[i].Max[k] += steps * s.Velocities[i][k]
		}
	}
	return s.moved
}

// inOrder returns the first n of boxes in s.order: a compact part of the scene.
func (s *stage[T, V]) inOrder(boxes []broadside.Box[T, V], n int) []broadside.Box[T, V] {
	part := make([]broadside.Box[T, V], n)
	for i, id := range s.order[:n] {
		part[i] = boxes[id]
	}
	return part
}

// answer returns Broadside's tally for a request.
func (s *stage[T, V]) answer(v verb, r request) (t work.Tally, err error) {
	if t, ok := s.answers[question{v, r}]; ok {
		return t, nil
	}
	switch n := r.units; v {
	case box, batch:
		t = s.asker.Boxes(s.QueryBoxes[:n])
	case sphere:
		t = s.asker.Spheres(s.Spheres[:n])
	case ray:
		t = s.asker.Rays(s.Rays[:n])
	case nearest:
		t = s.asker.Nearest(s.Points[:n])
	case scan:
		t = work.PlainScan(s.flatBoxes(), s.QueryBoxes[:n])
	case load, insert:
		t.Hits = n
	case pairs:
		t.Hits = s.pairsOf(s.order[:n])
	case frame:
		var tree trees.BVH[T, V]
		err = tree.Load(scene.Items(s.inOrder(s.at(r.frame), n)))
		t.Hits = len(tree.AppendPairs(nil))
	}
	s.answers[question{v, r}] = t
	return t, err
}

// pairsOf counts the pairs whose lower id is one of ids.
func (s *stage[T, V]) pairsOf(ids []int32) (count int) {
	among := make([]bool, len(s.Boxes))
	for _, id := range ids {
		among[id] = true
	}
	for _, p := range s.asker.Pairs() {
		if among[p.A] {
			count++
		}
	}
	return count
}
