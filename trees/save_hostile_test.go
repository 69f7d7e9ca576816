package trees_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// samples returns a few small indexes of every kind, which have seen some use.
func samples[T broadside.Float, V broadside.Vec[T]](tb testing.TB) (all []savable) {
	g := kit.NewGen[T, V](1)
	g.Style = kit.Smooth
	p := must(trees.NewBroadphase[T, V](trees.BVHOptions{}))
	var indexes []trees.Index[T, V]
	for _, s := range subjectsBut[T, V]("Locked") {
		indexes = append(indexes, must(s.create(arena(g))))
	}
	for i := range int32(100) {
		id, box := i%40, g.Box().Expand(T(i%2))
		for _, index := range indexes {
			index.Remove(id)
			require.NoError(tb, index.Insert(id, box, 1))
			_, _ = index.Update(id/2, box) // it may have gone
			index.Remove(i / 20)
		}
		p.Remove(id)
		require.NoError(tb, p.Add(id, trees.Body[T, V]{Box: box, Category: 1, Group: id % 3, Static: id%4 == 0}))
		if i == 95 {
			mustStep(p)
			p.Remove(30)
		}
	}
	for _, index := range indexes {
		all = append(all, index.(savable))
	}
	return append(all, p)
}

// FuzzUnmarshal makes the checksum right, so that the fuzzer reaches what lies behind it.
func FuzzUnmarshal(f *testing.F) {
	for _, s := range slices.Concat(samples[float32, [2]float32](f), samples[float64, [3]float64](f)) {
		data := must(s.MarshalBinary())
		f.Add(data)
		f.Add(unarranged(data[:contentsEnd(data)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) >= headerSize {
			openHostile(t, sealed(bytes.Clone(data)))
		}
	})
}

// openHostile opens a file as what it claims to be, and reports whether that worked.
func openHostile(t *testing.T, data []byte) bool {
	switch [2]byte{data[atDims], data[atWidth]} {
	case [2]byte{3, 4}:
		return openHostileIn[float32, [3]float32](t, data)
	case [2]byte{2, 8}:
		return openHostileIn[float64, [2]float64](t, data)
	case [2]byte{3, 8}:
		return openHostileIn[float64, [3]float64](t, data)
	}
	return openHostileIn[float32, [2]float32](t, data)
}

// mostAllocated is the bound in docs/saving.md.
func mostAllocated(data []byte) int64 { return 64*int64(len(data)) + 256<<10 }

func openHostileIn[T broadside.Float, V broadside.Vec[T]](t *testing.T, data []byte) bool {
	s := []savable{new(trees.Broadphase[T, V]), new(trees.BVH[T, V]), new(trees.Loose[T, V]), new(trees.Grid[T, V]), new(trees.RTree[T, V])}[data[atType]%5]
	var err error
	allocated := kit.AllocatedBytes(func() { err = s.UnmarshalBinary(data) })
	require.LessOrEqual(t, allocated, mostAllocated(data), "for %d bytes", len(data))
	if err != nil {
		require.ErrorIs(t, err, broadside.ErrInvalid)
		require.Zero(t, s.(trees.Searcher[T, V]).Len())
		return false
	}
	reopened(t, s)
	g := kit.NewGen[T, V](uint64(len(data)))
	if p, ok := s.(*trees.Broadphase[T, V]); ok {
		strainPhase(t, g, p.Clone())
	} else {
		strain(t, g, clone(s.(trees.Index[T, V])))
	}
	return true
}

func sortedItems[T broadside.Float, V broadside.Vec[T]](items iter.Seq[broadside.Item[T, V]]) []broadside.Item[T, V] {
	return slices.SortedFunc(items, func(a, b broadside.Item[T, V]) int { return cmp.Compare(a.ID, b.ID) })
}

// strain puts an index through every kind of edit. Its items swap boxes, since its world may refuse others.
func strain[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], index trees.Index[T, V]) {
	m := model[T, V]{checker: checker[T, V]{t, g, index, sortedItems(index.Items())}}
	check := func() {
		require.NoError(t, index.Validate())
		kit.Equal(t, m.items, sortedItems(index.Items()), "Items")
		for typ := range oracle.Types {
			m.query(g.Shape(typ))
		}
	}
	check()
	if len(m.items) == 0 {
		return
	}
	for range min(len(m.items), 500) {
		item := m.pick()
		item.Box = m.pick().Box
		must(index.Update(item.ID, item.Box))
		m.put(item)
		item.ID = m.freeID()
		require.NoError(t, index.Insert(item.ID, item.Box, item.Category))
		m.put(item)
	}
	check()
	for range 2 {
		require.NoError(t, index.UpdateAll(m.motion(func(b broadside.Box[T, V]) broadside.Box[T, V] {
			if g.OneIn(20) {
				return m.pick().Box
			}
			return b
		})))
	}
	for _, item := range m.items[len(m.items)/8:] {
		require.True(t, index.Remove(item.ID))
	}
	m.items = m.items[:len(m.items)/8]
	index.Shrink()
	check()
}

