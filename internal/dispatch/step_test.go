package dispatch_test

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
)

var spread = abi.NewSpread()

// pruner draws marks and rules, and returns a run of Prune with them.
func (r *rig[T, V]) pruner(g *kit.Gen[T, V]) func() {
	marks, rules := guarded[abi.Marks](r.t, r.front, len(r.blocks)), guarded[abi.Rules](r.t, r.front, len(r.blocks))
	for i := range marks {
		marks[i] = abi.Marks{Moved: uint8(g.Intn(256)), Static: uint8(g.Intn(256)), Ruled: uint8(g.Intn(8))}
		marks[i].Static &= uint8(g.Intn(256))
		for lane := range block.Lanes {
			rules[i].Ignore[lane] = g.Category() * uint32(g.Intn(4)/3)
			rules[i].Group[lane] = uint32(g.Intn(4) - 1)
			rules[i].Absent[lane] = ^uint32(1 + g.Intn(7))
			rules[i].Excludes[lane] = uint32(g.Intn(4))
		}
	}
	always := math.MaxUint64 * uint64(g.Intn(2))
	return func() {
		s := &guarded[abi.Prune](r.t, r.front, 1)[0]
		s.Rules = rules
		s.Spread = spread
		s.Always = always
		s.Entries = guarded[uint32](r.t, r.front, abi.Partner+r.limit+abi.CrossSlack+block.Lanes)
		r.drain(&s.Queue, [][2]uint32{{uint32(r.root), uint32(r.root)}}, abi.CrossSlack, func() {
			dispatch.Prune(s, r.blocks, marks)
			for _, p := range s.Out[:s.N] {
				r.note(uint64(p.A), uint64(p.B))
			}
		})
	}
}

// escaper draws boxes around stored ones, some of them faulty, and returns a run of Escape on them.
func (r *rig[T, V]) escaper(g *kit.Gen[T, V]) func() {
	n := 1 + g.Intn([]int{20, 3 * abi.MaxEscapes}[g.Intn(4)/3])
	first := make([]broadside.Box[T, V], 1+g.Intn(n))
	for i := range first {
		first[i] = g.Box()
	}
	ids, boxes := guarded[int32](r.t, r.front, n), guarded[broadside.Box[T, V]](r.t, r.front, n+abi.EscapeSlack)
	deltas := guarded[V](r.t, r.front, n+abi.EscapeSlack)
	calm := []int{1, 12}[g.Intn(2)] // one in so many breaks a run of ids, or is disturbed
	for i := range ids {
		ids[i] = int32(g.Intn(len(first)+2) - 1)
		if i > 0 && !g.OneIn(calm) {
			ids[i] = ids[i-1] + 1
		}
		boxes[i] = first[uint32(ids[i])%uint32(len(first))]
		deltas[i] = g.Vec(0.1)
		if !g.OneIn(calm) {
			continue
		}
		axis := g.Intn(g.Dim())
		face := []*T{&boxes[i].Min[axis], &boxes[i].Max[axis], &deltas[i][axis]}[g.Intn(3)]
		*face = []T{*face, *face, *face + g.Between(-2, 2), g.Special(), kit.NaN[T](), rawBits(g)}[g.Intn(6)]
	}
	deltas = deltas[:n*g.Intn(2)]
	padding := T(g.Intn(3)) / 4
	return func() {
		stored := guarded[broadside.Box[T, V]](r.t, r.front, len(first)+abi.EscapeSlack)
		s := abi.Escape[T, V]{Numbers: ids, Deltas: deltas, End: n, Stored: copy(stored, first), Padding: padding, Stretch: 4}
		for s.At < s.End {
			dispatch.Escape(&s, boxes, stored)
			for _, at := range s.Out[:s.N] {
				r.note(uint64(at))
			}
			r.note(uint64(s.At))
		}
		for _, b := range stored {
			r.note(query.Bits(b.Min[0]))
		}
	}
}
