package mesh_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/mesh"
)

type vec = faces.Vec

func wide[T broadside.Float, V broadside.Vec[T]](v V) (p vec) {
	for k := range len(v) {
		p[k] = float64(v[k])
	}
	return p
}

func narrow[T broadside.Float, V broadside.Vec[T]](p vec) (v V) {
	for k := range len(v) {
		v[k] = T(p[k])
	}
	return v
}

// along returns p + t*d.
func along(p, d vec, t float64) vec {
	return vec{p[0] + float64(t*d[0]), p[1] + float64(t*d[1]), p[2] + float64(t*d[2])}
}

func scaled(d vec, t float64) vec { return along(vec{}, d, t) }
func dot(a, b vec) float64        { return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2]) }
func length(a vec) float64        { return math.Hypot(math.Hypot(a[0], a[1]), a[2]) }
func distance(a, b vec) float64   { return length(along(a, b, -1)) }

func epsilon[T broadside.Float]() float64 { return float64(kit.Nudge[T](1, 2) - 1) }

// model is the faces of a mesh. Its coordinates are rounded when a mesh is built from it.
type model []faces.Face

func (m model) mapped(f func(vec) vec) (to model) {
	for _, face := range m {
		var corners faces.Face
		for _, p := range face {
			corners = append(corners, f(p))
		}
		to = append(to, corners)
	}
	return to
}

func (m model) scaled(by float64) model { return m.mapped(func(p vec) vec { return scaled(p, by) }) }
func (m model) moved(by vec) model      { return m.mapped(func(p vec) vec { return along(p, by, 1) }) }

// ring returns the outline of a polygon.
func ring(points ...vec) (m model) {
	for i, p := range points {
		m = append(m, faces.Face{p, points[(i+1)%len(points)]})
	}
	return m
}

// drawnOut returns segments as they are in 2D. In 3D it draws them out along z, from -depth to depth, in strips.
func (m model) drawnOut(dim int, depth float64, strips int) (to model) {
	if dim == 2 {
		return m
	}
	for _, f := range m {
		for i := range strips {
			near, far := vec{2: depth * (2*float64(i)/float64(strips) - 1)}, vec{2: depth * (2*float64(i+1)/float64(strips) - 1)}
			a, b, c, d := along(f[0], near, 1), along(f[1], near, 1), along(f[1], far, 1), along(f[0], far, 1)
			to = append(to, faces.Face{a, b, c}, faces.Face{a, c, d})
		}
	}
	return to
}

// octahedron has its vertices at ±r on each axis, and its fronts outward. In 2D it is a square.
func octahedron(dim int, r float64) (m model) {
	if dim == 2 {
		return ring(vec{r, 0}, vec{0, r}, vec{-r, 0}, vec{0, -r})
	}
	for _, side := range octahedron(2, r) {
		m = append(m, faces.Face{side[0], side[1], {0, 0, r}}, faces.Face{side[1], side[0], {0, 0, -r}})
	}
	return m
}

// blob is a closed surface around the origin, from 3 to 5 away, with hollows and bumps.
func blob(dim int) model {
	m := octahedron(dim, 1)
	middle := func(a, b vec) vec { return scaled(along(a, b, 1), 0.5) }
	for range 11 - 3*dim {
		var finer model
		for _, f := range m {
			ab := middle(f[0], f[1])
			if dim == 2 {
				finer = append(finer, faces.Face{f[0], ab}, faces.Face{ab, f[1]})
				continue
			}
			bc, ca := middle(f[1], f[2]), middle(f[2], f[0])
			finer = append(finer, faces.Face{f[0], ab, ca}, faces.Face{ab, f[1], bc}, faces.Face{ca, bc, f[2]}, faces.Face{ab, bc, ca})
		}
		m = finer
	}
	return m.mapped(func(p vec) vec { return scaled(p, (4+math.Sin(19*p[0]+11*p[1]*p[1]+7*p[2]))/length(p)) })
}

// soup returns loose faces. Some are slivers, have no area, or repeat another.
func soup[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], n int) (m model) {
	for range n {
		at := wide[T](g.Vec(7))
		var f faces.Face
		for range g.Dim() {
			p := along(at, wide[T](g.Vec(2.5)), 1)
			if g.Style == kit.Lattice {
				p = vec{math.Round(p[0]), math.Round(p[1]), math.Round(p[2])}
			}
			f = append(f, p)
		}
		switch last := len(f) - 1; g.Intn(12) {
		case 0:
			f[last] = f[0]
		case 1:
			f[last] = scaled(along(f[0], f[1], 1), 0.5)
		case 2:
			if len(m) > 0 {
				f = m[g.Intn(len(m))]
			}
		}
		m = append(m, f)
	}
	return m
}

func dataPath(tb testing.TB, name string) string {
	dir := os.Getenv("BROADSIDE_TESTDATA")
	if dir == "" {
		tb.Skip("BROADSIDE_TESTDATA is not set")
	}
	return filepath.Join(dir, name)
}

func modelOf(triangles scene.Mesh) (m model) {
	for _, t := range triangles {
		m = append(m, faces.Face{wide[float32](t[0]), wide[float32](t[1]), wide[float32](t[2])})
	}
	return m
}

