package main

import (
	"math/rand/v2"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/trees"
)

const (
	bodies = 600
	frames = 120
	ground = 1 << 30
	// savedFrame has every kind of edit before its step.
	savedFrame = 60
)

// world is boxes that bounce between walls. Its own arithmetic has nothing that a compiler could fuse.
type world[T broadside.Float, V broadside.Vec[T]] struct {
	random     *rand.PCG
	wall       T
	ids        []int32
	boxes      []broadside.Box[T, V]
	velocities []V
}

func (w *world[T, V]) intn(n int) int { return int(w.random.Uint64() % uint64(n)) }

// number returns one from -limit to limit that is seldom round.
func (w *world[T, V]) number(limit T) T { return T(T(w.intn(200_001)-100_000) * limit / 100_003) }

func (w *world[T, V]) vec(limit T) (v V) {
	for k := range len(v) {
		v[k] = w.number(limit)
	}
	return v
}

func (w *world[T, V]) box(radius T) broadside.Box[T, V] {
	at := w.vec(w.wall)
	return broadside.Box[T, V]{Min: at, Max: at}.Expand(radius + w.number(radius/2))
}

func (w *world[T, V]) queries() []broadside.Query[T, V] {
	planes := make([]broadside.Plane[T, V], 5)
	for i := range planes {
		planes[i] = broadside.Plane[T, V]{Normal: w.vec(1), Offset: 3 + w.number(2)}
	}
	qs := []broadside.Query[T, V]{
		broadside.InBox(w.box(6)).Only(5),
		broadside.OnRay(broadside.Ray[T, V]{Origin: w.vec(w.wall), Dir: w.vec(1), TMax: query.Inf[T]()}),
		broadside.OnSweep(broadside.Sweep[T, V]{Box: w.box(1), Delta: w.vec(w.wall)}).Except(int32(w.intn(bodies))),
		broadside.InFrustum(planes),
	}
	for range 8 {
		qs = append(qs, broadside.InSphere(broadside.Sphere[T, V]{Center: w.vec(3), Radius: 3 + w.number(2)}))
	}
	return qs
}

func (w *world[T, V]) advance() {
	for i := range w.boxes {
		b, v := &w.boxes[i], &w.velocities[i]
		for k := range len(*v) {
			if b.Min[k] > w.wall && (*v)[k] > 0 || b.Min[k] < -w.wall && (*v)[k] < 0 {
				(*v)[k] = -(*v)[k]
			}
			b.Min[k], b.Max[k] = b.Min[k]+(*v)[k], b.Max[k]+(*v)[k]
		}
	}
}

func newLoose[T broadside.Float, V broadside.Vec[T]](space broadside.Box[T, V], o trees.LooseOptions) *trees.Loose[T, V] {
	var loose any
	switch space := any(space).(type) {
	case broadside.Box2[T]:
		loose = must(trees.NewQuadtree(space, o))
	case broadside.Box3[T]:
		loose = must(trees.NewOctree(space, o))
	}
	return loose.(*trees.Loose[T, V])
}

func indexes[T broadside.Float, V broadside.Vec[T]](space broadside.Box[T, V]) []trees.Index[T, V] {
	return []trees.Index[T, V]{
		new(trees.BVH[T, V]),
		trees.NewLocked[T, V](must(trees.NewBVH[T, V](trees.BVHOptions{Margin: 0.2}))),
		newLoose(space, trees.LooseOptions{}),
		must(trees.NewGrid(space, trees.GridOptions{CellSize: 3.1})),
		must(trees.NewRTree[T, V](trees.RTreeOptions{})),
	}
}

