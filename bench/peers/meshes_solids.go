package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/mesh"
)

type ray3 = broadside.Ray3[float32]

var endless = float32(math.Inf(1))

// embreeOnMeshes is the program in harness/triangles.cpp.
var embreeOnMeshes = nativePeer{name: "Triangles", flags: (*builder).embreeFlags}

// solid is a mesh of triangles, as Broadside and Embree hold it.
type solid struct {
	*options
	name      string
	triangles scene.Mesh
	vertices  [][3]float32
	indices   []uint32
	mesh      *mesh.Mesh3[float32]
	embree    process
}

var solidOperations = []meshOperation[*solid]{
	{"closest-inside", func(s *solid) (contest, error) { return s.closest(1) }},
	{"closest-around", func(s *solid) (contest, error) { return s.closest(3) }},
	{"any", (*solid).blocked},
	{"point", (*solid).closestPoint},
	{"build", (*solid).build},
	{"instances-closest", func(s *solid) (contest, error) { return s.instances("closest", endless, closestCalls) }},
	{"instances-any", func(s *solid) (contest, error) { return s.instances("any", 1, anyCalls) }},
	{"cast-ball", func(s *solid) (contest, error) { return s.casts(0) }},
	{"cast-capsule", func(s *solid) (contest, error) { return s.casts(capsuleLength) }},
	{"overlap-ball", func(s *solid) (contest, error) { return s.overlaps(0) }},
	{"overlap-capsule", func(s *solid) (contest, error) { return s.overlaps(capsuleLength) }},
}

// solids returns the meshes of a run: the OBJ files, in place of the generated meshes unless the run is full.
func solids(o *options) (all []*solid) {
	add := func(name string, triangles scene.Mesh) {
		if len(triangles) > 0 {
			all = append(all, &solid{options: o, name: name, triangles: triangles})
		}
	}
	if len(o.Files) == 0 || o.Full {
		add("building", scene.Building())
		add("building-turned", turned(scene.Building(), mgl32.AnglesToQuat(0.6, 0.7, 0.5, mgl32.XYZ)))
		add("rock", scene.Rock(40))
	}
	for _, file := range o.Files {
		add(file.Name, file.Mesh())
	}
	return all
}

func turned(triangles scene.Mesh, by mgl32.Quat) scene.Mesh {
	for i := range triangles {
		for j, corner := range triangles[i] {
			triangles[i][j] = by.Rotate(corner)
		}
	}
	return triangles
}

// load builds Broadside's mesh, unless it is there. Corners that are equal share a vertex.
func (s *solid) load() (err error) {
	if s.mesh != nil {
		return nil
	}
	known := map[[3]float32]uint32{}
	for _, triangle := range s.triangles {
		for _, corner := range triangle {
			if _, ok := known[corner]; !ok {
				known[corner], s.vertices = uint32(len(s.vertices)), append(s.vertices, corner)
			}
			s.indices = append(s.indices, known[corner])
		}
	}
	s.mesh, err = mesh.New3(s.vertices, s.indices, nil)
	return err
}

// withEmbree loads both libraries, and returns the contest in which Embree does a verb for some rays.
func (s *solid) withEmbree(verb work.Verb, instances []broadside.Transform3[float32], rays []ray3) (contest, error) {
	if err := s.load(); err != nil {
		return contest{}, err
	}
	program, err := s.builder.build(embreeOnMeshes, space{dims: 3})
	if err != nil {
		return contest{}, fmt.Errorf("meshes need Embree: %w", err)
	}
	s.embree.stop()
	s.embree.program = program
	if err := s.embree.start(); err != nil {
		return contest{}, err
	}
	counts := fmt.Sprintln(len(s.vertices), len(s.triangles), len(instances), len(rays))
	pass := func(units int) (outcome, error) { return s.embree.ask(verb, units) }
	return contest{units: len(rays), peer: "Embree", theirs: pass}, s.embree.send(counts, raw(s.vertices), raw(s.indices), raw(instances), raw(rays))
}

func (s *solid) rays(scale, tMax float32) []ray3 {
	return s.triangles.Rays(min(s.queries, mostMeshQueries), scale, tMax)
}

func (s *solid) closest(scale float32) (contest, error) {
	rays := s.rays(scale, endless)
	c, err := s.withEmbree("closest", nil, rays)
	c.ours = closestCalls(s.mesh, rays)
	return c, err
}

func (s *solid) blocked() (contest, error) {
	rays := s.rays(1, 1)
	c, err := s.withEmbree("any", nil, rays)
	c.ours = anyCalls(s.mesh, rays)
	return c, err
}

