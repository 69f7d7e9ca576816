package trees_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

type disc struct {
	name         string
	at, velocity [2]float32
	radius       float32
	dead         bool
}

func (d *disc) touches(other *disc) bool {
	dx, dy, reach := d.at[0]-other.at[0], d.at[1]-other.at[1], d.radius+other.radius
	return dx*dx+dy*dy <= reach*reach
}

type game struct {
	discs []disc
	// These two are kept only so that a frame need not allocate.
	boxes []broadside.Box2[float32]
	pairs []broadside.Pair
}

func (g *game) frame() (err error) {
	g.boxes = g.boxes[:0]
	for i := range g.discs {
		d := &g.discs[i]
		d.at[0] += d.velocity[0]
		d.at[1] += d.velocity[1]
		g.boxes = append(g.boxes, broadside.Box2[float32]{Min: d.at, Max: d.at}.Expand(d.radius))
	}
	g.pairs, err = trees.AppendPairs(g.pairs[:0], g.boxes)
	if err != nil {
		return err
	}
	for _, pair := range g.pairs {
		a, b := &g.discs[pair.A], &g.discs[pair.B]
		if !a.dead && !b.dead && a.touches(b) {
			fmt.Println(a.name, "hits", b.name)
			a.dead, b.dead = true, true
		}
	}
	// Pairs name positions, so nothing may be removed until the loop is over.
	g.discs = slices.DeleteFunc(g.discs, func(d disc) bool { return d.dead })
	return nil
}

// A small game needs no index: boxes go in, and pairs come out.
func ExampleAppendPairs_game() {
	g := game{discs: []disc{
		{name: "the shot", at: [2]float32{0, 0}, velocity: [2]float32{2, 0}, radius: 0.5},
		{name: "the near rock", at: [2]float32{5, 2.4}, radius: 2}, // its box is in the way, but its disc is not
		{name: "the far rock", at: [2]float32{10, 0}, radius: 1},
	}}
	for range 6 {
		if err := g.frame(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(len(g.discs), "left:", g.discs[0].name)
	// Output:
	// the shot hits the far rock
	// 1 left: the near rock
}
