package main

import (
	"errors"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var onlyPhase = []work.Structure{work.Broadphase}

var stepScenarios = []scenario{
	{"heap-ignore", "debris that ignores debris jitters within 0.4 of a point", []int{4000, 20_000}, onlyPhase, heapIgnore[vec2], heapIgnore[vec3]},
	{"heap-group", "the same, all in one Group", []int{4000, 20_000}, onlyPhase, heapGroup[vec2], heapGroup[vec3]},
	{"heap-mixed", "the same, with debris, a Group and static bodies mixed", []int{4000, 20_000}, onlyPhase, heapMixed[vec2], heapMixed[vec3]},
	{"worlds", "eight calm worlds share their coordinates, and ignore each other", []int{32_000}, onlyPhase, worlds[vec2], worlds[vec3]},
	{"bullets", "bullets ignore each other at 50 overlaps each; 1% as many targets", []int{10_000}, onlyPhase, bullets[vec2], bullets[vec3]},
	{"trigger", "one body moves over static tiles, under a resting trigger that covers all", []int{40_000}, onlyPhase, trigger[vec2], trigger[vec3]},
	{"tenth", "one in ten bounces calmly, and the others rest", []int{100_000}, onlyPhase, tenth[vec2], tenth[vec3]},
	{"platform", "calm, with one of them static, beside ten times as many tiles", []int{100_000}, onlyPhase, platform[vec2], platform[vec3]},
}

// The categories.
const (
	terrain = 1 << iota
	actor
	debris
)

// stage is bodies by id, some of which move.
type stage[V broadside.Vec[float32]] struct {
	bodies []trees.Body[float32, V]
	motion func() *work.Motion[float32, V]
}

// staged returns a scene's boxes as bodies, one in every stride of which moves calmly. They take the
// filters in turn.
func staged[V broadside.Vec[float32]](w *scene.Workload[float32, V], stride int, filters ...trees.Body[float32, V]) stage[V] {
	s := stage[V]{motion: func() *work.Motion[float32, V] { return work.NewMotion(w, stride) }}
	s.add(w.Boxes, filters...)
	return s
}

func (s *stage[V]) add(boxes []broadside.Box[float32, V], filters ...trees.Body[float32, V]) {
	for i, box := range boxes {
		b := filters[i%len(filters)]
		b.Box = box
		s.bodies = append(s.bodies, b)
	}
}

// phase returns a Broadphase that has the bodies, and has found their contacts.
func (s stage[V]) phase() (*trees.Broadphase[float32, V], error) {
	p := new(trees.Broadphase[float32, V])
	ids := make([]int32, len(s.bodies))
	for i := range ids {
		ids[i] = int32(i)
	}
	err := p.AddAll(ids, s.bodies)
	return p, errors.Join(err, work.Step(p))
}

func (s stage[V]) run(r *row) measure.Run {
	return measure.Run{Steps: r.Steps, Limit: r.Limit, Start: func() (measure.Step, error) {
		p, err := s.phase()
		m := s.motion()
		return func() (measure.Lap, error) {
			m.Bounce()
			return timeFrame(func() error { return p.MoveAll(m.IDs, m.Boxes) }, func() error { return work.Step(p) })
		}, err
	}}
}

// squeezed returns w with the centres of its boxes, and its world, drawn into a cube of some side at the origin.
func squeezed[V broadside.Vec[float32]](w *scene.Workload[float32, V], side float32) *scene.Workload[float32, V] {
	small := *w
	small.Boxes = slices.Clone(w.Boxes)
	small.World = broadside.Box[float32, V]{}.Expand(side / 2)
	for i, b := range w.Boxes {
		for k := range len(b.Min) {
			from := centre(b)[k]
			to := side * ((from-w.World.Min[k])/(w.World.Max[k]-w.World.Min[k]) - 0.5)
			small.Boxes[i].Min[k] += to - from
			small.Boxes[i].Max[k] += to - from
		}
	}
	return &small
}

func heap[V broadside.Vec[float32]](r *row, filters ...trees.Body[float32, V]) measure.Run {
	return staged(squeezed(usual[V](r.size), 0.8), 1, filters...).run(r)
}

func heapIgnore[V broadside.Vec[float32]](r *row) measure.Run {
	return heap(r, trees.Body[float32, V]{Category: debris, Ignore: ^uint32(terrain)})
}

func heapGroup[V broadside.Vec[float32]](r *row) measure.Run {
	return heap(r, trees.Body[float32, V]{Category: actor, Group: 1})
}

func heapMixed[V broadside.Vec[float32]](r *row) measure.Run {
	return heap(r,
		trees.Body[float32, V]{Category: debris, Ignore: ^uint32(terrain)},
		trees.Body[float32, V]{Category: actor, Group: 1},
		trees.Body[float32, V]{Category: actor, Group: 1, Static: true},
		trees.Body[float32, V]{Category: debris, Ignore: actor, Static: true})
}

func worlds[V broadside.Vec[float32]](r *row) measure.Run {
	var filters []trees.Body[float32, V]
	for i := range 8 {
		filters = append(filters, trees.Body[float32, V]{Category: 1 << i, Ignore: ^uint32(1 << i)})
	}
	return staged(denser(usual[V](r.size), float64(len(filters))), 1, filters...).run(r)
}

// denser returns w with some times as many boxes in the same space.
func denser[V broadside.Vec[float32]](w *scene.Workload[float32, V], times float64) *scene.Workload[float32, V] {
	scale := math.Pow(times, -1/float64(len(w.World.Min)))
	return squeezed(w, float32(scale)*(w.World.Max[0]-w.World.Min[0]))
}

func bullets[V broadside.Vec[float32]](r *row) measure.Run {
	w := denser(usual[V](r.size+r.size/100), 50)
	s := staged(w, 1, trees.Body[float32, V]{Category: debris, Ignore: debris})
	for i := r.size; i < len(s.bodies); i++ {
		s.bodies[i] = trees.Body[float32, V]{Box: w.Boxes[i], Category: actor}
	}
	return s.run(r)
}

// beside returns boxes that are moved out of every scene's way.
func beside[V broadside.Vec[float32]](boxes []broadside.Box[float32, V]) []broadside.Box[float32, V] {
	const distance = 20_000
	moved := slices.Clone(boxes)
	for i := range moved {
		moved[i].Min[0] -= distance
		moved[i].Max[0] -= distance
	}
	return moved
}

func trigger[V broadside.Vec[float32]](r *row) measure.Run {
	tiles := scene.Around(lattice[V](r.size, 1), 0)
	mover := *usual[V](1)
	mover.World = tiles.World
	mover.Boxes = []broadside.Box[float32, V]{broadside.Box[float32, V]{Min: centre(tiles.World), Max: centre(tiles.World)}.Expand(0.6)}
	s := staged(&mover, 1, trees.Body[float32, V]{Category: actor})
	s.add(tiles.Boxes, trees.Body[float32, V]{Category: terrain, Static: true})
	s.add([]broadside.Box[float32, V]{tiles.World}, trees.Body[float32, V]{Category: actor})
	return s.run(r)
}

func tenth[V broadside.Vec[float32]](r *row) measure.Run {
	return staged(usual[V](r.size), 10, trees.Body[float32, V]{Category: actor}).run(r)
}

func platform[V broadside.Vec[float32]](r *row) measure.Run {
	s := staged(usual[V](r.size), 1, trees.Body[float32, V]{Category: actor})
	s.add(beside(lattice[V](10*r.size, 1)), trees.Body[float32, V]{Category: terrain, Static: true})
	s.bodies[0].Static = true
	return s.run(r)
}
