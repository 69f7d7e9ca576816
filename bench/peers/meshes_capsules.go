package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/mesh"
	"github.com/broadside/broadside/trees"
)

type capsule3 = broadside.Capsule3[float32]

// The sizes of a character in a level, as parts of the diagonal of the mesh's bounds.
const (
	capsuleRadius = 0.01
	capsuleLength = 0.025
	moveLength    = 0.1
)

// move is an upright capsule, and where it goes.
type move struct {
	capsule3
	delta [3]float32
}

// moves returns random moves that start clear of the mesh, and the BVH of its triangles.
func (s *solid) moves(length float32) (moves []move, tree *trees.BVH3[float32], err error) {
	if err := s.load(); err != nil {
		return nil, nil, err
	}
	size := s.diagonal()
	for _, r := range s.rays(1, 1) {
		m := move{capsule3{A: r.Origin, B: r.Origin, Radius: capsuleRadius * size}, vectorOf(&r.Dir).unit().times(moveLength * size).array()}
		m.B[1] += length * size
		if len(s.mesh.AppendOverlaps(nil, m.capsule3, broadside.All)) == 0 {
			moves = append(moves, m)
		}
	}
	if len(moves) == 0 {
		return nil, nil, errors.New("there is no room for a capsule in the mesh's bounds")
	}
	tree = new(trees.BVH3[float32])
	err = tree.Load(scene.Items(s.triangles.Boxes()))
	tree.Optimize()
	return moves, tree, err
}

// casts is the contest of Cast. Both sides find the point and the normal of the touch.
func (s *solid) casts(length float32) (contest, error) {
	moves, tree, err := s.moves(length)
	var last touch // so that it is not optimized away
	theirs := func(int) (sum work.Tally, _ error) {
		for i := range moves {
			m := &moves[i]
			a, b, delta := vectorOf(&m.A), vectorOf(&m.B), vectorOf(&m.delta)
			sweep := broadside.OnSweep(broadside.Sweep3[float32]{Box: m.Bounds(), Delta: m.delta})
			h, ok := tree.First(sweep, func(h broadside.Hit3[float32], best float32) (float32, bool) {
				return castAt(&s.triangles[h.ID], a, b.minus(a), delta, m.Radius, best)
			})
			if ok {
				last.between(&s.triangles[h.ID], a.plus(delta.times(h.Entry)), b.plus(delta.times(h.Entry)), endless)
				tallyOf(&sum, true, h.Entry)
			}
		}
		return sum, nil
	}
	ours := func(int) (sum work.Tally, _ error) {
		for i := range moves {
			h, ok := s.mesh.Cast(moves[i].capsule3, moves[i].delta, broadside.All)
			tallyOf(&sum, ok, h.Entry)
		}
		return sum, nil
	}
	return contest{len(moves), "BVH", timed(theirs), []meshCall{{"Cast", ours}}}, err
}

// overlaps is the contest of AppendOverlaps. Each capsule has made its move as far as it can, and has then grown
// by a tenth, so one that was stopped is a little way into what stopped it. Both sides sort their contacts.
func (s *solid) overlaps(length float32) (contest, error) {
	moves, tree, err := s.moves(length)
	capsules := make([]capsule3, len(moves))
	for i, m := range moves {
		moved := vectorOf(&m.delta)
		if h, ok := s.mesh.Cast(m.capsule3, m.delta, broadside.All); ok {
			moved = moved.times(h.Entry)
		}
		capsules[i] = capsule3{A: vectorOf(&m.A).plus(moved).array(), B: vectorOf(&m.B).plus(moved).array(), Radius: 1.1 * m.Radius}
	}
	var ids []int32
	var touches []touch
	theirs := func(int) (sum work.Tally, _ error) {
		for i := range capsules {
			c := &capsules[i]
			ids, touches = tree.AppendIDs(ids[:0], broadside.InBox(c.Bounds())), touches[:0]
			for _, id := range ids {
				var t touch
				if t.between(&s.triangles[id], vectorOf(&c.A), vectorOf(&c.B), c.Radius) {
					touches = append(touches, t)
					tallyOf(&sum, true, c.Radius-t.distance)
				}
			}
			slices.SortFunc(touches, func(a, b touch) int { return cmp.Compare(a.distance, b.distance) })
		}
		return sum, nil
	}
	var hits []mesh.Hit3[float32]
	ours := func(int) (sum work.Tally, _ error) {
		for i := range capsules {
			hits = s.mesh.AppendOverlaps(hits[:0], capsules[i], broadside.All)
			for j := range hits {
				tallyOf(&sum, true, hits[j].Depth)
			}
		}
		return sum, nil
	}
	return contest{len(capsules), "BVH", timed(theirs), []meshCall{{"AppendOverlaps", ours}}}, err
}
