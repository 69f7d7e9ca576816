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

// manifold is what lasts as long as a contact: while the fat boxes of two discs overlap.
type manifold struct {
	touching bool // the discs themselves overlap
}

type world struct {
	discs     []disc     // by id: the moving ones, then the obstacles
	manifolds []manifold // by slot
	contacts  int
	impacts   int // how often two discs have come to touch

	broad  trees.Broadphase2[float32]
	margin float32 // of the fat boxes
	ids    []int32 // of the moving discs
	boxes  []broadside.Box2[float32]
	deltas []vec
}

// newWorld sets two clouds of discs on course for each other.
func newWorld(n int) (*world, error) {
	w := &world{boxes: make([]broadside.Box2[float32], n), deltas: make([]vec, n)}
	random := rand.New(rand.NewPCG(1, 2))
	radius := float32(min(math.Sqrt(coverage*width*height/math.Pi/float64(n)), maxRadius))
	w.margin = radius / 4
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
		w.deltas[id] = d.velocity
	}
}

// findContacts is all that a frame asks of the broad phase.
func (w *world) findContacts() error {
	if err := w.broad.FollowAll(w.ids, w.boxes, w.deltas, w.margin); err != nil {
		return err
	}
	began, ended, err := w.broad.StepContacts()
	if err != nil {
		return err
	}
	for _, c := range began {
		for int(c.Slot) >= len(w.manifolds) {
			w.manifolds = append(w.manifolds, manifold{})
		}
		w.manifolds[c.Slot] = manifold{} // the slot may have been another contact's
	}
	w.contacts += len(began) - len(ended)
	return nil
}

func (w *world) respond() {
	for c := range w.broad.Contacts() {
		m := &w.manifolds[c.Slot]
		touching := collide(&w.discs[c.A], &w.discs[c.B])
		if touching && !m.touching {
			w.impacts++
		}
		m.touching = touching
	}
}

// collide is the narrow phase: if the discs overlap, it parts them, bounces them elastically, and returns true.
func collide(a, b *disc) bool {
	dx, dy := b.at[0]-a.at[0], b.at[1]-a.at[1]
	distance := float32(math.Sqrt(float64(dx*dx + dy*dy)))
	depth := a.radius + b.radius - distance
	if depth <= 0 {
		return false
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
	return true
}
