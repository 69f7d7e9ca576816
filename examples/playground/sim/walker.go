package sim

import (
	"math"
	"time"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// DiscRadius is the size of the walker.
const DiscRadius = 12

const (
	speed      = 6    // in pixels a frame
	skin       = 0.05 // the gap that the disc keeps from the walls
	sightRays  = 3600
	coinSpread = 60
)

// View is what to draw of the second scene.
type View struct {
	Disc         vec
	Touches      []vec         // where walls stopped the disc
	Sight        []vec         // the polygon that can be seen from the disc's centre
	Seen, Hidden []vec         // the coins
	Elapsed      time.Duration // to slide and to look
}

// Walker is the second scene: a disc that slides along walls, and looks around.
type Walker struct {
	walls      *mesh.Mesh2[float32]
	coins      []vec
	directions []vec
	view       View

	queries []broadside.Query2[float32]
	stops   []mesh.Hit2[float32]
	hits    []mesh.Hit2[float32] // one for each direction
	blocked []bool               // one for each coin
}

// NewWalker puts the disc in the middle of the room, and coins all over its floor.
func NewWalker() (*Walker, error) {
	walls, err := meshOf(Outlines())
	if err != nil {
		return nil, err
	}
	w := &Walker{walls: walls, directions: directions(sightRays), view: View{Disc: vec{Width / 2, Height / 2}}}
	for x := float32(coinSpread / 2); x < Width; x += coinSpread {
		for y := float32(coinSpread / 2); y < Height; y += coinSpread {
			// Contains goes by parity, so what stands in the room is a hole in it.
			coin := vec{x, y}
			if walls.Contains(coin) && !walls.Any(broadside.InSphere(broadside.Sphere2[float32]{Center: coin, Radius: 6})) {
				w.coins = append(w.coins, coin)
			}
		}
	}
	w.hits = make([]mesh.Hit2[float32], len(w.directions))
	w.blocked = make([]bool, len(w.coins))
	return w, nil
}

// Advance plays one frame. The next call overwrites what it returns.
func (w *Walker) Advance(pointer vec) (*View, error) {
	start := time.Now()
	if err := w.slide(pointer); err != nil {
		return nil, err
	}
	if err := w.lookAround(); err != nil {
		return nil, err
	}
	if err := w.lookAtCoins(); err != nil {
		return nil, err
	}
	w.view.Elapsed = time.Since(start)
	return &w.view, nil
}

func (w *Walker) slide(pointer vec) error {
	v := &w.view
	step := vec{pointer[0] - v.Disc[0], pointer[1] - v.Disc[1]}
	if length := float32(math.Hypot(float64(step[0]), float64(step[1]))); length > speed {
		step = vec{step[0] * speed / length, step[1] * speed / length}
	}
	disc := broadside.Capsule2[float32]{A: v.Disc, B: v.Disc, Radius: DiscRadius}
	moved, stops, err := w.walls.Slide(w.stops[:0], disc, step, skin, broadside.All)
	if err != nil {
		return err
	}
	w.stops = stops
	v.Disc = vec{v.Disc[0] + moved[0], v.Disc[1] + moved[1]}
	v.Touches = appendPoints(v.Touches[:0], stops)
	return nil
}

// lookAround casts a fan of rays. All of them hit, since the room is closed and no ray slips through a corner.
func (w *Walker) lookAround() error {
	w.queries = w.queries[:0]
	for _, dir := range w.directions {
		w.queries = append(w.queries, broadside.Toward2(w.view.Disc, dir))
	}
	if err := w.walls.FirstBatch(w.hits, w.queries); err != nil {
		return err
	}
	w.view.Sight = appendPoints(w.view.Sight[:0], w.hits)
	return nil
}

func (w *Walker) lookAtCoins() error {
	v := &w.view
	w.queries = w.queries[:0]
	for _, coin := range w.coins {
		w.queries = append(w.queries, broadside.Between2(v.Disc, coin))
	}
	if err := w.walls.AnyBatch(w.blocked, w.queries); err != nil {
		return err
	}
	v.Seen, v.Hidden = v.Seen[:0], v.Hidden[:0]
	for i, coin := range w.coins {
		if w.blocked[i] {
			v.Hidden = append(v.Hidden, coin)
		} else {
			v.Seen = append(v.Seen, coin)
		}
	}
	return nil
}

func appendPoints(dst []vec, hits []mesh.Hit2[float32]) []vec {
	for i := range hits {
		dst = append(dst, hits[i].Point)
	}
	return dst
}
