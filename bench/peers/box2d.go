package main

import (
	"github.com/ByteArena/box2d"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// box2dScene converts to the engine's units, in which a typical box is a metre: its margin is fixed.
type box2dScene[T broadside.Float, V broadside.Vec[T]] struct{ *fixture[T, V] }

func (s box2dScene[T, V]) vector(v V) box2d.B2Vec2 {
	return box2d.MakeB2Vec2(float64(v[0])/s.Scale, float64(v[1])/s.Scale)
}

func (s box2dScene[T, V]) bounds(b broadside.Box[T, V]) box2d.B2AABB {
	return box2d.B2AABB{LowerBound: s.vector(b.Min), UpperBound: s.vector(b.Max)}
}

// box2dPeer is the engine's dynamic tree. It holds fat boxes, so each candidate is tested again.
func box2dPeer[T broadside.Float, V broadside.Vec[T]](on *fixture[T, V]) goPeer[T, V] {
	s := box2dScene[T, V]{on}
	return goPeer[T, V]{
		name: "box2d", verbs: []work.Verb{work.Box, work.Sphere, work.Ray, work.Pairs, work.Frame, work.Load, work.Insert},
		load: s.fill, insert: s.fill, startFrames: s.startFrames,
	}
}

func (s box2dScene[T, V]) fill(boxes []broadside.Box[T, V]) func() index[T, V] {
	return func() index[T, V] {
		tree := box2d.MakeB2DynamicTree()
		for i, b := range boxes {
			tree.CreateProxy(s.bounds(b), int32(i))
		}
		x := index[T, V]{size: (tree.M_nodeCount + 1) / 2}
		x.search = func(dst []int32, q broadside.Box[T, V]) []int32 {
			tree.Query(func(proxy int) bool {
				if id := tree.GetUserData(proxy).(int32); boxes[id].Overlaps(q) {
					dst = append(dst, id)
				}
				return true
			}, s.bounds(q))
			return dst
		}
		x.closest = func(r *broadside.Ray[T, V]) work.Tally { return s.closest(&tree, boxes, r) }
		return x
	}
}

func (s box2dScene[T, V]) closest(tree *box2d.B2DynamicTree, boxes []broadside.Box[T, V], r *broadside.Ray[T, V]) (hit work.Tally) {
	test := newSlab(r)
	from := s.vector(r.Origin)
	to := box2d.B2Vec2Add(from, box2d.B2Vec2MulScalar(float64(r.TMax), s.vector(r.Dir)))
	tree.RayCast(func(_ box2d.B2RayCastInput, proxy int) float64 {
		b := &boxes[tree.GetUserData(proxy).(int32)]
		entry, ok := test.entry(xy[T](b.Min), xy[T](b.Max))
		if !ok {
			return -1
		}
		test.tMax = entry
		hit = work.Tally{Hits: 1, Distance: float64(entry)}
		return float64(entry) / float64(r.TMax)
	}, box2d.B2RayCastInput{P1: from, P2: to, MaxFraction: 1})
	return hit
}

// startFrames works as the engine does: only proxies that leave their fat boxes look for new partners,
// and a pair is kept for as long as its fat boxes overlap.
func (s box2dScene[T, V]) startFrames() (nextFrame, error) {
	phase := box2d.MakeB2BroadPhase()
	proxies := make([]int, len(s.Boxes))
	// In fresh fat boxes nothing would need moving for the first frames. So each proxy begins as if
	// it had been renewed up to four frames ago, which is the steady state at these speeds.
	for _, id := range s.order {
		b := s.bounds(s.Boxes[id])
		back := box2d.B2Vec2MulScalar(float64(id%5)-box2d.B2_aabbMultiplier, s.vector(s.Velocities[id]))
		b.LowerBound, b.UpperBound = box2d.B2Vec2Sub(b.LowerBound, back), box2d.B2Vec2Sub(b.UpperBound, back)
		proxies[id] = phase.CreateProxy(b, id)
	}
	kept := map[broadside.Pair]struct{}{}
	keep := func(a, b any) {
		kept[broadside.Pair{A: min(a.(int32), b.(int32)), B: max(a.(int32), b.(int32))}] = struct{}{}
	}
	phase.UpdatePairs(keep)
	m := s.motion()
	return func() (outcome, error) {
		m.Bounce()
		boxes := m.Boxes
		return clock(func() (t work.Tally) {
			for _, id := range s.order {
				phase.MoveProxy(proxies[id], s.bounds(boxes[id]), s.vector(m.Velocities[id]))
			}
			phase.UpdatePairs(keep)
			for p := range kept {
				if boxes[p.A].Overlaps(boxes[p.B]) {
					t.Hits++
				} else if !phase.TestOverlap(proxies[p.A], proxies[p.B]) {
					delete(kept, p)
				}
			}
			return t
		}), nil
	}, nil
}
