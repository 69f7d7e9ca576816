package dispatch_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/kernels"
)

// These tests call the tree kernels directly, on boxes of raw bits that no index would store, with
// every buffer as small as its contract allows and against a guard page. SIMD must do what scalar does.

// rig is a slab and a batch of queries of one shape.
type rig[T broadside.Float, V broadside.Vec[T]] struct {
	t           *testing.T
	blocks      []block.Block[T, V]
	qs          []query.Params[T, V]
	root        block.Ref
	limit, want int
	front       bool
	log         []uint64
}

func guarded[E any](t *testing.T, front bool, n int) []E {
	if front {
		return kit.GuardedFront[E](t, n)
	}
	return kit.Guarded[E](t, n)
}

func rawBits[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V]) T {
	var raw uint64
	for range 8 {
		raw = raw<<8 | uint64(g.Intn(256))
	}
	return query.FromBits[T](raw)
}

func newRig[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) *rig[T, V] {
	r := &rig[T, V]{t: t, limit: 2 + g.Intn(40), want: 1 + g.Intn(20), front: g.OneIn(2)}
	r.blocks = guarded[block.Block[T, V]](t, r.front, 2+g.Intn(24))
	for i := range r.blocks {
		r.blocks[i].Clear()
	}
	// Block 0 is the root. Each other block takes a lane of an earlier inner one, if that is free.
	inner, items := []int{0}, []broadside.Item[T, V](nil)
	fill := func(b *block.Block[T, V], lane int, id int32, box broadside.Box[T, V]) {
		item := broadside.Item[T, V]{ID: id, Box: box, Category: g.Category()}
		b.SetItem(lane, &item)
		items = append(items, item)
		if g.OneIn(4) {
			b.Row(g.Intn(2 * g.Dim()))[lane] = []T{rawBits(g), g.Special(), kit.NaN[T]()}[g.Intn(3)]
		}
	}
	for i := 1; i < len(r.blocks); i++ {
		ref, parent, lane := block.Ref(i*block.Lanes), &r.blocks[inner[g.Intn(len(inner))]], g.Intn(block.Lanes)
		if g.OneIn(4) && i < len(r.blocks)-1 {
			inner = append(inner, i)
		} else {
			ref |= block.Leaf
			for l := range block.Lanes {
				if !g.OneIn(4) {
					fill(&r.blocks[i], l, int32(ref.Addr(l)), g.Box())
				}
			}
		}
		fill(parent, lane, int32(ref), g.Box().Expand(T(g.Intn(12))))
	}
	first := g.AnyShape(items)
	r.qs = guarded[query.Params[T, V]](t, r.front, 1+g.Intn(5))
	for i := range r.qs {
		q := kit.Query(g.Filter(g.Shape(first.Type), items))
		r.qs[i] = *unwrap.Query(&q)
		if planes := r.qs[i].PlaneSlice(); len(planes) > 0 {
			safe := guarded[query.Plane[T, V]](t, r.front, len(planes))
			r.qs[i].Planes = &safe[:copy(safe, planes)][0]
		}
	}
	return r
}

func (r *rig[T, V]) note(values ...uint64) { r.log = append(r.log, values...) }

// drain feeds a kernel one entry at a time whenever its queue fills.
func (r *rig[T, V]) drain(q *abi.Queue, pending [][2]uint32, slack int, call func()) {
	paired := len(q.Entries) > abi.Partner
	for len(pending) > 0 {
		q.Entries[0], q.Head, q.End, q.Tail, q.Limit = pending[0][0], 0, 1, 1, r.limit
		if paired {
			q.Entries[abi.Partner] = pending[0][1]
		}
		for q.Head < q.Tail && q.Tail < q.Limit {
			call()
			require.Less(r.t, q.Tail, q.Limit+slack, "a call's work is bounded by its limit")
		}
		var left [][2]uint32
		for _, span := range [][2]int{{q.End, q.Tail}, {q.Head, q.End}} {
			for i := span[0]; i < span[1]; i++ {
				left = append(left, [2]uint32{q.Entries[i]})
				if paired {
					left[len(left)-1][1] = q.Entries[abi.Partner+i]
				}
			}
		}
		pending = append(left, pending[1:]...)
	}
}