// strainPhase requires the true contacts after each step, whatever the file said they were.
func strainPhase[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], p *trees.Broadphase[T, V]) {
	for round := range 4 {
		require.NoError(t, p.Validate())
		h := history[T, V]{filters: map[int32]trees.Body[T, V]{}}
		h.g = g
		for id, b := range p.Bodies() {
			h.filters[id] = b
			h.put(broadside.Item[T, V]{ID: id, Box: b.Box, Category: b.Category})
		}
		require.NoError(t, p.LimitContacts(math.MaxInt))
		mustStep(p)
		want := slices.DeleteFunc(oracle.Pairs(h.items), h.filteredOut)
		kit.Equal(t, want, contactPairs(p), "the contacts in round %d", round)
		if len(h.items) > 0 {
			require.NoError(t, p.MoveAll(h.motion(func(broadside.Box[T, V]) broadside.Box[T, V] { return g.Box() })))
			require.True(t, p.Remove(h.pick().ID))
		}
		require.NoError(t, p.Add(h.freeID(), trees.Body[T, V]{Box: g.Box(), Category: 1}))
	}
}

// tamper changes a few bytes from some offset on, and makes the checksum right.
func tamper(g *kit.Gen[float32, [2]float32], data []byte, from int) []byte {
	data = bytes.Clone(data)
	for range 1 + g.Intn(2) {
		at := from + g.Intn(len(data)-from)
		switch g.Intn(4) {
		case 0:
			data[at] ^= 1 << g.Intn(8)
		case 1:
			data[at] += uint8(g.Intn(5) - 2)
		case 2:
			copy(data[at:], little.AppendUint32(nil, math.Float32bits(g.Special())))
		default:
			copy(data[at:], bytes.Repeat([]byte{0xff}, 1+g.Intn(4)))
		}
	}
	return sealed(data)
}

func TestTamperedFiles(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	outcomes := map[bool]int{}
	for _, s := range slices.Concat(samples[float32, [2]float32](t), samples[float32, [3]float32](t)) {
		data := must(s.MarshalBinary())
		for range kit.Scale(12, 2) {
			outcomes[openHostile(t, tamper(g, data, headerSize))]++
			outcomes[openHostile(t, tamper(g, data, contentsEnd(data)))]++
			outcomes[openHostile(t, tamper(g, unarranged(data[:contentsEnd(data)]), headerSize))]++
		}
	}
	// Partitions come last, and need more items than a fuzzer gets through.
	for _, index := range crowdedIndexes() {
		require.NoError(t, index.Load(newCrowd(4500).items()))
		data := must(index.(savable).MarshalBinary())
		for range kit.Scale(8, 1) {
			outcomes[openHostile(t, tamper(g, data, len(data)-130))]++
		}
	}
	require.Greater(t, 8*min(outcomes[true], outcomes[false]), outcomes[true]+outcomes[false], "some must open, and some not")
}