// onModels runs a test on each named model: an OBJ file of BROADSIDE_TESTDATA, or a generated one.
// The rock is closed, and stands in for Spot.
func onModels(t *testing.T, test func(t *testing.T, m model), names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			switch name {
			case "rock":
				test(t, modelOf(scene.Rock(10)).scaled(0.6))
			case "building":
				test(t, modelOf(scene.Building()))
			default:
				s, err := scene.ReadFile(dataPath(t, name))
				require.NoError(t, err)
				test(t, modelOf(s.Mesh()))
			}
		})
	}
}

// newMesh is New2 or New3, as V demands.
func newMesh[T broadside.Float, V broadside.Vec[T]](vertices []V, indices []int, categories []uint32) (*mesh.Mesh[T, V], error) {
	if flat, ok := any(vertices).([][2]T); ok {
		m, err := mesh.New2(flat, indices, categories)
		return any(m).(*mesh.Mesh[T, V]), err
	}
	m, err := mesh.New3(any(vertices).([][3]T), indices, categories)
	return any(m).(*mesh.Mesh[T, V]), err
}

// placed is a face as the oracle sees it.
type placed struct {
	faces.Face
	id, face           int32
	category, instance uint32 // the categories of the face and of its instance
}

// world is a Mesh or a Scene, with the faces that it should have.
type world[T broadside.Float, V broadside.Vec[T]] struct {
	mesh.Searcher[T, V]
	t     testing.TB
	mesh  *mesh.Mesh[T, V]
	scene *mesh.Scene[T, V]
	faces []placed
	size  float64 // bounds the coordinates that a scene rounds
}

func meshOf[T broadside.Float, V broadside.Vec[T]](tb testing.TB, m model, categories ...uint32) *world[T, V] {
	w := &world[T, V]{t: tb}
	var vertices []V
	var indices []int
	for i, f := range m.mapped(func(p vec) vec { return wide[T](narrow[T, V](p)) }) {
		for _, p := range f {
			indices, vertices = append(indices, len(vertices)), append(vertices, narrow[T, V](p))
		}
		w.faces = append(w.faces, placed{Face: f, face: int32(i), category: broadside.All, instance: broadside.All})
		if categories != nil {
			w.faces[i].category = categories[i]
		}
	}
	var err error
	w.mesh, err = newMesh[T](vertices, indices, categories)
	require.NoError(tb, err)
	w.Searcher = w.mesh
	return w
}

func newScene[T broadside.Float, V broadside.Vec[T]](tb testing.TB) *world[T, V] {
	s := new(mesh.Scene[T, V])
	return &world[T, V]{Searcher: s, scene: s, t: tb}
}

// place adds an instance, or replaces it.
func (w *world[T, V]) place(id int32, part *world[T, V], x broadside.Transform[T, V], category uint32) *world[T, V] {
	require.NoError(w.t, w.scene.Place(id, part.mesh, x, category))
	w.expect(id, part, x, category)
	return w
}

// expect tells only the oracle of an instance. A nil part is none.
func (w *world[T, V]) expect(id int32, part *world[T, V], x broadside.Transform[T, V], category uint32) {
	w.faces = slices.DeleteFunc(w.faces, func(f placed) bool { return f.id == id })
	if part == nil {
		return
	}
	columns := faces.Face{wide[T](x.X), wide[T](x.Y), wide[T](x.Z)}[:len(x.X)]
	mirrored := columns.Height(vec{}) > 0
	for _, f := range part.faces {
		f.id, f.instance = id, category
		f.Face = model{f.Face}.mapped(func(p vec) vec { return wide[T](x.Apply(narrow[T, V](p))) })[0]
		if mirrored {
			slices.Reverse(f.Face)
		}
		w.faces, w.size = append(w.faces, f), max(w.size, length(f.Face[0]), length(wide[T](x.Origin)))
	}
}

// find returns the face of a hit.
func (w *world[T, V]) find(h mesh.Hit[T, V]) placed {
	i := slices.IndexFunc(w.faces, func(f placed) bool { return f.id == h.ID && f.face == h.Face })
	require.GreaterOrEqual(w.t, i, 0, "%+v names no face", h)
	return w.faces[i]
}

// rounding returns how far off an answer may be about a face and a query of the given points.
func (w *world[T, V]) rounding(f faces.Face, points ...vec) float64 {
	size := w.size
	for _, p := range slices.Concat(f, points) {
		size = max(size, length(p))
	}
	return 32 * epsilon[T]() * size
}

func shifted[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], by V) broadside.Transform[T, V] {
	return broadside.Transform[T, V]{X: g.At(1, 0, 0), Y: g.At(0, 1, 0), Z: g.At(0, 0, 1), Origin: by}
}

// turned returns a random turn, followed by a scale of each column.
func turned[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], scales vec, origin V) broadside.Transform[T, V] {
	columns := [3]vec{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for k := range 2*g.Dim() - 3 {
		sin, cos := math.Sincos(float64(g.Between(0, 7)))
		for i := range columns {
			a, b := &columns[i][k], &columns[i][(k+1)%3]
			*a, *b = cos**a-sin**b, sin**a+cos**b
		}
	}
	column := func(k int) V { return narrow[T, V](scaled(columns[k], scales[k])) }
	return broadside.Transform[T, V]{X: column(0), Y: column(1), Z: column(2), Origin: origin}
}

// everywhere returns what f returns, which must be the same on every back end.
func everywhere[R any](tb testing.TB, f func() R) R {
	var all []R
	kit.OnBackends(tb, func(kernels.Backend) { all = append(all, f()) })
	for _, other := range all[1:] {
		require.Equal(tb, all[0], other, "back ends differ")
	}
	return all[0]
}