func (r *rig[T, V]) walk(mode abi.Mode, batch bool) {
	words, partners, seeds := 1, 0, [][2]uint32{{uint32(r.root)}}
	if batch {
		words, partners = 2, abi.Partner
		for member := 1; member < len(r.qs); member++ {
			seeds = append(seeds, [2]uint32{uint32(r.root), uint32(member)})
		}
	}
	if mode&abi.Grouped != 0 {
		words = 1
	}
	if mode&abi.Distances != 0 {
		words = len(abi.Words(make([]abi.Neighbor[T], 1)))
	}
	w := abi.Walk{Mode: mode, Want: r.want, Counts: guarded[int](r.t, r.front, len(seeds))}
	w.Entries = guarded[uint32](r.t, r.front, partners+r.limit+block.Lanes)
	w.Out = guarded[uint32](r.t, r.front, words*(r.want+block.Lanes))
	start := len(r.log)
	r.drain(&w.Queue, seeds, block.Lanes, func() {
		w.N = 0
		if batch {
			dispatch.Batch(&w, r.blocks, r.qs[0].Shape, r.qs)
		} else {
			dispatch.Walk(&w, r.blocks, &r.qs[0])
		}
		if mode&abi.Distances != 0 {
			for _, n := range abi.Outputs[abi.Neighbor[T]](w.Out)[:w.N] {
				r.note(uint64(n.ID), query.Bits(n.Dist))
			}
			return
		}
		for _, word := range w.Out[:words*w.N] {
			r.note(uint64(word))
		}
	})
	if mode&abi.Count != 0 {
		slices.Sort(r.log[start:]) // whole subtrees come in no fixed order
	}
	for _, n := range w.Counts {
		r.note(uint64(n))
	}
}

func (r *rig[T, V]) cross(apart uint64) {
	c := &guarded[abi.Cross](r.t, r.front, 1)[0]
	c.Apart, c.Entries = apart, guarded[uint32](r.t, r.front, abi.Partner+r.limit+abi.CrossSlack+block.Lanes)
	r.drain(&c.Queue, [][2]uint32{{uint32(r.root), uint32(r.root)}}, abi.CrossSlack, func() {
		dispatch.Cross(c, r.blocks, r.blocks)
		for _, p := range c.Out[:c.N] {
			r.note(uint64(p.A), uint64(p.B))
		}
	})
}

func (r *rig[T, V]) nearest() {
	s := abi.Nearest{K: r.want, Ties: math.MaxInt, Next: r.root, Best: guarded[abi.Candidate](r.t, r.front, r.want+2)}
	s.Best[s.K].Dist = query.Bits(query.Inf[T]())
	for !s.Done {
		if s.Depth == len(s.Stack) {
			s.Stack = append(guarded[abi.StackEntry](r.t, r.front, s.Depth+1)[:0], s.Stack...)[:s.Depth+1]
		}
		s.Steps = 1 + r.limit%3
		dispatch.Nearest(&s, r.blocks, &r.qs[0])
	}
	for _, c := range s.Best[:s.Found+1] {
		r.note(c.Dist, c.Tag)
	}
}

func (r *rig[T, V]) ordered() {
	s := abi.Ordered{Heap: []abi.Candidate{{}, {Dist: 1, Tag: uint64(r.root)}}, Size: 1, Bound: query.Bits(T(r.limit * r.want))}
	s.LeastIDs = guarded[uint32](r.t, r.front, len(r.blocks))
	for i := range s.LeastIDs {
		s.LeastIDs[i] = uint32(i * 37 % 101)
	}
	for s.Size > 0 {
		if n := s.Size + block.Lanes; n > len(s.Heap) {
			s.Heap = append(guarded[abi.Candidate](r.t, r.front, n)[:0], s.Heap...)[:n]
		}
		s.Steps = 1 + r.limit%3
		dispatch.Ordered(&s, r.blocks, &r.qs[0])
		if s.Found.IsItem() {
			r.note(s.Found.Dist, s.Found.Tag)
		}
	}
}

// upkeep runs Refit and Place on a copy with what they rely on: no NaN in a box, and no empty block.
func (r *rig[T, V]) upkeep(box broadside.Box[T, V]) {
	blocks, sizes := guarded[block.Block[T, V]](r.t, r.front, len(r.blocks)), guarded[int32](r.t, r.front, len(r.blocks))
	var links []abi.Link
	var lane broadside.Item[T, V]
	var mend func(ref block.Ref) bool
	mend = func(ref block.Ref) (used bool) {
		b := &blocks[ref.Index()]
		b.Clear()
		for l := range block.Lanes {
			(&block.Tree[T, V]{Blocks: r.blocks}).Item(ref.Addr(l), &lane)
			if it := lane; it.Category != 0 && it.Box.Err() == nil && (ref.IsLeaf() || mend(block.Ref(it.ID))) {
				b.SetItem(l, &it)
				if !ref.IsLeaf() {
					links = append(links, abi.Link{Child: block.Ref(it.ID), Addr: ref.Addr(l)})
				}
				used = true
			}
		}
		return used
	}
	if !mend(r.root) {
		return
	}
	dispatch.Refit(&abi.Refit{Links: append(guarded[abi.Link](r.t, r.front, len(links))[:0], links...)}, blocks, blocks)
	extra := &append(guarded[broadside.Box[T, V]](r.t, r.front, 1)[:0], box)[0]
	for _, link := range links {
		place := abi.Place{Addr: link.Addr, Category: 1 << (link.Addr % 32)}
		if link.Addr%4 != 0 {
			place.Sizes = sizes
		}
		dispatch.Place(&place, blocks, extra)
		r.note(uint64(place.Addr), uint64(place.Leaf))
	}
	for i := range blocks {
		r.note(uint64(sizes[i]))
		r.noteBlock(&blocks[i])
	}
}

