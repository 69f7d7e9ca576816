package dispatch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
)

// cellRig is a cell of a build, with many ties and some padding, whose columns touch a guard page.
type cellRig[T broadside.Float, V broadside.Vec[T]] struct {
	t              *testing.T
	g              *kit.Gen[T, V]
	points, output []T
	count          int // with padding, and also the stride
	n              int
	log            []uint64
}

// cellLimit bounds the coordinates of a cellRig, on both sides of zero.
const cellLimit = 8

func newCellRig[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) *cellRig[T, V] {
	r := &cellRig[T, V]{t: t, g: g, count: block.Lanes * (1 + g.Intn(12))}
	r.n = r.count - g.Intn(block.Lanes)
	front := g.OneIn(2)
	r.points = guarded[T](t, front, (g.Dim()+1)*r.count)
	r.output = guarded[T](t, front, len(r.points))
	coarse := g.OneIn(2)
	for i := range r.points {
		r.points[i] = g.Between(-cellLimit, cellLimit)
		if coarse {
			r.points[i] = T(g.Intn(3)) * T(2*g.Intn(2)-1) // zeros of both signs among them
		}
	}
	// The first point is never padding.
	for padding := r.count - r.n; padding > 0; {
		if i := 1 + g.Intn(r.count-1); query.Finite(r.points[i]) {
			for axis := range g.Dim() {
				r.points[axis*r.count+i] = kit.NaN[T]()
			}
			padding--
		}
	}
	return r
}

func (r *cellRig[T, V]) noteFloats(values ...T) {
	for _, x := range values {
		r.log = append(r.log, query.Bits(x))
	}
}

func (r *cellRig[T, V]) noteCounts(counts ...int) {
	for _, n := range counts {
		r.log = append(r.log, uint64(n))
	}
}

func (r *cellRig[T, V]) anyPlane() abi.Plane[T] {
	column := r.g.Intn(r.g.Dim()) * r.count
	return abi.Plane[T]{Column: column, At: r.points[column]}
}

// firstPoints returns how many of the first count points are not padding.
func (r *cellRig[T, V]) firstPoints(count int) (n int) {
	for _, x := range r.points[:count] {
		n += query.Bit(query.Finite(x))
	}
	return n
}

// inPieces calls a kernel for all rows, a few at a time.
func (r *cellRig[T, V]) inPieces(count *int, call func(from []T)) {
	for done := 0; done < r.count; done += *count {
		*count = min(block.Lanes*(1+r.g.Intn(10)), r.count-done)
		call(r.points[done:])
	}
}

func (r *cellRig[T, V]) measure() {
	step := 1 + r.g.Intn(3)
	s := abi.Measure[T, V]{Stride: r.count, Step: step * block.Lanes, Rows: (r.count/block.Lanes-1)/step + 1}
	box := r.g.Cube(kit.Inf[T](), -kit.Inf[T]())
	dispatch.Measure(&s, r.points[:r.g.Dim()*r.count], &box)
	for axis := range r.g.Dim() {
		r.noteFloats(box.Min[axis], box.Max[axis])
	}
}

func (r *cellRig[T, V]) sift() {
	from := r.anyPlane()
	s := abi.Sift[T, V]{Compared: from.Column, Copied: r.g.Intn(r.g.Dim()+1) * r.count, Lo: from.At}
	s.Hi = []T{query.Next(s.Lo), s.Lo + 2, kit.Inf[T]()}[r.g.Intn(3)]
	kept := r.output[len(r.output)-r.count:]
	r.inPieces(&s.Count, func(from []T) { dispatch.Sift(&s, from, kept) })
	r.noteCounts(s.Below, s.Kept)
	r.noteFloats(kept[:s.Kept]...)
}

func (r *cellRig[T, V]) rank() {
	s := abi.Rank[T, V]{Count: min(r.count, abi.MaxRanked)}
	values := r.output[len(r.output)-s.Count:]
	copy(values, r.points)
	sorted := slices.Sorted(slices.Values(values))[s.Count-r.firstPoints(s.Count):] // NaN sorts first
	for position, want := range sorted {
		var found T
		s.Position = position
		dispatch.Rank(&s, values, &found)
		require.Equal(r.t, query.Bits(want+0), query.Bits(found))
		require.Equal(r.t, slices.Index(sorted, want), s.Below)
	}
}

func (r *cellRig[T, V]) divide() {
	s := abi.Divide[T, V]{Stride: r.count, Back: r.count, Cut: r.anyPlane(), Tiebreak: r.anyPlane()}
	s.Ties = r.g.Intn(3)
	s.Quota = r.g.Intn(6)
	r.inPieces(&s.Count, func(from []T) { dispatch.Divide(&s, from, r.output) })
	require.Equal(r.t, s.Front, s.Back)
	r.noteCounts(s.Front, s.Quota)
	r.noteFloats(r.output...)
}

func (r *cellRig[T, V]) encodeAndBisect(codes *abi.Codes, spans *abi.Spans) {
	b := abi.Bisect[T, V]{Size: abi.LastRun << r.g.Intn(3), Cells: 1 + r.g.Intn(block.Lanes)}
	var points [block.Lanes]int
	for lane := range b.Cells {
		s := abi.Encode[T, V]{Stride: r.count, Lane: lane, Origin: r.g.Cube(-cellLimit, 0).Min}
		s.Count = min(r.count, max(block.Lanes, b.Size-block.Lanes*r.g.Intn(3)*r.g.Intn(3)))
		s.Scale = r.g.Between(0, abi.MaxLevel/(2*cellLimit))
		dispatch.Encode(&s, r.points, codes)
		for i := range b.Size {
			if i >= s.Count {
				codes[i][lane] = abi.NoCode
			}
			r.noteCounts(int(codes[i][lane]))
		}
		points[lane] = r.firstPoints(s.Count)
	}
	dispatch.Bisect(&b, codes, spans)
	for lane, n := range points {
		for i := range n {
			r.noteCounts(int(uint8(codes[i][lane])), int(spans[i/abi.LastRun][lane]))
		}
	}
}

func buildKernelsAgree[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	codes, spans := &kit.Guarded[abi.Codes](t, 1)[0], &kit.Guarded[abi.Spans](t, 1)[0]
	for round := range uint64(kit.Scale(300, 60)) {
		r := newCellRig(t, g)
		var want []uint64
		kit.OnBackends(t, func(backend kernels.Backend) {
			g.Seed(round)
			r.log = nil
			r.measure()
			r.sift()
			r.rank()
			r.divide()
			r.encodeAndBisect(codes, spans)
			if want == nil {
				want = r.log
			}
			require.Equal(t, want, r.log, "round %d on %v", round, backend)
		})
	}
}

func TestBuildKernelsAgree(t *testing.T) {
	kit.Spaces(t, buildKernelsAgree, buildKernelsAgree, buildKernelsAgree, buildKernelsAgree)
}
