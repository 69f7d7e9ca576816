package meshes

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/meshes/fallback"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/kernels"
)

// world draws meshes and queries. On a lattice, ties and exact touches are common.
type world[T broadside.Float, V broadside.Vec[T]] struct {
	*kit.Gen[T, V]
	lattice, wild bool
	scale         T
	faces         []Face[T, V]
	mesh          *Mesh[T, V]
}

func newWorld[T broadside.Float, V broadside.Vec[T]](tb testing.TB, g *kit.Gen[T, V]) *world[T, V] {
	w := &world[T, V]{Gen: g, lattice: g.OneIn(2), wild: g.OneIn(6), scale: 1}
	if g.OneIn(3) {
		w.scale = T(math.Ldexp(1, g.Intn(91)-45))
	}
	w.faces = make([]Face[T, V], [...]int{1, 7, 9, 40, 150, 600}[g.Intn(6)])
	for i := range w.faces {
		f := &w.faces[i]
		f.ID, f.Category = int32(i), g.Category()
		f.Corners[0] = w.point(6)
		f.Corners[1], f.Corners[2] = w.near(f.Corners[0], 2), w.near(f.Corners[0], 2)
		if i > 0 && g.OneIn(3) {
			f.Corners[0], f.Corners[1] = w.faces[i-1].Corners[1], w.faces[i-1].Corners[0]
		}
	}
	w.mesh = meshOfFaces(tb, w.faces)
	return w
}

func meshOfFaces[T broadside.Float, V broadside.Vec[T]](tb testing.TB, faces []Face[T, V]) *Mesh[T, V] {
	var vertices []V
	var indices []int
	var categories []uint32
	for _, f := range faces {
		for _, corner := range f.Corners[:len(f.Corners[0])] {
			indices, vertices = append(indices, len(vertices)), append(vertices, corner)
		}
		categories = append(categories, f.Category)
	}
	m, err := New[T](vertices, indices, categories)
	require.NoError(tb, err)
	return m
}

func (w *world[T, V]) number(limit int) T {
	if w.wild && w.OneIn(12) {
		if x := w.Special(); query.Finite(x) {
			return x
		}
	}
	if w.lattice {
		return T(w.Intn(2*limit+1)-limit) * w.scale
	}
	return w.Between(-T(limit), T(limit)) * w.scale
}

func (w *world[T, V]) point(limit int) (p V) { return w.near(p, limit) }

func (w *world[T, V]) near(p V, limit int) V {
	for k := range len(p) {
		if x := p[k] + w.number(limit); query.Finite(x) {
			p[k] = x
		}
	}
	return p
}

func (w *world[T, V]) radius() T {
	x := w.number(3)
	return max(x, -x) / 2
}

func (w *world[T, V]) mask() uint32 {
	if w.OneIn(3) {
		return w.Category()
	}
	return broadside.All
}

// query draws a valid query that is no frustum.
func (w *world[T, V]) query() *query.Params[T, V] {
	var q broadside.Query[T, V]
	p := w.point(8)
	box := broadside.Capsule[T, V]{A: p, B: w.near(p, 1)}.Bounds()
	switch w.Intn(8) {
	case 0:
		q = broadside.InBox(box)
	case 1:
		q = broadside.OnSweep(broadside.Sweep[T, V]{Box: box, Delta: w.point(8)})
	case 2:
		q = broadside.InSphere(broadside.Sphere[T, V]{Center: p, Radius: w.radius()})
	case 3:
		q = broadside.InSphere(broadside.Sphere[T, V]{Center: p, Radius: query.Inf[T]()})
	case 4:
		ray := broadside.Ray[T, V]{Origin: p, Dir: w.faces[w.Intn(len(w.faces))].Corners[1], TMax: query.Inf[T]()}
		for k := range len(p) {
			ray.Dir[k] -= p[k]
		}
		q = broadside.OnRay(ray)
	default:
		q = broadside.OnRay(broadside.Ray[T, V]{Origin: p, Dir: w.point(4), TMin: T(w.Intn(3)) / 2, TMax: T(1 + w.Intn(6))})
	}
	if q.Err() != nil {
		return w.query()
	}
	q = q.Only(w.mask()).Except(int32(w.Intn(len(w.faces)+1) - 1))
	return unwrap.Query(&q)
}

func (w *world[T, V]) capsule() *broadside.Capsule[T, V] {
	c := broadside.Capsule[T, V]{A: w.point(8), Radius: w.radius()}
	if c.B = c.A; !w.OneIn(3) {
		c.B = w.near(c.A, 2)
	}
	return &c
}

