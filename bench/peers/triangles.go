package main

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

type (
	ray3 = broadside.Ray3[float32]
	hit3 = broadside.Hit3[float32]
)

// vector is a struct, since Go keeps no array in registers.
type vector struct{ x, y, z float32 }

func vectorOf(v *[3]float32) vector { return vector{v[0], v[1], v[2]} }

func (a vector) minus(b vector) vector { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) dot(b vector) float32  { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// crosses is the test of Möller and Trumbore, as harness/triangles.cpp has it.
func crosses(tri *scene.Triangle, r *ray3, tMax float32) (t float32, ok bool) {
	a, dir := vectorOf(&tri[0]), vectorOf(&r.Dir)
	ab, ac := vectorOf(&tri[1]).minus(a), vectorOf(&tri[2]).minus(a)
	p := dir.cross(ac)
	inverse := 1 / ab.dot(p)
	from := vectorOf(&r.Origin).minus(a)
	u := from.dot(p) * inverse
	q := from.cross(ab)
	v := dir.dot(q) * inverse
	t = ac.dot(q) * inverse
	return t, query.Bit(u >= 0)&query.Bit(v >= 0)&query.Bit(u+v <= 1)&query.Bit(t >= r.TMin)&query.Bit(t <= tMax) != 0
}

// tracer casts rays at a mesh as a program would: it makes each query from its ray, and reuses its buffers.
type tracer struct {
	mesh    scene.Mesh
	tree    trees.BVH3[float32]
	queries []broadside.Query3[float32]
	hits    [raysInBatch]hit3
}

const raysInBatch = 256

func (c *tracer) closest(rays []ray3) (sum work.Tally, _ error) {
	for i := range rays {
		r := &rays[i]
		h, ok := c.tree.First(broadside.OnRay(*r), func(h hit3, best float32) (float32, bool) { return crosses(&c.mesh[h.ID], r, best) })
		if ok {
			sum.Hits++
			sum.Distance += float64(h.Entry)
		}
	}
	return sum, nil
}

func (c *tracer) batchOf(rays []ray3) []broadside.Query3[float32] {
	c.queries = c.queries[:0]
	for i := range rays {
		c.queries = append(c.queries, broadside.OnRay(rays[i]))
	}
	return c.queries
}

func (c *tracer) closestInBatches(rays []ray3) (sum work.Tally, _ error) {
	for some := range slices.Chunk(rays, raysInBatch) {
		err := c.tree.FirstBatch(c.hits[:], c.batchOf(some), func(i int, h hit3, best float32) (float32, bool) {
			return crosses(&c.mesh[h.ID], &some[i], best)
		})
		if err != nil {
			return sum, err
		}
		for i := range some {
			sum.Hits += query.Bit(c.hits[i].ID >= 0)
			sum.Distance += float64(c.hits[i].Entry)
		}
	}
	return sum, nil
}

// blocked and blockedInBatches give a crossed triangle the distance of its box, so that the first ends the search.
func (c *tracer) blocked(rays []ray3) (sum work.Tally, _ error) {
	for i := range rays {
		r := &rays[i]
		_, ok := c.tree.First(broadside.OnRay(*r), func(h hit3, _ float32) (float32, bool) {
			_, ok := crosses(&c.mesh[h.ID], r, r.TMax)
			return 0, ok
		})
		sum.Hits += query.Bit(ok)
	}
	return sum, nil
}

func (c *tracer) blockedInBatches(rays []ray3) (sum work.Tally, _ error) {
	for some := range slices.Chunk(rays, raysInBatch) {
		err := c.tree.FirstBatch(c.hits[:], c.batchOf(some), func(i int, h hit3, _ float32) (float32, bool) {
			_, ok := crosses(&c.mesh[h.ID], &some[i], some[i].TMax)
			return 0, ok
		})
		if err != nil {
			return sum, err
		}
		for i := range some {
			sum.Hits += query.Bit(c.hits[i].ID >= 0)
		}
	}
	return sum, nil
}

func (c *tracer) optimize([]ray3) (work.Tally, error) {
	c.tree.Optimize()
	return work.Tally{Hits: c.tree.Len()}, nil
}
