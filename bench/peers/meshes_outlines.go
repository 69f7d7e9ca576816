package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/mesh"
	"github.com/broadside/broadside/trees"
)

type ray2 = broadside.Ray2[float32]

// atlas is outlines in 2D, as one mesh and as a BVH of the same segments.
type atlas struct {
	Countries []country

	name     string
	segments []segment
	rays     []ray2 // from one random point in the bounds through another
	mesh     *mesh.Mesh2[float32]
	tree     trees.BVH2[float32]
}

// country is what lies in an odd number of its rings. A ring's last point joins its first.
type country struct{ Rings []orb.Ring }

var outlineOperations = []meshOperation[*atlas]{
	{"closest", (*atlas).closest},
	{"point", (*atlas).closestPoint},
	{"contains", (*atlas).contains},
}

// newAtlas reads the file of -outlines, or makes islands if there is none.
func newAtlas(o *options) (*atlas, error) {
	a := &atlas{name: "islands", Countries: islands()}
	if o.outlines != "" {
		text, err := os.ReadFile(o.outlines)
		if err != nil {
			return nil, err
		}
		a = &atlas{name: work.FileLabel(o.outlines)}
		if err := json.Unmarshal(text, a); err != nil {
			return nil, fmt.Errorf("%s: %w", o.outlines, err)
		}
	}
	vertices, indices := facesOf[float32](a.Countries...)
	if len(indices) == 0 {
		return nil, fmt.Errorf("%s has no rings", o.outlines)
	}
	var err error
	if a.mesh, err = mesh.New2(vertices, indices, nil); err != nil {
		return nil, err
	}
	var boxes []broadside.Box2[float32]
	for i := 0; i < len(indices); i += 2 {
		s := segment{vertices[indices[i]], vertices[indices[i+1]]}
		a.segments, boxes = append(a.segments, s), append(boxes, broadside.Capsule2[float32]{A: s[0], B: s[1]}.Bounds())
	}
	bounds, _ := a.mesh.Bounds()
	flat := scene.Mesh{{{bounds.Min[0], bounds.Min[1]}, {bounds.Min[0], bounds.Min[1]}, {bounds.Max[0], bounds.Max[1]}}}
	for _, r := range flat.Rays(min(o.queries, mostMeshQueries), 1, endless) {
		a.rays = append(a.rays, ray2{Origin: [2]float32(r.Origin[:2]), Dir: [2]float32(r.Dir[:2]), TMax: r.TMax})
	}
	err = a.tree.Load(scene.Items(boxes))
	a.tree.Optimize()
	return a, err
}

// islands returns 144 ragged rings, of about 10,000 segments in all.
func islands() (all []country) {
	random := rand.New(rand.NewPCG(144, 1))
	for i := range 144 {
		ring := make(orb.Ring, 10+random.IntN(120))
		radius, bays := 0.1+random.Float64()/4, float64(2+random.IntN(5))
		for j := range ring {
			angle := 2 * math.Pi * float64(j) / float64(len(ring))
			reach := radius * (1 + math.Sin(bays*angle)/4 + random.Float64()/8)
			ring[j] = orb.Point{float64(i%12) + reach*math.Cos(angle), float64(i/12) + reach*math.Sin(angle)}
		}
		all = append(all, country{[]orb.Ring{ring}})
	}
	return all
}

func facesOf[T broadside.Float](countries ...country) (vertices [][2]T, indices []int) {
	for _, c := range countries {
		for _, ring := range c.Rings {
			first := len(vertices)
			for i, p := range ring {
				vertices, indices = append(vertices, [2]T{T(p[0]), T(p[1])}), append(indices, first+i, first+(i+1)%len(ring))
			}
		}
	}
	return vertices, indices
}

func (a *atlas) closest() (contest, error) {
	theirs := func(int) (sum work.Tally, _ error) {
		for i := range a.rays {
			r := &a.rays[i]
			h, ok := a.tree.First(broadside.OnRay(*r), func(h broadside.Hit2[float32], _ float32) (float32, bool) {
				return a.segments[h.ID].crossedBy(&r.Origin, &r.Dir)
			})
			tallyOf(&sum, ok, h.Entry)
		}
		return sum, nil
	}
	return contest{len(a.rays), "BVH", timed(theirs), closestCalls(a.mesh, a.rays)}, nil
}

func (a *atlas) closestPoint() (contest, error) {
	spheres := endlessSpheres(a.rays)
	theirs := func(int) (sum work.Tally, _ error) {
		for i := range spheres {
			s := &spheres[i]
			h, ok := a.tree.First(broadside.InSphere(*s), func(h broadside.Hit2[float32], _ float32) (float32, bool) {
				return a.segments[h.ID].distSq(&s.Center), true
			})
			tallyOf(&sum, ok, h.DistSq)
		}
		return sum, nil
	}
	return contest{len(spheres), "BVH", timed(theirs), pointCalls(a.mesh, spheres)}, nil
}

// contains asks each country in turn about a random point in its bounds, in float64.
func (a *atlas) contains() (contest, error) {
	meshes := make([]*mesh.Mesh2[float64], len(a.Countries))
	for i, c := range a.Countries {
		vertices, indices := facesOf[float64](c)
		var err error
		if meshes[i], err = mesh.New2(vertices, indices, nil); err != nil {
			return contest{}, err
		}
	}
	random := rand.New(rand.NewPCG(2, 1))
	points := make([]orb.Point, len(a.rays))
	for i := range points {
		bounds, _ := meshes[i%len(meshes)].Bounds()
		for k := range points[i] {
			points[i][k] = bounds.Min[k] + (bounds.Max[k]-bounds.Min[k])*random.Float64()
		}
	}
	theirs := func(int) (sum work.Tally, _ error) {
		for i, p := range points {
			inside := false
			for _, ring := range a.Countries[i%len(meshes)].Rings {
				inside = inside != planar.RingContains(ring, p)
			}
			sum.Hits += query.Bit(inside)
		}
		return sum, nil
	}
	ours := func(int) (sum work.Tally, _ error) {
		for i, p := range points {
			sum.Hits += query.Bit(meshes[i%len(meshes)].Contains(p))
		}
		return sum, nil
	}
	return contest{len(points), "orb", timed(theirs), []meshCall{{"Contains", ours}}}, nil
}