func slabWords[T broadside.Float, V broadside.Vec[T]](m *Mesh[T, V]) int {
	return int(slices.Max(m.addrs).Leaf()&^abi.Flags) + new(builder[T, V]).leafWords() // a leaf comes last
}

// guard moves the mesh's slab to memory that ends at a guard page, or starts at one.
func (w *world[T, V]) guard(tb testing.TB) {
	words := slabWords(w.mesh)
	slab := kit.Guarded[abi.Word](tb, words)
	if w.OneIn(2) {
		slab = kit.GuardedFront[abi.Word](tb, words)
	}
	copy(slab, unsafe.Slice(w.mesh.slab, words))
	w.mesh.slab = &slab[0]
}

// setUp starts a walk of any search.
func (w *world[T, V]) setUp(walker *abi.Walker[T, V], shape *abi.Capsule[T, V]) abi.Search {
	switch delta := w.point(8); {
	case w.OneIn(5):
		c := w.capsule()
		w.mesh.startOverlaps(walker, c, w.mask())
		overlapShape(shape, c)
		return abi.EachOverlap
	case w.OneIn(2):
		c := w.capsule()
		w.mesh.startCast(walker, c, &delta, w.mask(), 1)
		castShape(shape, c, &delta)
		return abi.FirstCapsule
	}
	return w.start(walker, !w.OneIn(3))
}

// start starts the walk of a query. It widens some rays, as the search of an instance does.
func (w *world[T, V]) start(walker *abi.Walker[T, V], first bool) abi.Search {
	q := w.query()
	if w.OneIn(2) {
		return w.mesh.start(walker, q, nil, first)
	}
	var in instance[T, V]
	in.roundoff.ofVertices = geom.Vec[T]{X: w.radius() / 16, Y: w.radius() / 16, Z: w.radius() / 16}
	return w.mesh.start(walker, q, &worldRay[T, V]{instance: &in}, first)
}

// outcome is all of a walker that a kernel defines.
type outcome struct {
	next, leaf  abi.Ref
	face, lanes uint32
	addr        abi.Addr
	best        uint64
	dist        [abi.Lanes]uint64
	stack       [abi.Depth]abi.Ref
}

func outcomeOf[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V]) outcome {
	o := outcome{next: w.Next, leaf: w.Leaf * abi.Ref(query.Bit(w.Lanes != 0)), face: w.Face, lanes: w.Lanes, addr: w.Addr, best: query.Bits(w.Best)}
	for lane, dist := range w.Dist {
		o.dist[lane] = query.Bits(dist) * uint64(w.Lanes>>lane&1)
	}
	copy(o.stack[:], w.Refs[:w.Top])
	return o
}

// contactsOf returns the contacts that a kernel has handed over, with zeros in the other lanes.
func contactsOf[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], c *abi.Capsule[T, V]) (contacts [abi.Lanes][8]T) {
	for i, dist := range w.Dist {
		if w.Lanes>>i&1 != 0 && dist != abi.Doubt {
			contacts[i] = [8]T{c.Depth[i], c.Facing[i], c.Point[0][i], c.Point[1][i], c.Point[2][i], c.Normal[0][i], c.Normal[1][i], c.Normal[2][i]}
		}
	}
	return contacts
}

func requireSame[E comparable](tb testing.TB, want, got E, what ...any) {
	tb.Helper()
	if want != got {
		require.Equal(tb, want, got, "%+v", what)
	}
}

// compareKernels checks each call of some walks against the fallback, with all memory at guard pages.
func compareKernels[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	w := newWorld(t, g)
	w.guard(t)
	got, shape := &kit.Guarded[abi.Walker[T, V]](t, 1)[0], &kit.Guarded[abi.Capsule[T, V]](t, 1)[0]
	for range 60 {
		*got, *shape = abi.Walker[T, V]{}, abi.Capsule[T, V]{}
		search := w.setUp(got, shape)
		for want := *got; want.Next != abi.Done; {
			wantShape := *shape
			fallback.Seek(search, &want, w.mesh.slab, &wantShape)
			dispatch.Seek(search, got, w.mesh.slab, shape)
			requireSame(t, outcomeOf(&want), outcomeOf(got), "search", search)
			requireSame(t, contactsOf(&want, &wantShape), contactsOf(got, shape), "contacts", search)
		}
	}

	walkers, slabs := kit.Guarded[abi.Walker[T, V]](t, abi.Members), slices.Repeat([]*abi.Word{w.mesh.slab}, abi.Members)
	batch := &kit.Guarded[abi.Batch](t, 1)[0]
	search, n := abi.Search(g.Intn(int(abi.EachPoint)+1)), 1+g.Intn(abi.Members)
	for member := 0; member < n; {
		if w.start(&walkers[member], search.First()) == search {
			batch.Add(uint32(member), walkers[member].Next)
			member++
		}
	}
	batch.Prefetch = uint32(g.Intn(2))
	wanted, listed := slices.Clone(walkers), *batch
	for listed.Nodes+listed.Leaves > 0 {
		fallback.SeekBatch(search, &listed, wanted, slabs)
	}
	for batch.Nodes+batch.Leaves > 0 {
		dispatch.SeekBatch(search, batch, walkers, slabs)
	}
	for i := range walkers {
		requireSame(t, outcomeOf(&wanted[i]), outcomeOf(&walkers[i]), "batch", search, i)
	}
}