func (s *solid) closestPoint() (contest, error) {
	rays := s.rays(1, 1)
	rays = rays[:len(rays)/4] // each takes long
	c, err := s.withEmbree("point", nil, rays)
	c.ours = pointCalls(s.mesh, endlessSpheres(rays))
	return c, err
}

func (s *solid) build() (contest, error) {
	c, err := s.withEmbree("build", nil, nil)
	c.units = len(s.triangles)
	c.ours = []meshCall{{"New3", func(int) (work.Tally, error) {
		m, err := mesh.New3(s.vertices, s.indices, nil)
		if err != nil {
			return work.Tally{}, err
		}
		return work.Tally{Hits: m.Len()}, nil
	}}}
	return c, err
}

// instances is a contest on 300 turned and scaled copies of the mesh, which lie about 10 by 3 by 10.
func (s *solid) instances(verb work.Verb, tMax float32, calls func(mesh.Searcher[float32, [3]float32], []ray3) []meshCall) (contest, error) {
	if err := s.load(); err != nil {
		return contest{}, err
	}
	bounds, _ := s.mesh.Bounds()
	center, size := mgl32.Vec3(bounds.Min).Add(bounds.Max).Mul(0.5), s.diagonal()
	random := rand.New(rand.NewPCG(300, 1))
	var world mesh.Scene3[float32]
	places := make([]broadside.Transform3[float32], 300)
	for id := range places {
		x, y, z := float32(id%10)+random.Float32(), float32(id/100)+random.Float32(), float32(id/10%10)+random.Float32()
		turn := mgl32.AnglesToQuat(7*random.Float32(), 7*random.Float32(), 7*random.Float32(), mgl32.XYZ).Mat4()
		scale := 0.5 + random.Float32()/2
		matrix := mgl32.Translate3D(x*size, y*size, z*size).Mul4(turn).Mul4(mgl32.Scale3D(scale, scale, scale))
		places[id] = broadside.TransformOf(matrix.Mul4(mgl32.Translate3D(-center[0], -center[1], -center[2])))
		if err := world.Place(int32(id), s.mesh, places[id], broadside.All); err != nil {
			return contest{}, err
		}
	}
	rays := scene.Mesh{{{}, {}, {10 * size, 3 * size, 10 * size}}}.Rays(min(s.queries, mostMeshQueries), 1, tMax)
	c, err := s.withEmbree(verb, places, rays)
	c.ours = calls(&world, rays)
	return c, err
}

func (s *solid) diagonal() float32 {
	bounds, _ := s.mesh.Bounds()
	return mgl32.Vec3(bounds.Max).Sub(bounds.Min).Len()
}

// closed reports whether each edge belongs to an even number of triangles.
func (s *solid) closed() bool {
	odd := map[[2]uint32]bool{}
	for face := range slices.Chunk(s.indices, 3) {
		for i, a := range face {
			b := face[(i+1)%3]
			if edge := [2]uint32{min(a, b), max(a, b)}; odd[edge] {
				delete(odd, edge)
			} else {
				odd[edge] = true
			}
		}
	}
	return len(odd) == 0
}

// countLeaks adds a row for a closed mesh. Rays start inside it, and aim at vertices and at the middles of edges.
// Each must hit, so a miss is a leak.
func (s *solid) countLeaks(table *measure.Table) error {
	if err := s.load(); err != nil || !s.closed() {
		return err
	}
	var rays []ray3
	for i, r := range s.triangles.Rays(10*s.queries, 1, endless) {
		if s.mesh.Contains(r.Origin) {
			triangle := s.triangles[i/2%len(s.triangles)]
			target := mgl32.Vec3(triangle[i%3]).Add(triangle[(i+i%2)%3]).Mul(0.5)
			r.Dir = target.Sub(r.Origin)
			rays = append(rays, r)
		}
	}
	c, err := s.withEmbree("closest", nil, rays)
	if err != nil {
		return err
	}
	theirs, theirErr := c.theirs(len(rays))
	ours, err := firstRays(s.mesh, rays)(len(rays))
	row := []string{s.name, fmt.Sprint(len(rays))}
	table.Set(row, "Broadside", fmt.Sprint(len(rays)-ours.Hits))
	table.Set(row, "Embree", fmt.Sprint(len(rays)-theirs.Hits))
	if ours.Hits < len(rays) {
		err = fmt.Errorf("%d rays leak from %s", len(rays)-ours.Hits, s.name)
	}
	return errors.Join(theirErr, err)
}
