package mesh_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/faces"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/mesh"
)

// mixedMesh returns a blob among loose faces, with categories.
func mixedMesh[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], n int, scale float64) *world[T, V] {
	m := soup(g, n)
	if n > 40 {
		m = append(m, blob(g.Dim())...)
	}
	var categories []uint32
	for range m {
		categories = append(categories, g.Category())
	}
	return meshOf[T, V](t, m.scaled(scale), categories...)
}

// shapes returns queries of every kind. Some rays go through a vertex or the middle of an edge.
func (w *world[T, V]) shapes(g *kit.Gen[T, V], rounds int, scale T) (all []*oracle.Shape[T, V]) {
	grow := func(vs ...*V) {
		for _, v := range vs {
			*v = narrow[T, V](scaled(wide[T](*v), float64(scale)))
		}
	}
	for range rounds {
		for _, typ := range []oracle.Type{oracle.Box, oracle.Sphere, oracle.Sweep, oracle.Frustum, oracle.Ray, oracle.Ray, oracle.Ray, oracle.Ray} {
			s := g.Filter(g.Shape(typ), nil)
			s.Sphere.Radius *= scale / 2
			grow(&s.Box.Min, &s.Box.Max, &s.Sphere.Center, &s.Ray.Origin, &s.Ray.Dir, &s.Sweep.Box.Min, &s.Sweep.Box.Max, &s.Sweep.Delta)
			for i := range s.Planes {
				s.Planes[i].Offset *= scale
			}
			if len(w.faces) > 0 && typ == oracle.Ray && g.OneIn(2) {
				f := w.faces[g.Intn(len(w.faces))]
				target := scaled(along(f.Face[0], f.Face[g.Intn(2)], 1), 0.5)
				s.Ray.Dir, s.Except = narrow[T, V](along(target, wide[T](s.Ray.Origin), -1)), f.face
				if w.scene != nil {
					s.Except = f.id
				}
			}
			all = append(all, s)
		}
	}
	return all
}

// checkCapsules checks some casts and overlaps, and returns the number of hits.
func (w *world[T, V]) checkCapsules(g *kit.Gen[T, V], rounds int, scale T) (count int) {
	point := func(limit T) V {
		p := wide[T](g.Vec(limit))
		if g.Style == kit.Lattice {
			p = vec{math.Round(p[0]), math.Round(p[1]), math.Round(p[2])}
		}
		return narrow[T, V](scaled(p, float64(scale)))
	}
	for range rounds {
		c := broadside.Capsule[T, V]{A: point(8), Radius: scale * []T{0.5, 1, g.Between(0, 1), 0}[g.Intn(4)]}
		c.B = narrow[T, V](along(wide[T](c.A), wide[T](point(2)), float64(min(g.Intn(3), 1))))
		mask := []uint32{broadside.All, g.Category()}[g.Intn(2)]
		count += len(w.checkOverlaps(c, mask))
		if _, ok := w.checkCast(c, point(8), mask); ok {
			count++
		}
	}
	return count
}

func TestMeshAgreesWithTheOracle(t *testing.T) {
	kit.Spaces(t, meshOracle, meshOracle, meshOracle, meshOracle)
}

func meshOracle[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	hits := 0
	for _, g.Style = range []kit.Style{kit.Smooth, kit.Lattice} {
		for _, n := range []int{0, 1, 9, 60} {
			w := mixedMesh(t, g, n, 1)
			hits += w.check(w.shapes(g, effort(3), 1)...)
		}
		for _, scale := range []T{0x1p-45, 0x1p45} {
			w := mixedMesh(t, g, 30, float64(scale))
			hits += w.check(w.shapes(g, effort(2), scale)...)
		}
	}
	require.Greater(t, hits, 100)
}

func TestCapsulesAgreeWithTheOracle(t *testing.T) {
	kit.Spaces(t, capsuleOracle, capsuleOracle, capsuleOracle, capsuleOracle)
}

func capsuleOracle[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	hits := 0
	for _, g.Style = range []kit.Style{kit.Smooth, kit.Lattice} {
		hits += mixedMesh(t, g, 60, 1).checkCapsules(g, effort(20), 1)
		for _, scale := range []T{0x1p-45, 0x1p45} {
			hits += mixedMesh(t, g, 40, float64(scale)).checkCapsules(g, effort(8), scale)
		}
	}
	require.Greater(t, hits, 10)
}

var rounds = flag.Int("rounds", 1, "multiplies the random cases of each test")

// effort returns how many random cases to try.
func effort(n int) int { return kit.Scale(n, (n+3)/4) * *rounds }

func TestContainsAgreesWithTheOracle(t *testing.T) {
	kit.Spaces(t, contains, contains, contains, contains)
}