func simulate[T broadside.Float, V broadside.Vec[T]](d *digest, reload bool) {
	var floor broadside.Box[T, V]
	w := world[T, V]{random: rand.NewPCG(uint64(*d), 1), wall: T(54 - 14*len(floor.Min))}
	floor = floor.Expand(query.Inf[T]())
	floor.Min[1], floor.Max[1] = -8, -7.5
	items := []broadside.Item[T, V]{{ID: ground, Box: floor, Category: 2}}
	for id := range int32(bodies) {
		w.ids, w.boxes, w.velocities = append(w.ids, id), append(w.boxes, w.box(0.6)), append(w.velocities, w.vec(0.2))
		items = append(items, broadside.Item[T, V]{ID: id, Box: w.boxes[id], Category: 1 << w.intn(3)})
	}
	all := indexes(broadside.Box[T, V]{}.Expand(w.wall + 4))
	for _, index := range all {
		check(index.Load(items))
	}
	p := must(trees.NewBroadphase[T, V](trees.BVHOptions{Margin: 0.1}))
	for _, item := range items {
		check(p.Add(item.ID, trees.Body[T, V]{Box: item.Box, Category: item.Category, Group: item.ID % 4, Static: item.ID == ground}))
	}

	for frame := range frames {
		w.advance()
		id, qs := int32(w.intn(bodies)), w.queries()
		w.boxes[id] = w.box(0.6)
		if frame%12 == 5 {
			p.Optimize()
			for _, index := range all {
				index.Optimize()
			}
		}
		for i, index := range all {
			w.edit(d, index, id, frame%4 != 0)
			if frame == savedFrame {
				saveIndex(d, index, reload)
			}
			if frame%6 == 0 {
				observe(d, index, qs)
				d.addPairs(index.AppendPairsWith(nil, all[(i+frame/6)%(i+1)]))
			}
		}
		w.editBodies(d, p, id, frame)
		if frame == savedFrame {
			save(d, p, reload)
		}
		w.step(d, p, id)
		if frame%6 == 0 {
			observe(d, p, qs)
			scan(d, w.boxes, qs)
			d.addPairs(must(trees.AppendPairs(nil, append([]broadside.Box[T, V]{floor}, w.boxes[frame*4:]...))))
		}
	}
}

// edit moves every body, in bulk or one by one, and replaces one.
func (w *world[T, V]) edit(d *digest, index trees.Index[T, V], replaced int32, bulk bool) {
	if bulk {
		check(index.UpdateAll(w.ids, w.boxes))
	} else {
		for i, id := range w.ids {
			d.addBool(must(index.Update(id, w.boxes[i])))
		}
	}
	d.addBool(index.Remove(replaced))
	check(index.Insert(replaced, w.boxes[replaced], 4))
}

func (w *world[T, V]) editBodies(d *digest, p *trees.Broadphase[T, V], replaced int32, frame int) {
	// Later on most bodies stand still, so that the others change layers.
	awake := len(w.ids) >> (frame / 50)
	switch frame % 8 {
	case 0:
	case 4:
		check(p.FollowAll(w.ids[:awake], w.boxes[:awake], w.velocities[:awake], 0.1))
	default:
		check(p.MoveAll(w.ids[:awake], w.boxes[:awake]))
	}
	for i := frame % 11; i < bodies; i += 11 {
		check(p.Move(w.ids[i], w.boxes[i], w.velocities[i]))
	}
	if frame%3 == 0 {
		d.addBool(p.Remove(replaced))
		check(p.Add(replaced, trees.Body[T, V]{Box: w.boxes[replaced], Category: 4, Ignore: 2}))
	}
}

func (w *world[T, V]) step(d *digest, p *trees.Broadphase[T, V], replaced int32) {
	began, ended, err := p.StepContacts()
	check(err)
	for _, c := range slices.Concat(began, ended, p.AppendContactsOf(nil, replaced)) {
		d.addPairs([]broadside.Pair{{A: c.A, B: c.B}, {A: c.Slot}})
	}
	// Contacts steer the bodies, so that one wrong event changes all that follows.
	for _, pair := range began {
		if pair.B != ground {
			w.velocities[pair.A], w.velocities[pair.B] = w.velocities[pair.B], w.velocities[pair.A]
		}
	}
}
