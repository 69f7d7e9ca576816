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
	{"static-heap", "4% as many static bodies are added on one spot", []int{100_000}, onlyPhase, staticHeap[vec2], staticHeap[vec3]},
	{"trigger", "one body moves over static tiles, under a resting trigger that covers all", []int{40_000}, onlyPhase, trigger[vec2], trigger[vec3]},
	{"tenth", "one in ten bounces calmly, and the others rest", []int{100_000}, onlyPhase, tenth[vec2], tenth[vec3]},
	{"platform", "calm, with one of them static, beside ten times as many tiles", []int{100_000}, onlyPhase, platform[vec2], platform[vec3]},
	{"small-step", "one body moves, just after all did", []int{10_000}, onlyPhase, smallStep[vec2], smallStep[vec3]},
	{"pile", "all are on one spot for one step, and then calm for 200", []int{5000}, onlyPhase, pile[vec2], pile[vec3]},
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
	s.bodies = slices.Grow(slices.Clip(s.bodies), len(boxes))
	for i, box := range boxes {
		b := filters[i%len(filters)]
		b.Box = box
		s.bodies = append(s.bodies, b)
	}
}

func idsFrom(first, n int) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = int32(first + i)
	}
	return ids
}

// phase returns a Broadphase that has the bodies, and has found their contacts.
func (s stage[V]) phase() (*trees.Broadphase[float32, V], error) {
	p := new(trees.Broadphase[float32, V])
	err := p.AddAll(idsFrom(0, len(s.bodies)), s.bodies)
	return p, errors.Join(err, work.Step(p))
}

func (s stage[V]) start() (measure.Step, error) {
	p, err := s.phase()
	m := s.motion()
	return func() (measure.Lap, error) {
		m.Bounce()
		return timeFrame(func() error { return p.MoveAll(m.IDs, m.Boxes) }, func() error { return work.Step(p) })
	}, err
}

// timeFrame times a frame.
func timeFrame(edit, find func() error) (lap measure.Lap, err error) {
	start := measure.Now()
	err = edit()
	lap.Edits = measure.Now() - start
	err = errors.Join(err, find())
	lap.Whole = measure.Now() - start
	return lap, err
}

// race gives the row the frames of the first of two runs, and checks their mean against the other's.
func (r *row) race(name string, l limit, steps int, first, other func() (measure.Step, error)) error {
	results, err := r.plan.Replay(measure.Run{Steps: steps, Limit: r.Limit, Start: first}, measure.Run{Steps: steps, Limit: r.Limit, Start: other})
	if err != nil {
		return err
	}
	r.laps = results[0]
	r.cut = len(results[0]) < steps || len(results[1]) < steps
	r.check(name, timeRatio(results[0].Whole().Mean, results[1].Whole().Mean), l)
	return nil
}