// split divides a block of the given boxes and the last of them.
func (r *rig[T, V]) split(boxes [block.Lanes + 1]broadside.Box[T, V]) {
	blocks := guarded[block.Block[T, V]](r.t, r.front, 2)
	s := &guarded[abi.Split[T, V]](r.t, r.front, 1)[0]
	s.From, s.To = block.Ref(r.want%2*block.Lanes), block.Ref((r.want+1)%2*block.Lanes)
	for lane := range block.Lanes {
		blocks[s.From.Index()].SetItem(lane, &broadside.Item[T, V]{ID: int32(lane + 1), Box: boxes[lane], Category: 1 << lane})
	}
	extra := &append(guarded[broadside.Box[T, V]](r.t, r.front, 1)[:0], boxes[block.Lanes])[0]
	dispatch.Split(s, blocks, extra)
	moved := bits.OnesCount8(s.Lanes) + 1
	require.GreaterOrEqual(r.t, min(moved, len(boxes)-moved), abi.MinSide)
	require.Equal(r.t, uint32(s.Lanes), blocks[s.To.Index()].Categories())
	require.Equal(r.t, uint32(^s.Lanes), blocks[s.From.Index()].Categories())
	r.note(uint64(s.Lanes))
	r.noteBlock(&blocks[0])
	r.noteBlock(&blocks[1])
	for k := range len(extra.Min) {
		r.note(query.Bits(s.Kept.Min[k]), query.Bits(s.Kept.Max[k]), query.Bits(s.Moved.Min[k]), query.Bits(s.Moved.Max[k]))
	}
}

func (r *rig[T, V]) noteBlock(b *block.Block[T, V]) {
	var v V
	for lane := range block.Lanes {
		r.note(uint64(b.Refs[lane]), uint64(b.Cats[lane]))
		for row := range 2 * len(v) {
			if x := b.Row(row)[lane]; !math.IsNaN(float64(x)) { // an empty lane may have any NaN
				r.note(query.Bits(x))
			}
		}
	}
}

// agree returns how many values were compared.
func agree[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) (compared int) {
	r := newRig(t, g)
	var boxes [block.Lanes + 1]broadside.Box[T, V]
	for i := range boxes {
		boxes[i] = g.Box()
		if g.OneIn(4) {
			boxes[i] = boxes[g.Intn(i+1)]
		}
	}
	mode := []abi.Mode{0, abi.Addrs, abi.Count}[g.Intn(3)] | abi.Whole*abi.Mode(g.Intn(2))
	measured := abi.Distances | mode&abi.Addrs
	for name, run := range map[string]func(){
		"Walk with distances":  func() { r.walk(measured, false) },
		"Batch with distances": func() { r.walk(measured|abi.Grouped, true) },
		"Batch in groups":      func() { r.walk(abi.Grouped|mode&abi.Whole, true) },
		"Walk":                 func() { r.walk(mode, false) }, "Batch": func() { r.walk(mode, true) },
		"Cross": func() { r.cross(0) }, "Cross apart": func() { r.cross(abi.Apart) },
		"Prune": r.pruner(g), "Escape": r.escaper(g),
		"Nearest": r.nearest, "Ordered": r.ordered, "Refit and Place": func() { r.upkeep(boxes[0]) },
		"Pool": r.pool, "Cast": r.cast, "CastBatch": r.castBatch,
		"Split": func() { r.split(boxes) },
	} {
		var scalar []uint64
		kit.OnBackends(t, func(b kernels.Backend) {
			r.log = nil
			run()
			if b == kernels.Scalar {
				scalar = r.log
			}
			kit.Equal(t, scalar, r.log, "%s on %v, mode %d", name, b, mode)
		})
		compared += len(scalar)
	}
	return compared
}

func agreeOften[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	compared, rounds := 0, kit.Scale(150, 40)
	for range rounds {
		t.Run("", func(t *testing.T) { compared += agree(t, g) }) // a subtest unmaps its pages
	}
	require.Greater(t, compared, 100*rounds, "the rigs find too little to prove anything")
}

func TestTreeKernelsAgree(t *testing.T) {
	kit.Spaces(t, agreeOften, agreeOften, agreeOften, agreeOften)
}

func follow[T broadside.Float, V broadside.Vec[T]](t *testing.T, script []byte) {
	g := kit.NewGen[T, V](uint64(len(script)))
	g.Follow(script)
	agree(t, g)
}

func FuzzTreeKernels(f *testing.F) {
	spaces := []func(*testing.T, []byte){
		follow[float32, [2]float32], follow[float32, [3]float32], follow[float64, [2]float64], follow[float64, [3]float64],
	}
	for space := range spaces {
		f.Add(uint8(space), []byte("a script chooses the first numbers, and its length seeds the rest"))
	}
	f.Fuzz(func(t *testing.T, space uint8, script []byte) { spaces[int(space)%len(spaces)](t, script) })
}
