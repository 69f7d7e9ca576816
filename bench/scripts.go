package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
)

// script starts a simulation anew. Every start gives the same frames.
type script[V broadside.Vec[float32]] func() work.Script[float32, V]

func seeded() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

// beginningAt returns a script that begins with a scene's own boxes.
func beginningAt[V broadside.Vec[float32]](w *scene.Workload[float32, V], next func() work.Change[float32, V]) work.Script[float32, V] {
	return work.Script[float32, V]{World: w.World, Items: scene.Items(w.Boxes), Next: next}
}

// bouncing moves one box in every stride.
func bouncing[V broadside.Vec[float32]](w *scene.Workload[float32, V], stride int, speed float64) script[V] {
	return func() work.Script[float32, V] { return beginningAt(w, work.NewMotion(w, stride).Hasten(speed).Next) }
}

// takingTurns moves another 1% of the boxes in each frame, as when those have left their fat ones.
func takingTurns[V broadside.Vec[float32]](w *scene.Workload[float32, V]) script[V] {
	return func() work.Script[float32, V] {
		m := work.NewMotion(w, 1).Hasten(work.CalmSpeed / 10)
		draw := drawing(len(w.Boxes), 100)
		var change work.Change[float32, V]
		return beginningAt(w, func() work.Change[float32, V] {
			m.Bounce()
			change.IDs = draw()
			change.Boxes = change.Boxes[:0]
			for _, id := range change.IDs {
				change.Boxes = append(change.Boxes, m.Boxes[id])
			}
			return change
		})
	}
}

// flying is calm, except that every 50th box moves 10 to 20 units a frame.
func flying[V broadside.Vec[float32]](w *scene.Workload[float32, V]) script[V] {
	return func() work.Script[float32, V] {
		m := work.NewMotion(w, 1)
		random := seeded()
		for i := 0; i < len(m.Velocities); i += 50 {
			m.Velocities[i] = withLength(m.Velocities[i], 10+10*random.Float64())
		}
		return beginningAt(w, m.Next)
	}
}

func withLength[V broadside.Vec[float32]](v V, length float64) V {
	now := 0.0
	for k := range len(v) {
		now = math.Hypot(now, float64(v[k]))
	}
	for k := range len(v) {
		v[k] *= float32(length / now)
	}
	return v
}

// teleporting is calm, except that in each frame another 1% of the boxes jump.
func teleporting[V broadside.Vec[float32]](w *scene.Workload[float32, V]) script[V] {
	return func() work.Script[float32, V] {
		m := work.NewMotion(w, 1)
		draw := drawing(len(w.Boxes), 100)
		return beginningAt(w, func() work.Change[float32, V] {
			for _, id := range draw() {
				m.Send(int(id))
			}
			return m.Next()
		})
	}
}

// respawning is teleporting by a removal and an addition.
func respawning[V broadside.Vec[float32]](w *scene.Workload[float32, V]) script[V] {
	return func() work.Script[float32, V] {
		m := work.NewMotion(w, 1)
		draw := drawing(len(w.Boxes), 100)
		var added []broadside.Item[float32, V]
		return beginningAt(w, func() work.Change[float32, V] {
			change := m.Next()
			change.Removed = draw()
			added = added[:0]
			for _, id := range change.Removed {
				m.Send(int(id))
				added = append(added, broadside.Item[float32, V]{ID: id, Box: m.Boxes[id], Category: broadside.All})
			}
			change.Added = added
			return change
		})
	}
}

// replacingTiles has touching, static tiles. Each frame takes some away, and puts new ones there.
func replacingTiles[V broadside.Vec[float32]](n int) script[V] {
	w := scene.Around(lattice[V](n, 1), 0)
	return func() work.Script[float32, V] {
		s := beginningAt(w, nil)
		s.Static = int32(n)
		draw := drawing(n, 1000)
		var change work.Change[float32, V]
		s.Next = func() work.Change[float32, V] {
			change.Removed = draw()
			change.Added = change.Added[:0]
			for _, id := range change.Removed {
				change.Added = append(change.Added, s.Items[id])
			}
			return change
		}
		return s
	}
}

