package main

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// The world is measured in pixels, and time in frames.
const (
	width, height = 640, 320
	coverage      = 0.11 // the part of the world that the moving discs would fill
	maxRadius     = 12
)

type vec = [2]float32

type disc struct {
	at, velocity vec
	radius       float32
	invMass      float32 // 0 for an obstacle
}

func (d disc) box() broadside.Box2[float32] {
	return broadside.Box2[float32]{Min: d.at, Max: d.at}.Expand(d.radius)
}

var obstacles = []disc{
	{at: vec{width / 2, 70}, radius: 24},
	{at: vec{width / 2, height - 70}, radius: 24},
}

type world struct {
	discs    []disc // by id: the moving ones, then the obstacles
	broad    trees.Broadphase2[float32]
	ids      []int32 // of the moving discs
	boxes    []broadside.Box2[float32]
	contacts []broadside.Pair
}

// newWorld sets two clouds of discs on course for each other.
func newWorld(n int) (*world, error) {
	w := &world{boxes: make([]broadside.Box2[float32], n)}
	random := rand.New(rand.NewPCG(1, 2))
	radius := float32(min(math.Sqrt(coverage*width*height/math.Pi/float64(n)), maxRadius))
	for i := range n {
		side := float32(i%2*2 - 1)
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		reach := (height/2 - 2*maxRadius) * math.Sqrt(random.Float64())
		r := radius * (0.75 + random.Float32()/2)
		w.discs = append(w.discs, disc{
			at:       vec{width/2 + side*width/4 + float32(reach*cos), height/2 + float32(reach*sin)},
			velocity: vec{radius * (random.Float32() - 0.5 - side), radius * (random.Float32() - 0.5)},
			radius:   r,
			invMass:  1 / (r * r),
		})
		w.ids = append(w.ids, int32(i))
	}
	w.discs = append(w.discs, obstacles...)
	for id, d := range w.discs {
		body := trees.Body2[float32]{Box: d.box(), Category: broadside.All, Static: d.invMass == 0}
		if err := w.broad.Add(int32(id), body); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// advance moves the discs, and bounces them off the walls.
func (w *world) advance() {
	for _, id := range w.ids {
		d := &w.discs[id]
		for axis, size := range (vec{width, height}) {
			free := d.at[axis] + d.velocity[axis]
			d.at[axis] = min(max(free, d.radius), size-d.radius)
			if (free-d.at[axis])*d.velocity[axis] > 0 {
				d.velocity[axis] = -d.velocity[axis]
			}
		}
		w.boxes[id] = d.box()
	}
}

// findContacts is all that a frame asks of the broad phase.
func (w *world) findContacts() error {
	if err := w.broad.MoveAll(w.ids, w.boxes); err != nil {
		return err
	}
	w.broad.Step() // an engine that keeps state per contact would use the events
	w.contacts = w.broad.AppendContacts(w.contacts[:0])
	return nil
}

func (w *world) respond() {
	for _, c := range w.contacts {
		collide(&w.discs[c.A], &w.discs[c.B])
	}
}

// collide is the narrow phase: if the discs overlap, it parts them and bounces them elastically.
func collide(a, b *disc) {
	dx, dy := b.at[0]-a.at[0], b.at[1]-a.at[1]
	distance := float32(math.Sqrt(float64(dx*dx + dy*dy)))
	depth := a.radius + b.radius - distance
	if depth <= 0 {
		return
	}
	normal := vec{1, 0} // any direction parts discs with one centre
	if distance > 0 {
		normal = vec{dx / distance, dy / distance}
	}
	closing := max((a.velocity[0]-b.velocity[0])*normal[0]+(a.velocity[1]-b.velocity[1])*normal[1], 0)
	push := func(d *disc, sign float32) {
		share := sign * d.invMass / (a.invMass + b.invMass)
		for axis, n := range normal {
			d.at[axis] += share * depth * n
			d.velocity[axis] += share * 2 * closing * n
		}
	}
	push(a, -1)
	push(b, 1)
}