// raceEvenly also checks that no frame stands out.
func raceEvenly[V broadside.Vec[float32]](r *row, name string, l limit, first stage[V], other func() (measure.Step, error)) error {
	if err := r.race(name, l, r.Steps, first.start, other); err != nil {
		return err
	}
	allowance, err := loadTime(r, usual[V](4000))
	r.check("even", evenness(r.laps.Whole(), allowance), atMost(1))
	return err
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

func heap[V broadside.Vec[float32]](r *row, filters ...trees.Body[float32, V]) error {
	w := usual[V](r.size)
	return raceEvenly(r, "mean / spread out", atMost(3), staged(squeezed(w, 0.8), 1, filters...), staged(w, 1, filters...).start)
}

func heapIgnore[V broadside.Vec[float32]](r *row) error {
	return heap(r, trees.Body[float32, V]{Category: debris, Ignore: ^uint32(terrain)})
}

func heapGroup[V broadside.Vec[float32]](r *row) error {
	return heap(r, trees.Body[float32, V]{Category: actor, Group: 1})
}

func heapMixed[V broadside.Vec[float32]](r *row) error {
	return heap(r,
		trees.Body[float32, V]{Category: debris, Ignore: ^uint32(terrain)},
		trees.Body[float32, V]{Category: actor, Group: 1},
		trees.Body[float32, V]{Category: actor, Group: 1, Static: true},
		trees.Body[float32, V]{Category: debris, Ignore: actor, Static: true})
}

// worlds is held against one world of as many bodies, which has as many contacts.
func worlds[V broadside.Vec[float32]](r *row) error {
	var filters []trees.Body[float32, V]
	for i := range 8 {
		filters = append(filters, trees.Body[float32, V]{Category: 1 << i, Ignore: ^uint32(1 << i)})
	}
	w := usual[V](r.size)
	shared := staged(denser(w, float64(len(filters))), 1, filters...)
	return raceEvenly(r, "mean / one world", atMost(3), shared, staged(w, 1, filters[0]).start)
}

// denser returns w with some times as many boxes in the same space.
func denser[V broadside.Vec[float32]](w *scene.Workload[float32, V], times float64) *scene.Workload[float32, V] {
	scale := math.Pow(times, -1/float64(len(w.World.Min)))
	return squeezed(w, float32(scale)*(w.World.Max[0]-w.World.Min[0]))
}

func bullets[V broadside.Vec[float32]](r *row) error {
	w := denser(usual[V](r.size+r.size/100), 50)
	s := staged(w, 1, trees.Body[float32, V]{Category: debris, Ignore: debris})
	for i := r.size; i < len(s.bodies); i++ {
		s.bodies[i] = trees.Body[float32, V]{Box: w.Boxes[i], Category: actor}
	}
	return raceEvenly(r, "mean / two BVHs", atMost(2), s, func() (measure.Step, error) {
		var shots, targets trees.BVH[float32, V]
		var pairs []broadside.Pair
		items, m := scene.Items(w.Boxes), s.motion()
		update := func() error {
			return errors.Join(shots.UpdateAll(m.IDs[:r.size], m.Boxes[:r.size]), targets.UpdateAll(m.IDs[r.size:], m.Boxes[r.size:]))
		}
		return func() (measure.Lap, error) {
			m.Bounce()
			return timeFrame(update, func() error {
				pairs = shots.AppendPairsWith(pairs[:0], &targets)
				return nil
			})
		}, errors.Join(shots.Load(items[:r.size]), targets.Load(items[r.size:]))
	})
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

func staticHeap[V broadside.Vec[float32]](r *row) error {
	world := staged(usual[V](r.size), 1, trees.Body[float32, V]{Category: actor})
	adding := func(w *scene.Workload[float32, V]) func() (measure.Step, error) {
		var added stage[V]
		added.add(beside(w.Boxes), trees.Body[float32, V]{Category: terrain, Static: true})
		ids := idsFrom(r.size, len(added.bodies))
		return func() (measure.Step, error) {
			p, err := world.phase()
			return func() (measure.Lap, error) {
				lap, err := timeFrame(func() error { return p.AddAll(ids, added.bodies) }, func() error { return work.Step(p) })
				err = errors.Join(err, work.RemoveEach(p, ids...), work.Step(p))
				return lap, err
			}, err
		}
	}
	w := usual[V](r.size / 25)
	return r.race("mean / spread out", atMost(1.2), min(r.Steps, 20), adding(squeezed(w, 0.8)), adding(w))
}

func trigger[V broadside.Vec[float32]](r *row) error {
	tiles := scene.Around(lattice[V](r.size, 1), 0)
	mover := *usual[V](1)
	mover.World = tiles.World
	mover.Boxes = []broadside.Box[float32, V]{broadside.Box[float32, V]{Min: centre(tiles.World), Max: centre(tiles.World)}.Expand(0.6)}
	without := staged(&mover, 1, trees.Body[float32, V]{Category: actor})
	without.add(tiles.Boxes, trees.Body[float32, V]{Category: terrain, Static: true})
	with := without
	with.add([]broadside.Box[float32, V]{tiles.World}, trees.Body[float32, V]{Category: actor})
	return raceEvenly(r, "mean / no trigger", atMost(3), with, without.start)
}

func tenth[V broadside.Vec[float32]](r *row) error {
	const stride = 10
	w := usual[V](r.size)
	filters := slices.Repeat([]trees.Body[float32, V]{{Category: actor, Static: true}}, stride)
	filters[stride-1].Static = false
	return raceEvenly(r, "mean / the others static", atMost(1.5), staged(w, stride, filters[stride-1]), staged(w, stride, filters...).start)
}

func platform[V broadside.Vec[float32]](r *row) error {
	without := staged(usual[V](r.size), 1, trees.Body[float32, V]{Category: actor})
	without.add(beside(lattice[V](10*r.size, 1)), trees.Body[float32, V]{Category: terrain, Static: true})
	with := stage[V]{bodies: slices.Clone(without.bodies), motion: without.motion}
	with.bodies[0].Static = true
	return raceEvenly(r, "mean / no platform", atMost(1.2), with, without.start)
}

func smallStep[V broadside.Vec[float32]](r *row) error {
	s := staged(usual[V](r.size), 1, trees.Body[float32, V]{Category: actor})
	return r.race("mean / a frame of all", atMost(0.02), r.Steps, func() (measure.Step, error) {
		p, err := s.phase()
		m := s.motion()
		return func() (measure.Lap, error) {
			m.Bounce()
			if err := errors.Join(p.MoveAll(m.IDs, m.Boxes), work.Step(p)); err != nil {
				return measure.Lap{}, err
			}
			return timeFrame(func() error { return p.Move(0, m.Boxes[0].Expand(0.1), m.Velocities[0]) }, func() error { return work.Step(p) })
		}, err
	}, s.start)
}

func pile[V broadside.Vec[float32]](r *row) error {
	const calmSteps = 200
	s := staged(usual[V](r.size), 1, trees.Body[float32, V]{Category: actor})
	m := s.motion()
	calmDown := func(p *trees.Broadphase[float32, V]) (err error) {
		for range calmSteps {
			m.Bounce()
			err = errors.Join(err, p.MoveAll(m.IDs, m.Boxes), work.Step(p))
		}
		return err
	}
	growth, err := heapGrowth(func() (*trees.Broadphase[float32, V], error) {
		p, err := s.phase()
		return p, errors.Join(err, calmDown(p))
	}, func(p *trees.Broadphase[float32, V]) error {
		err := p.MoveAll(m.IDs, slices.Repeat(m.Boxes[:1], r.size))
		return errors.Join(err, work.Step(p), calmDown(p))
	})
	r.check("heap after / before", growth, atMost(1.5))
	return err
}
