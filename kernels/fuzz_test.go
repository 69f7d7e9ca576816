package kernels_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/kernels"
)

func FuzzBox(f *testing.F)    { fuzz(f, oracle.Box) }
func FuzzSphere(f *testing.F) { fuzz(f, oracle.Sphere) }
func FuzzSlab(f *testing.F)   { fuzz(f, oracle.Ray, oracle.Sweep) }
func FuzzPlanes(f *testing.F) { fuzz(f, oracle.Frustum) }

// fuzz reads a query and any number of boxes as raw bits. The seed picks alignments, categories and filters.
func fuzz(f *testing.F, types ...oracle.Type) {
	spaces := []interface {
		sample(n int) []byte
		compare(t *testing.T, typ oracle.Type, seed uint64, query, boxes []byte)
	}{
		raw[float32, [2]float32]{kit.NewGen[float32, [2]float32](1)},
		raw[float32, [3]float32]{kit.NewGen[float32, [3]float32](1)},
		raw[float64, [2]float64]{kit.NewGen[float64, [2]float64](1)},
		raw[float64, [3]float64]{kit.NewGen[float64, [3]float64](1)},
	}
	for i := range 24 {
		space := spaces[i%len(spaces)]
		f.Add(uint8(i), uint64(i), space.sample(12), space.sample(11*i))
	}
	f.Fuzz(func(t *testing.T, variant uint8, seed uint64, query, boxes []byte) {
		v := int(variant)
		spaces[v%len(spaces)].compare(t, types[v/len(spaces)%len(types)], seed, query, boxes)
	})
}

// raw turns numbers of one space into bytes and back.
type raw[T broadside.Float, V broadside.Vec[T]] struct{ g *kit.Gen[T, V] }

// sample returns the bits of n numbers, with special ones and NaN among them.
func (r raw[T, V]) sample(n int) (data []byte) {
	for range n {
		x := [...]T{r.g.Special(), r.g.Between(-3, 3), T(r.g.Intn(5) - 2), T(r.g.Intn(3))}[r.g.Intn(4)]
		if r.g.OneIn(16) {
			x = kit.NaN[T]()
		}
		if kit.Is32[T]() {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
		} else {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(x)))
		}
	}
	return data
}

// number takes one from the front of data, which goes on in zeros.
func (raw[T, V]) number(data *[]byte) T {
	var word [8]byte
	if kit.Is32[T]() {
		*data = (*data)[copy(word[:4], *data):]
		return T(math.Float32frombits(binary.LittleEndian.Uint32(word[:])))
	}
	*data = (*data)[copy(word[:], *data):]
	return T(math.Float64frombits(binary.LittleEndian.Uint64(word[:])))
}

// shape mends what would make the query invalid, since an invalid one reaches no kernel.
func (r raw[T, V]) shape(typ oracle.Type, data []byte) *oracle.Shape[T, V] {
	next := func(endless bool) T {
		x := r.number(&data)
		if math.IsNaN(float64(x)) || !endless && math.IsInf(float64(x), 0) {
			return 1
		}
		return x
	}
	vec := func(endless bool) (v V) {
		for a := range len(v) {
			v[a] = next(endless)
		}
		return v
	}
	box := func(endless bool) broadside.Box[T, V] {
		p, q := vec(endless), vec(endless)
		for a := range len(p) {
			p[a], q[a] = min(p[a], q[a]), max(p[a], q[a])
		}
		return broadside.Box[T, V]{Min: p, Max: q}
	}
	length := func(endless bool) T { return T(math.Abs(float64(next(endless)))) }

	s := &oracle.Shape[T, V]{Type: typ}
	switch typ {
	case oracle.Box:
		s.Box = box(true)
	case oracle.Sphere:
		s.Sphere = broadside.Sphere[T, V]{Center: vec(false), Radius: length(true)}
	case oracle.Ray:
		p, q := length(false), length(true)
		s.Ray = broadside.Ray[T, V]{Origin: vec(false), Dir: vec(false), TMin: min(p, q), TMax: max(p, q)}
	case oracle.Sweep:
		s.Sweep = broadside.Sweep[T, V]{Box: box(false), Delta: vec(false)}
	default:
		for len(data) > 0 && len(s.Planes) < 32 {
			s.Planes = append(s.Planes, broadside.Plane[T, V]{Normal: vec(false), Offset: next(false)})
		}
	}
	return s
}

func (r raw[T, V]) compare(t *testing.T, typ oracle.Type, seed uint64, query, data []byte) {
	g := kit.NewGen[T, V](seed)
	var items []broadside.Item[T, V]
	for len(data) > 0 {
		item := broadside.Item[T, V]{ID: int32(len(items)), Category: g.Category()}
		for a := range g.Dim() {
			lo, hi := r.number(&data), r.number(&data)
			if lo > hi && !g.OneIn(8) { // or few boxes would be valid
				lo, hi = hi, lo
			}
			item.Box.Min[a], item.Box.Max[a] = lo, hi
		}
		items = append(items, item)
	}
	requireAgreement(t, g, items, g.Filter(r.shape(typ, query), items))
}

// requireAgreement holds valid boxes to the oracle. Whether others match is unspecified, but all
// four scans on all back ends must say what the scalar one says, and never NaN.
func requireAgreement[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], items []broadside.Item[T, V], s *oracle.Shape[T, V]) {
	boxes, q := misaligned(t, g, items, !g.OneIn(3)), kit.Query(s)
	var scalar []T
	kit.OnBackends(t, func(b kernels.Backend) {
		if b == kernels.Scalar {
			scalar = kernels.AppendDistances(nil, boxes, q)
		}
	})
	require.False(t, slices.ContainsFunc(scalar, func(d T) bool { return math.IsNaN(float64(d)) || d < 0 && d != -1 }), "%v gives %v", s, scalar)
	var hits []broadside.Hit[T, V]
	for i, item := range items {
		if oracle.Storable(item.Box) {
			hits = append(hits, s.Hits(items[i:i+1])...)
		} else if scalar[i] != -1 {
			hits = append(hits, s.Hit(item, scalar[i]))
		}
	}
	want := expected(len(items), hits)
	kit.OnBackends(t, func(kernels.Backend) { requireAnswer(t, want, scan(t, g, boxes, q), s) })

	// In a copy that is long enough to have a sketch, they must fare the same.
	filler := broadside.Item[T, V]{Box: g.Box(), Category: 1}
	for range columns.LeastSketched {
		filler.ID = int32(boxes.Len())
		if len(items) > 0 {
			if b := items[g.Intn(len(items))].Box; oracle.Storable(b) {
				filler.Box = b
			}
		}
		require.NoError(t, boxes.Append(filler.Box, filler.Category))
		hits = append(hits, s.Hits([]broadside.Item[T, V]{filler})...)
	}
	want = expected(boxes.Len(), hits)
	kit.OnBackends(t, func(kernels.Backend) { requireAnswer(t, want, scan(t, g, boxes, q), s) })
}

func TestUncheckedBoxes(t *testing.T) { kit.Spaces(t, unchecked, unchecked, unchecked, unchecked) }

func unchecked[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 2
	for range kit.Scale(500, 50) {
		items := g.Items(g.Intn(70))
		for i := range items {
			b := &items[i].Box
			for range g.Intn(3) {
				end := [...]*V{&b.Min, &b.Max}[g.Intn(2)]
				(*end)[g.Intn(g.Dim())] = [...]T{kit.NaN[T](), -kit.NaN[T](), g.Special(), g.Between(-9, 9)}[g.Intn(4)]
			}
		}
		requireAgreement(t, g, items, g.AnyShape(items))
	}
}