func contains[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	// A hollow in a blob, and a part that crosses both. Any face may be either way round.
	m := slices.Concat(blob(g.Dim()), octahedron(g.Dim(), 2), octahedron(g.Dim(), 3).moved(vec{3, 1}))
	for _, f := range m {
		if g.OneIn(2) {
			slices.Reverse(f)
		}
	}
	w := meshOf[T, V](t, m)
	for i, f := range w.faces {
		m[i] = f.Face
	}
	var points []V
	for range effort(40) {
		f := m[g.Intn(len(m))]
		inLine, k := narrow[T, V](f[0]), g.Intn(g.Dim())
		beside := narrow[T, V](scaled(along(f[0], f[1], 1), 0.5))
		inLine[k] = g.Between(-5, 5)
		if beside[k] != 0 { // a denormal is out of the promised range
			beside[k] = kit.Nudge(beside[k], g.Between(-9, 9))
		}
		points = append(points, g.Vec(5), narrow[T, V](f[0]), inLine, beside, g.At(T(g.Intn(7)-2), T(g.Intn(5)-2), T(g.Intn(3)-1)))
	}
	got := everywhere(t, func() (inside []bool) {
		for _, p := range points {
			inside = append(inside, w.mesh.Contains(p))
		}
		return inside
	})
	for i, p := range points {
		require.Equal(t, faces.Inside(m, wide[T](p)), got[i], "%v", p)
	}
	for _, p := range g.BadVecs() {
		require.False(t, w.mesh.Contains(p))
	}
}

func TestWeightsGiveThePointBack(t *testing.T) { kit.Spaces(t, weights, weights, weights, weights) }

func weights[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, scale := range []T{1, 0x1p-45, 0x1p45} {
		w := mixedMesh(t, g, 40, float64(scale))
		for _, h := range w.AppendHits(nil, broadside.InSphere(broadside.Sphere[T, V]{Center: g.Vec(scale), Radius: kit.Inf[T]()})) {
			f, shares := w.find(h).Face, wide[T](w.mesh.Weights(h.Face, h.Point))
			var p vec
			for i, corner := range f {
				p = along(p, corner, shares[i])
			}
			require.InDelta(t, 1, shares[0]+shares[1]+shares[2], 32*epsilon[T](), "%v in %v", h.Point, f)
			require.LessOrEqual(t, distance(p, wide[T](h.Point)), w.rounding(f), "%v in %v: %v", h.Point, f, shares)
		}
	}
}

func TestFaceOrderChangesNoAnswer(t *testing.T) {
	kit.Spaces(t, faceOrder, faceOrder, faceOrder, faceOrder)
}

// A mesh of one face has no tree to speak of, so this also shows that the tree changes no answer.
func faceOrder[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, g.Style = range []kit.Style{kit.Smooth, kit.Lattice} {
		m := append(soup(g, 100), blob(g.Dim())...)
		order := rand.New(rand.NewPCG(1, 2)).Perm(len(m))
		var shuffled model
		var singles []*world[T, V]
		for i, from := range order {
			shuffled, singles = append(shuffled, m[from]), append(singles, meshOf[T, V](t, m[i:i+1]))
		}
		whole, other := meshOf[T, V](t, m), meshOf[T, V](t, shuffled)
		byFace := func(a, b mesh.Hit[T, V]) int { return cmp.Compare(a.Face, b.Face) }
		for _, s := range whole.shapes(g, effort(10), 1) {
			s.HasExcept = false
			q := kit.Query(s)
			want, got := whole.AppendHits(nil, q), other.AppendHits(nil, q)
			for i := range got {
				got[i].Face = int32(order[got[i].Face])
			}
			var alone []mesh.Hit[T, V]
			for i, single := range singles {
				if h, ok := single.First(q); ok {
					h.Face = int32(i)
					alone = append(alone, h)
				}
			}
			slices.SortFunc(want, byFace)
			slices.SortFunc(got, byFace)
			kit.Equal(t, want, got, "shuffled, for %v", s)
			kit.Equal(t, want, alone, "a face at a time, for %v", s)
		}
		for range effort(40) {
			c, delta := broadside.Capsule[T, V]{A: g.Vec(8), Radius: g.Between(0, 0.5)}, g.Vec(9)
			c.B = narrow[T, V](along(wide[T](c.A), wide[T](g.Vec(1)), float64(g.Intn(2))))
			var want mesh.Hit[T, V]
			found := false
			for i, single := range singles {
				if h, ok := single.Cast(c, delta, broadside.All); ok && (!found || h.Entry < want.Entry) {
					want, found = h, true
					want.Face = int32(i)
				}
			}
			got, ok := whole.Cast(c, delta, broadside.All)
			whole.need(ok == found && (!ok || got == want), "a cast depends on the tree", c, delta, want, got)
		}
	}
}
