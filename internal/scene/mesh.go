package scene

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
)

// Triangle is three corners.
type Triangle [3][3]float32

// Mesh is triangles, which may be none.
type Mesh []Triangle

// Mesh returns the faces of an OBJ file, each cut into a fan of triangles. A table has none.
func (s *Scene) Mesh() (m Mesh) {
	for _, face := range s.Faces {
		m.addFan(face...)
	}
	return m
}

// addFan adds the triangles of a polygon.
func (m *Mesh) addFan(corners ...point) {
	narrow := func(p point) [3]float32 { return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])} }
	for i := 2; i < len(corners); i++ {
		*m = append(*m, Triangle{narrow(corners[0]), narrow(corners[i-1]), narrow(corners[i])})
	}
}

// Boxes returns the box of each triangle.
func (m Mesh) Boxes() []broadside.Box3[float32] {
	boxes := make([]broadside.Box3[float32], len(m))
	for i, t := range m {
		for k := range 3 {
			boxes[i].Min[k] = min(t[0][k], t[1][k], t[2][k])
			boxes[i].Max[k] = max(t[0][k], t[1][k], t[2][k])
		}
	}
	return boxes
}

// Rays returns n rays. Each starts at a random point in the mesh's bounds, scaled about their centre,
// and passes another one within the bounds at t = 1. There must be a triangle.
func (m Mesh) Rays(n int, scale, tMax float32) []broadside.Ray3[float32] {
	boxes := m.Boxes()
	bounds := boxes[0]
	for _, b := range boxes {
		bounds = bounds.Union(b)
	}
	random := rand.New(rand.NewPCG(uint64(len(m)), 1))
	rays := make([]broadside.Ray3[float32], n)
	for i := range rays {
		r := &rays[i]
		for k := range 3 {
			side := bounds.Max[k] - bounds.Min[k]
			center := bounds.Min[k] + float32(side/2)
			r.Origin[k] = center + float32(scale*side*(random.Float32()-0.5))
			r.Dir[k] = center + float32(side*(random.Float32()-0.5)) - r.Origin[k]
		}
		r.TMax = tMax
	}
	return rays
}

// The measures of Building, in metres.
const (
	storeys      = 4
	roomsAcross  = 6
	roomSide     = 5.0
	storeyHeight = 3.0
	buildingSide = roomsAcross * roomSide
)

// Building returns a block of rooms with doors, in about 16,000 triangles. Those of its floorboards,
// pipes and braces are long and thin.
func Building() (m Mesh) {
	for storey := range storeys {
		floor := float64(storey) * storeyHeight
		for board := range int(2 * buildingSide) {
			from := float64(board) / 2
			m.addSlab(storey%2 == 0, point{0, floor - 0.1, from}, point{buildingSide, floor, from + 0.49})
		}
		for line := range roomsAcross + 1 {
			for _, turned := range []bool{false, true} {
				m.addWall(turned, floor, float64(line)*roomSide)
			}
		}
		for pipe := range roomsAcross {
			m.addPipe(floor+storeyHeight-0.4, float64(pipe)*roomSide+1)
		}
		for _, z := range []float64{-0.3, buildingSide + 0.3} {
			top := floor + storeyHeight
			m.addFan(point{0, floor, z}, point{0, floor + 0.1, z}, point{buildingSide, top, z}, point{buildingSide, top - 0.1, z})
		}
	}
	return m
}

// addWall adds a wall across the building, with a door to each room.
func (m *Mesh) addWall(turned bool, floor, z float64) {
	top := floor + storeyHeight - 0.1
	for room := range roomsAcross {
		x := float64(room) * roomSide
		m.addSlab(turned, point{x, floor, z - 0.1}, point{x + 2, top, z + 0.1})
		m.addSlab(turned, point{x + 2, floor + 2.1, z - 0.1}, point{x + 3, top, z + 0.1})
		m.addSlab(turned, point{x + 3, floor, z - 0.1}, point{x + roomSide, top, z + 0.1})
	}
}

// addPipe adds a pipe with twelve sides along x.
func (m *Mesh) addPipe(y, z float64) {
	const sides, radius = 12, 0.1
	at := func(x float64, side int) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(side) / sides)
		return point{x, y + float64(radius*sin), z + float64(radius*cos)}
	}
	for side := range sides {
		m.addFan(at(0, side), at(buildingSide, side), at(buildingSide, side+1), at(0, side+1))
	}
}

// addSlab adds the six faces of a box. If it is turned, x and z change places.
func (m *Mesh) addSlab(turned bool, low, high point) {
	if turned {
		low[0], low[2] = low[2], low[0]
		high[0], high[2] = high[2], high[0]
	}
	for axis := range 3 {
		u := (axis + 1) % 3
		for _, side := range []point{low, high} {
			corners := [4]point{low, low, high, high}
			corners[1][u] = high[u]
			corners[3][u] = low[u]
			for i := range corners {
				corners[i][axis] = side[axis]
			}
			m.addFan(corners[:]...)
		}
	}
}
