package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// plainGrid is what a game would write for itself to find neighbours: points in the cells of a
// counting sort, with cells as wide as the radius. It is made anew each frame.
type plainGrid[V broadside.Vec[float32]] struct {
	origin V
	radius float32
	side   int // cells on each axis, with an empty one at each end

	cells  []int32 // of each point
	starts []int32 // of each cell in sorted
	sorted []gridPoint[V]

	found []trees.Neighbor[float32]
	ends  []int // of each point's neighbours in found
}

type gridPoint[V broadside.Vec[float32]] struct {
	at V
	id int32
}

// newPlainGrid returns a grid for n points in a cube.
func newPlainGrid[V broadside.Vec[float32]](world broadside.Box[float32, V], radius float32, n int) *plainGrid[V] {
	g := &plainGrid[V]{origin: world.Min, radius: radius, side: int((world.Max[0]-world.Min[0])/radius) + 3}
	cells := 1
	for range len(world.Min) {
		cells *= g.side
	}
	g.starts = make([]int32, cells+1)
	g.cells = make([]int32, n)
	g.sorted = make([]gridPoint[V], n)
	g.ends = make([]int, n)
	return g
}

func (g *plainGrid[V]) sort(points []V) {
	clear(g.starts)
	scale := 1 / g.radius
	for i := range points {
		cell := 0
		for k := len(g.origin) - 1; k >= 0; k-- {
			cell = cell*g.side + 1 + min(int((points[i][k]-g.origin[k])*scale), g.side-3)
		}
		g.cells[i] = int32(cell)
		g.starts[cell]++
	}
	for cell := 1; cell < len(g.starts); cell++ {
		g.starts[cell] += g.starts[cell-1]
	}
	for i, cell := range g.cells {
		g.starts[cell]--
		g.sorted[g.starts[cell]] = gridPoint[V]{points[i], int32(i)}
	}
}

// find lists the other points within the radius of each. Three cells in a row lie together in sorted.
func (g *plainGrid[V]) find(points []V) {
	g.sort(points)
	found := g.found[:0]
	limit := g.radius * g.radius
	z := len(g.origin) - 1
	layers := z - 1 // on each side of the point's own
	for i := range points {
		p := &points[i]
		px, py, pz := (*p)[0], (*p)[1], (*p)[z]
		for layer := -layers; layer <= layers; layer++ {
			for row := -1; row <= 1; row++ {
				middle := int(g.cells[i]) + (layer*g.side+row)*g.side
				near := g.sorted[g.starts[middle-1]:g.starts[middle+2]]
				for j := range near {
					other := &near[j]
					dx, dy := other.at[0]-px, other.at[1]-py
					distSq := float32(dx*dx) + float32(dy*dy)
					if z == 2 {
						dz := other.at[z] - pz
						distSq += float32(dz * dz)
					}
					if distSq <= limit && other.id != int32(i) {
						found = append(found, trees.Neighbor[float32]{ID: other.id, Dist: distSq})
					}
				}
			}
		}
		g.ends[i] = len(found)
	}
	g.found = found
}
