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
)

// pairRig runs the kernels of package strips on grids, windows and boxes that it would never give them.
type pairRig[T broadside.Float, V broadside.Vec[T]] struct {
	*kit.Gen[T, V]
	t     *testing.T
	front bool
	boxes []broadside.Box[T, V]
}

// spoil sets some faces to raw bits.
func (r *pairRig[T, V]) spoil(times int) {
	for range times {
		b := &r.boxes[r.Intn(len(r.boxes))]
		face := [...]*V{&b.Min, &b.Max}[r.Intn(2)]
		(*face)[r.Intn(r.Dim())] = rawBits(r.Gen)
	}
}

func (r *pairRig[T, V]) chop() {
	s := abi.Chop[T, V]{From: r.Intn(len(r.boxes)), To: len(r.boxes), Made: r.Intn(9)}
	s.Limit = s.Made + (s.To-s.From)*(1+r.Intn(8))
	s.Stride = s.Limit + 2*block.Lanes
	step, along := 1, r.Intn(r.Dim())
	s.Along[along] = 1
	for turn := range r.Dim() {
		k, levels := (along+turn)%r.Dim(), 1+r.Intn(12)
		s.Origin[k], s.Scale[k] = r.Between(-9, 0), T(1+r.Intn(8))/8 // eighths make ties to round
		if r.OneIn(8) {
			s.Origin[k], s.Scale[k] = rawBits(r.Gen), max(r.Special(), 0)
		}
		s.Step[k], s.Top[k] = T(step), T(levels-1)
		if turn > 0 {
			s.Across[k], s.StripSteps[turn-1] = T(int(1)<<((turn-1)*abi.StripBits)), uint32(step)
		}
		step *= levels
	}
	pieces := guarded[uint32](r.t, r.front, abi.PieceColumns*s.Stride)
	dispatch.Chop(&s, r.boxes, pieces)

	require.Equal(r.t, slices.ContainsFunc(r.boxes[s.From:], func(b broadside.Box[T, V]) bool { return b.Err() != nil }), s.Faulty)
	complete := !s.Faulty && s.Made <= s.Limit
	r.Log.AddBool(complete)
	for column := 0; complete && column < abi.PieceColumns; column++ {
		for _, word := range pieces[column*s.Stride:][:s.Made] {
			r.Log.Add(uint64(word))
		}
	}
}

// collectAndPairUp compares the pairs with those of a plain loop over the windows.
func (r *pairRig[T, V]) collectAndPairUp() {
	n := block.Lanes * (1 + r.Intn(20))
	names, windows := guarded[uint32](r.t, r.front, n+abi.PairUpSlack), guarded[uint32](r.t, r.front, n)
	faces := guarded[T](r.t, r.front, 2*r.Dim()*len(names))
	reach := 1 + r.Intn(n)
	for i := range windows {
		names[i] = uint32(r.Intn(len(r.boxes)) + r.Intn(4)*r.Intn(2)*abi.Continues)
		windows[i] = uint32(min(r.Intn(reach), n-1-i))
	}
	dispatch.Collect(&abi.Collect{Names: names, To: n, Stride: len(names)}, r.boxes, faces)
	for i, name := range names[:n] {
		b := &r.boxes[name&abi.PositionMask]
		for k := range r.Dim() {
			if query.Bits(b.Min[k]) != query.Bits(faces[k*len(names)+i]) || query.Bits(b.Max[k]) != query.Bits(faces[(r.Dim()+k)*len(names)+i]) {
				r.t.Fatalf("piece %d has other faces than its box on axis %d", i, k)
			}
		}
	}

	missing := map[broadside.Pair]int{}
	for i, window := range windows {
		for _, other := range names[i+1:][:window] {
			a, b := int32(names[i]&abi.PositionMask), int32(other&abi.PositionMask)
			if names[i]&other < abi.Continues && r.boxes[a].Overlaps(r.boxes[b]) {
				missing[broadside.Pair{A: min(a, b), B: max(a, b)}]++
			}
		}
	}
	s := &abi.PairUp[T, V]{Windows: windows, Stride: len(names), To: n}
	for s.Row < s.To {
		dispatch.PairUp(s, names, faces)
		r.Log.AddPairs(s.Out[:s.N])
		for _, pair := range s.Out[:s.N] {
			if missing[pair]--; missing[pair] == 0 {
				delete(missing, pair)
			}
		}
	}
	require.Empty(r.t, missing)
}

func pairKernelsOnce[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	r := pairRig[T, V]{Gen: g, t: t, front: g.OneIn(2)}
	r.boxes = guarded[broadside.Box[T, V]](t, r.front, 1+g.Intn(40))
	g.Style, g.Span = kit.Style(g.Intn(int(kit.Styles))), 1+g.Intn(8)
	for i := range r.boxes {
		r.boxes[i] = g.Box()
	}
	r.spoil(g.Intn(2))
	r.chop()
	r.spoil(g.Intn(8))
	r.collectAndPairUp()
}

func pairKernelsAgree[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for range kit.Scale(150, 30) {
		pairKernelsOnce(t, g)
	}
}

func TestPairKernelsAgree(t *testing.T) {
	kit.Everywhere(t, pairKernelsAgree, pairKernelsAgree, pairKernelsAgree, pairKernelsAgree)
}

func FuzzPairKernels(f *testing.F) {
	f.Add([]byte("a seed that steers the first few choices"))
	f.Fuzz(func(t *testing.T, script []byte) {
		kit.Scripted[float32, [2]float32](t, script, pairKernelsOnce)
		kit.Scripted[float32, [3]float32](t, script, pairKernelsOnce)
		kit.Scripted[float64, [2]float64](t, script, pairKernelsOnce)
		kit.Scripted[float64, [3]float64](t, script, pairKernelsOnce)
	})
}