func TestSmallFilesTakeLittleMemory(t *testing.T) {
	roomy := must(trees.NewRTree2[float32](trees.RTreeOptions{Margin: 1, Capacity: 1 << 18}))
	emptied := must(trees.NewRTree2[float32](trees.RTreeOptions{Margin: 1}))
	deep := must(trees.NewQuadtree(crowdWorld, trees.LooseOptions{MaxDepth: 64, MaxItems: 1}))
	items := newCrowd(20_000).items()
	require.NoError(t, emptied.Load(items))
	require.NoError(t, emptied.Transact(func(tx trees.Index2[float32]) error {
		for _, item := range items[10:] {
			tx.Remove(item.ID)
		}
		return nil
	}))
	for i, item := range items[:2000] {
		point := items[i/2].Box.Min
		require.NoError(t, deep.Insert(item.ID, broadside.Box2[float32]{Min: point, Max: point}, 1))
	}
	for _, s := range []savable{roomy, emptied, deep, must(trees.NewGrid(crowdWorld, trees.GridOptions{CellSize: 0.15}))} {
		data := must(s.MarshalBinary())
		for _, data := range [][]byte{data, unarranged(data[:contentsEnd(data)])} {
			opened := zeroLike(s)
			require.Less(t, kit.AllocatedBytes(func() { require.NoError(t, opened.UnmarshalBinary(data)) }), mostAllocated(data))
			require.Less(t, kit.AllocatedBytes(func() { clone(opened.(trees.Index2[float32])) }), mostAllocated(data))
			require.NoError(t, opened.(trees.Index2[float32]).Validate())
		}
	}
}

// The file has body 1 on body 0 and body 3 on body 2, but says that 1 touches 0 and 2.
func TestFirstStepMendsFalseContacts(t *testing.T) {
	var p trees.Broadphase2[float32]
	for id := range int32(4) {
		require.NoError(t, p.Add(id, trees.Body2[float32]{Box: broadside.BoxAt2([2]float32{float32(id / 2 * 9), 0}, [2]float32{1, 1}), Category: 1}))
	}
	mustStep(&p)
	data := must(p.MarshalBinary())
	last := data[contentsEnd(data)-4-12:] // before the count of filters
	little.PutUint32(last, 1)
	little.PutUint32(last[4:], 2)
	require.NoError(t, p.UnmarshalBinary(sealed(data)))

	require.NoError(t, p.LimitContacts(1))
	_, _, err := p.StepContacts()
	require.ErrorIs(t, err, broadside.ErrLimit)

	require.NoError(t, p.LimitContacts(2))
	began, ended := mustStep(p.Clone())
	require.Equal(t, []broadside.Pair{{A: 2, B: 3}}, pairsOf(began))
	require.Equal(t, []broadside.Pair{{A: 1, B: 2}}, pairsOf(ended))
}

// No edit makes a tree this deep. Each block has a leaf of one item, and the next block.
func TestChainOfBlocks(t *testing.T) {
	const depth, leaf, inner = 1500, 1, 2
	var tree trees.BVH2[float32]
	require.NoError(t, tree.Load(newCrowd(depth+1).items()))
	data := must(tree.MarshalBinary())
	data = binary.AppendVarint(data[:contentsEnd(data)], 2*depth+2)
	next := binary.AppendVarint(nil, 1)[0]
	data = append(data, 0, 0, 0x80) // no room, and the last zone
	data = append(data, bytes.Repeat([]byte{inner, next, 0b11, leaf, next, 1}, depth)...)
	data = append(data, leaf, next, 1)
	data = append(data, make([]byte, 30*depth)...) // all else is 0, padding included
	require.True(t, openHostile(t, sealed(data)))

	require.NoError(t, tree.UnmarshalBinary(data))
	require.Greater(t, tree.Stats().Depth, depth)
	checker[float32, [2]float32]{t, kit.NewGen[float32, [2]float32](1), &tree, sortedItems(tree.Items())}.everyVerb()
}