func repeat[T broadside.Float, V broadside.Vec[T]](n int, body kit.Body[T, V]) kit.Body[T, V] {
	return func(t *testing.T, g *kit.Gen[T, V]) {
		for seed := range n {
			g.Seed(uint64(seed))
			body(t, g)
		}
	}
}

func TestKernelsEqualTheFallback(t *testing.T) {
	n := kit.Scale(100, 30)
	kit.OnBackends(t, func(kernels.Backend) {}) // which checks that the expected one is in use
	kit.Spaces(t, repeat[float32, [2]float32](n, compareKernels), repeat[float32, [3]float32](n, compareKernels),
		repeat[float64, [2]float64](n, compareKernels), repeat[float64, [3]float64](n, compareKernels))
}

func FuzzKernels(f *testing.F) {
	f.Add(uint64(1), []byte{})
	f.Add(uint64(2), []byte("\x01\x05\x02\x03\x00\x07"))
	f.Fuzz(func(t *testing.T, seed uint64, script []byte) {
		switch seed % 4 {
		case 0:
			fuzzIn[float32, [2]float32](t, seed, script)
		case 1:
			fuzzIn[float32, [3]float32](t, seed, script)
		case 2:
			fuzzIn[float64, [2]float64](t, seed, script)
		default:
			fuzzIn[float64, [3]float64](t, seed, script)
		}
	})
}

func fuzzIn[T broadside.Float, V broadside.Vec[T]](t *testing.T, seed uint64, script []byte) {
	g := kit.NewGen[T, V](seed)
	g.Follow(script)
	compareKernels(t, g)
}

// A mesh of one face has no tree, so it gives the answer that the face alone defines.
func treeChangesNoAnswer[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	w := newWorld(t, g)
	alone := make([]Mesh[T, V], len(w.faces))
	for i := range alone {
		alone[i] = Patch(new(Leaf), w.faces[i:i+1])
	}
	text := func(hits ...Hit[T, V]) string { return fmt.Sprint(hits) } // a wild world can give NaN
	for range 12 {
		q, c, delta, mask := w.query(), w.capsule(), w.point(8), w.mask()
		var hits, overlaps, stops []Hit[T, V]
		var hit Hit[T, V]
		for i := range alone {
			hits, overlaps = alone[i].AppendHits(hits, q, nil), alone[i].AppendOverlaps(overlaps, c, mask)
			if alone[i].Cast(c, &delta, mask, 1, &hit) {
				stops = append(stops, hit)
			}
		}
		slices.SortFunc(hits, CompareHits)
		slices.SortFunc(overlaps, CompareOverlaps)
		slices.SortFunc(stops, CompareHits)
		require.Equal(t, text(hits...), text(w.mesh.AppendHits(nil, q, nil)...))
		require.Equal(t, text(overlaps...), text(w.mesh.AppendOverlaps(nil, c, mask)...))
		require.Equal(t, len(hits) > 0, w.mesh.Any(q, nil))
		require.Equal(t, len(hits) > 0, w.mesh.First(q, nil, &hit))
		if len(hits) > 0 {
			require.Equal(t, text(hits[0]), text(hit))
		}
		require.Equal(t, len(stops) > 0, w.mesh.Cast(c, &delta, mask, 1, &hit))
		if len(stops) > 0 {
			require.Equal(t, text(stops[0]), text(hit))
		}
	}
}

func TestTheTreeChangesNoAnswer(t *testing.T) {
	n := kit.Scale(60, 8)
	kit.Spaces(t, repeat[float32, [2]float32](n, treeChangesNoAnswer), repeat[float32, [3]float32](n, treeChangesNoAnswer),
		repeat[float64, [2]float64](n, treeChangesNoAnswer), repeat[float64, [3]float64](n, treeChangesNoAnswer))
}