// arriving begins with the boxes parked far apart, as a pool of bodies is. The first frame brings them in.
func arriving[V broadside.Vec[float32]](w *scene.Workload[float32, V]) script[V] {
	parked := scene.Items(lattice[V](len(w.Boxes), 1000))
	return func() work.Script[float32, V] {
		return work.Script[float32, V]{World: w.World, Items: parked, Next: work.NewMotion(w, 1).Next}
	}
}

// crowding begins with the boxes ten times as far from the middle. They close in for some frames, and then bounce.
func crowding[V broadside.Vec[float32]](w *scene.Workload[float32, V], closing int) script[V] {
	const widest = 10
	middle := centre(w.World)
	spreadOut := func(boxes []broadside.Box[float32, V], factor float32) {
		for i, b := range w.Boxes {
			from := centre(b)
			for k := range len(from) {
				shift := (from[k] - middle[k]) * (factor - 1)
				boxes[i].Min[k] = b.Min[k] + shift
				boxes[i].Max[k] = b.Max[k] + shift
			}
		}
	}
	world := w.World
	for k := range len(middle) {
		world.Min[k] = middle[k] + widest*(world.Min[k]-middle[k])
		world.Max[k] = middle[k] + widest*(world.Max[k]-middle[k])
	}
	return func() work.Script[float32, V] {
		m := work.NewMotion(w, 1).Hasten(0.5)
		spreadOut(m.Boxes, widest)
		left := closing
		return work.Script[float32, V]{World: world, Items: scene.Items(m.Boxes), Next: func() work.Change[float32, V] {
			if left == 0 {
				return m.Next()
			}
			left--
			spreadOut(m.Boxes, 1+(widest-1)*float32(left)/float32(closing))
			return work.Change[float32, V]{IDs: m.IDs, Boxes: m.Boxes}
		}}
	}
}

// drawing returns a function that draws one in every share of the ids below n, at random and all different.
func drawing(n, share int) func() []int32 {
	ids := shuffled(n)
	random := seeded()
	drawn := ids[:max(n/share, 1)]
	return func() []int32 {
		for i := range drawn {
			j := i + random.IntN(n-i)
			ids[i], ids[j] = ids[j], ids[i]
		}
		return drawn
	}
}

// shuffled returns the ids below n in random order.
func shuffled(n int) []int32 {
	ids := make([]int32, n)
	for i, id := range seeded().Perm(n) {
		ids[i] = int32(id)
	}
	return ids
}

// lattice returns unit boxes that fill a square or a cube, row by row.
func lattice[V broadside.Vec[float32]](n, spacing int) []broadside.Box[float32, V] {
	var corner V
	side := int(math.Ceil(math.Pow(float64(n), 1/float64(len(corner)))))
	boxes := make([]broadside.Box[float32, V], n)
	for i := range boxes {
		rest := i
		for k := range len(corner) {
			boxes[i].Min[k] = float32(rest % side * spacing)
			boxes[i].Max[k] = boxes[i].Min[k] + 1
			rest /= side
		}
	}
	return boxes
}

// ofOneSize returns w with a unit box around each centre.
func ofOneSize[V broadside.Vec[float32]](w *scene.Workload[float32, V]) *scene.Workload[float32, V] {
	same := *w
	same.Boxes = slices.Clone(w.Boxes)
	for i, b := range w.Boxes {
		same.Boxes[i] = broadside.Box[float32, V]{Min: centre(b), Max: centre(b)}.Expand(0.5)
	}
	return &same
}

func centre[V broadside.Vec[float32]](b broadside.Box[float32, V]) (c V) {
	for k := range len(c) {
		c[k] = (b.Min[k] + b.Max[k]) / 2
	}
	return c
}
