package trees_test

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

type savable interface {
	encoding.BinaryMarshaler
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

func zeroLike(s savable) savable { return reflect.New(reflect.TypeOf(s).Elem()).Interface().(savable) }

// reopen gives dst what src saves. It must save the same in turn, and keep no reference to the bytes.
func reopen(t *testing.T, dst, src savable) {
	data := must(src.MarshalBinary())
	given := bytes.Clone(data)
	require.NoError(t, dst.UnmarshalBinary(given))
	clear(given)
	requireSaves(t, data, dst)
}

func reopened(t *testing.T, src savable) savable {
	dst := zeroLike(src)
	reopen(t, dst, src)
	return dst
}

func requireSaves(t *testing.T, want []byte, s savable) {
	t.Helper()
	require.True(t, bytes.Equal(want, must(s.MarshalBinary())), "it saves other bytes")
}

// These follow docs/saving.md, and share nothing with the library.
const (
	atFormat, atArrangement, atContents = 20, 22, 24
	atType, atDims, atWidth, headerSize = 32, 33, 34, 35
)

var little = binary.LittleEndian

// sealed makes the length and the checksum of a file right.
func sealed(data []byte) []byte {
	little.PutUint64(data[12:], uint64(len(data)))
	little.PutUint32(data[8:], crc32.ChecksumIEEE(data[atFormat:]))
	return data
}

func contentsEnd(data []byte) int { return headerSize + int(little.Uint64(data[atContents:])) }

// unarranged returns a file as a release with other internals sees it.
func unarranged(data []byte) []byte {
	data = bytes.Clone(data)
	little.PutUint16(data[atArrangement:], math.MaxUint16)
	return sealed(data)
}

func TestSavedIndexesReplay(t *testing.T) {
	kit.Everywhere(t, indexesReplay, indexesReplay, indexesReplay, indexesReplay)
}

func indexesReplay[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	eachOf(t, g, subjectsBut[T, V]("Locked"), 0, func(t *testing.T, sub subject[T, V]) {
		s := newSession(t, g, sub, arena(g))
		// The target has had another world and other contents.
		target := newSession(t, g, sub, g.Cube(-40, 50))
		target.insert(50)
		for round := range kit.Scale(4, 2) {
			s.sparse = round == 2
			data := must(s.index.(savable).MarshalBinary())
			g.Log.Add(uint64(crc32.ChecksumIEEE(data)))

			require.NoError(t, target.index.(savable).UnmarshalBinary(unarranged(data)))
			s.fork(target.index).run(2)

			reopen(t, target.index.(savable), s.index.(savable))
			twin := s.fork(target.index)
			for _, each := range []*session[T, V]{s, twin} {
				for range 8 {
					each.edit()
				}
				each.run(1)
			}
			require.Equal(t, g.Log, twin.g.Log, "round %d", round)
			requireSaves(t, must(s.index.(savable).MarshalBinary()), twin.index.(savable))
		}
	})
}

func TestSavedBroadphaseReplays(t *testing.T) {
	kit.Everywhere(t, phaseReplays, phaseReplays, phaseReplays, phaseReplays)
}

func phaseReplays[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, margin := range []float64{0, 0.25} {
		h := newHistory(t, g, trees.BVHOptions{Margin: margin})
		h.crowd = 80
		target := must(trees.NewBroadphase[T, V](trees.BVHOptions{Margin: 1, Workers: 3}))
		for round := range kit.Scale(8, 3) {
			h.sparse = round%4 == 2
			for range round % 4 {
				h.call() // these wait for the next step
			}
			data := must(h.phase.MarshalBinary())
			g.Log.Add(uint64(crc32.ChecksumIEEE(data)))

			require.NoError(t, target.UnmarshalBinary(unarranged(data)))
			built := h.fork(target)
			built.checkBodies()
			built.checkStep()

			reopen(t, target, h.phase)
			twin := h.fork(target)
			h.run(3)
			twin.run(3)
			require.Equal(t, g.Log, twin.g.Log, "round %d", round)
			requireSaves(t, must(h.phase.MarshalBinary()), target)
		}
	}
}

// crowd is enough moving boxes for chunks to split, merge and be renewed.
type crowd struct {
	g     kit.Gen[float32, [2]float32]
	ids   []int32
	boxes []broadside.Box2[float32]
}

var crowdWorld = broadside.Box2[float32]{}.Expand(150)

func newCrowd(n int) *crowd {
	c := &crowd{g: *kit.NewGen[float32, [2]float32](7)}
	for id := range int32(n) {
		c.ids = append(c.ids, id)
		c.boxes = append(c.boxes, c.box())
	}
	return c
}

func (c *crowd) box() broadside.Box2[float32] {
	return broadside.BoxAt2(c.g.Vec(100), [2]float32{c.g.Between(0, 1), c.g.Between(0, 1)})
}

func (c *crowd) items() (items []broadside.Item2[float32]) {
	for i, id := range c.ids {
		items = append(items, broadside.Item2[float32]{ID: id, Box: c.boxes[i], Category: 1})
	}
	return items
}

// advance moves the first n boxes a little, and returns some others that have jumped to one corner.
func (c *crowd) advance(n int) (jumped []int32) {
	for i := range n {
		c.boxes[i] = kit.Shifted(c.boxes[i], c.g.Vec(1))
	}
	for range 150 {
		i := c.g.Intn(len(c.ids))
		c.boxes[i] = broadside.BoxAt2(c.g.Vec(20), [2]float32{0.1, 0.1})
		jumped = append(jumped, int32(i))
	}
	return jumped
}

// crowdedIndexes all have buckets of several chunks.
func crowdedIndexes() []trees.Index2[float32] {
	return []trees.Index2[float32]{
		new(trees.BVH2[float32]),
		must(trees.NewBVH2[float32](trees.BVHOptions{Margin: 0.4, Capacity: 1 << 16})),
		must(trees.NewRTree2[float32](trees.RTreeOptions{})),
		must(trees.NewQuadtree(crowdWorld, trees.LooseOptions{MaxDepth: 1})),
		must(trees.NewGrid(crowdWorld, trees.GridOptions{CellSize: 600})),
	}
}

// One index is saved and opened in every frame, and its twin never.
func TestSavingKeepsUpkeepOnCourse(t *testing.T) {
	for i, kept := range crowdedIndexes() {
		c := newCrowd(7000)
		require.NoError(t, kept.Load(c.items()))
		saved := reopened(t, kept.(savable)).(trees.Index2[float32])
		for frame := range kit.Scale(40, 8) {
			moved := len(c.ids) >> (frame % 4)
			jumped := c.advance(moved)
			for _, index := range []trees.Index2[float32]{kept, saved} {
				require.NoError(t, index.UpdateAll(c.ids[:moved], c.boxes[:moved]))
				for _, id := range jumped {
					must(index.Update(id, c.boxes[id]))
				}
				if frame == 30 {
					index.Optimize()
				}
			}
			requireSaves(t, must(kept.(savable).MarshalBinary()), saved.(savable))
			reopen(t, saved.(savable), saved.(savable))
		}
		require.NoError(t, saved.Validate())
		require.True(t, slices.Equal(slices.Collect(kept.Nodes()), slices.Collect(saved.Nodes())), "index %d", i)
	}
}

// Bodies go to rest and wake, and only the original has workers.
func TestSavingKeepsLayersOnCourse(t *testing.T) {
	c := newCrowd(5000)
	kept := must(trees.NewBroadphase2[float32](trees.BVHOptions{Workers: 2}))
	for _, id := range c.ids {
		require.NoError(t, kept.Add(id, trees.Body2[float32]{Box: c.boxes[id], Category: 1, Group: id % 3, Static: id%7 == 0}))
	}
	saved := reopened(t, kept).(*trees.Broadphase2[float32])
	for frame := range kit.Scale(70, 45) {
		moved := []int{3000, 3000, 3000, 3000, 300, 4500, 4500}[frame/10]
		c.advance(moved)
		require.NoError(t, kept.MoveAll(c.ids[:moved], c.boxes[:moved]))
		require.NoError(t, saved.MoveAll(c.ids[:moved], c.boxes[:moved]))
		if frame%3 == 0 {
			reopen(t, saved, saved)
		}
		wantBegan, wantEnded, err := kept.StepContacts()
		require.NoError(t, err)
		began, ended, err := saved.StepContacts()
		require.NoError(t, err)
		kit.Equal(t, wantBegan, began, "began in frame %d", frame)
		kit.Equal(t, wantEnded, ended, "ended in frame %d", frame)
		if frame%3 == 1 {
			reopen(t, saved, saved)
		}
	}
	requireSaves(t, must(kept.MarshalBinary()), saved)
	require.True(t, slices.Equal(slices.Collect(kept.Nodes()), slices.Collect(saved.Nodes())))
}

func TestSavingKeepsOptions(t *testing.T) {
	o := trees.LooseOptions{MaxDepth: 5, MaxItems: 3, Looseness: 1.25, Strict: true, Capacity: 40}
	loose := must(trees.NewQuadtree(crowdWorld, o))
	require.NoError(t, loose.Expand([2]float32{1, 1}))
	data := must(loose.MarshalBinary())
	for _, data := range [][]byte{data, unarranged(data)} {
		var opened trees.Loose2[float32]
		require.NoError(t, opened.UnmarshalBinary(data))
		assert.Equal(t, loose.Options(), opened.Options())
		assert.Equal(t, loose.World(), opened.World())
		require.ErrorIs(t, opened.Insert(1, crowdWorld.Expand(1e4), 1), broadside.ErrOutside)
	}

	grid := must(trees.NewGrid(crowdWorld, trees.GridOptions{}))
	items := newCrowd(20).items()
	require.NoError(t, grid.InsertAll(items[:15]))
	require.NoError(t, grid.InsertStatic(items[15:]...))
	data = must(grid.Clone().MarshalBinary())
	for _, data := range [][]byte{data, unarranged(data)} {
		var opened trees.Grid2[float32]
		require.NoError(t, opened.UnmarshalBinary(data))
		for _, item := range items {
			assert.Equal(t, item.ID >= 15, opened.IsStatic(item.ID))
		}
	}

	for _, zero := range []savable{new(trees.Grid2[float32]), new(trees.Loose2[float32])} {
		_, err := zero.MarshalBinary()
		assert.ErrorIs(t, err, broadside.ErrInvalid)
	}
}

func TestBadBytesSayWhyAndChangeNothing(t *testing.T) {
	for _, s := range samples[float32, [2]float32](t) {
		data := must(s.MarshalBinary())
		refused := func(why string, bad []byte) {
			t.Helper()
			err := s.UnmarshalBinary(bad)
			require.ErrorIs(t, err, broadside.ErrInvalid)
			require.ErrorContains(t, err, why)
		}
		with := func(at int, b byte) []byte {
			changed := bytes.Clone(data)
			changed[at] = b
			return changed
		}
		for n := range data {
			refused("cut short", data[:n])
			why := "damaged"
			if n < 8 {
				why = "not a saved index"
			}
			refused(why, with(n, data[n]^1<<(n%8)))
		}
		refused("past the end", slices.Concat(data, data))
		refused("newer", sealed(with(atFormat, 2)))
		refused("another kind", sealed(with(atType, data[atType]%5+1)))
		refused("3D float32, and not 2D float32", sealed(with(atDims, 3)))
		refused("2D float64, and not 2D float32", sealed(with(atWidth, 8)))
		refused("malformed", sealed(append(bytes.Clone(data), 1)))
		refused("malformed", sealed(with(atContents+7, 1)))
		requireSaves(t, data, s)
	}
}

func TestAppendBinary(t *testing.T) {
	for _, s := range samples[float64, [3]float64](t) {
		data := must(s.MarshalBinary())
		dirty := bytes.Repeat([]byte{0xff}, 4*len(data))
		for _, dst := range [][]byte{dirty[:3:3], dirty[:3]} {
			require.Equal(t, append([]byte{0xff, 0xff, 0xff}, data...), must(s.AppendBinary(dst)))
		}
		kit.NoAllocs(t, "AppendBinary", func() { data = must(s.AppendBinary(data[:0])) })
		kit.NoAllocs(t, "AppendBinary with just the room", func() { must(s.AppendBinary(dirty[: 3 : 3+len(data)])) })
		for room := 3; room < 3+len(data); room += 29 {
			require.Equal(t, data, must(s.AppendBinary(dirty[:3:room]))[3:])
		}
	}
}

func TestUnmarshalInsideACallbackPanics(t *testing.T) {
	for _, s := range samples[float32, [2]float32](t) {
		if _, concurrent := s.(*trees.RTree2[float32]); concurrent {
			continue
		}
		for range s.(trees.Searcher2[float32]).Hits(broadside.InBox(crowdWorld)) {
			data := must(s.MarshalBinary())
			require.Contains(t, panicText(func() { _ = s.UnmarshalBinary(data) }), "callback")
			break
		}
	}
}

// Every version has a multiple of ten items.
func TestRTreeIsSavedAndOpenedWhileInUse(t *testing.T) {
	items := newCrowd(500).items()
	tree := must(trees.NewRTree2[float32](trees.RTreeOptions{}))
	everything := broadside.InBox(crowdWorld)
	var all sync.WaitGroup
	for _, use := range []func(i int){
		func(i int) { assert.NoError(t, tree.InsertAll(items[10*i:][:10])) },
		func(int) { assert.Zero(t, len(tree.AppendIDs(nil, everything))%10) },
		func(int) {
			err := tree.UnmarshalBinary(must(tree.MarshalBinary()))
			assert.Zero(t, tree.Count(everything)%10)
			assert.NoError(t, errors.Join(err, tree.Validate()))
		},
	} {
		all.Add(1)
		go func() {
			defer all.Done()
			for i := range len(items) / 10 {
				use(i)
			}
		}()
	}
	all.Wait()

	require.NoError(t, tree.Load(items))
	snapshot := tree.Snapshot()
	reopen(t, tree, new(trees.RTree2[float32]))
	require.Equal(t, []int{len(items), 0}, []int{snapshot.Count(everything), tree.Count(everything)})
}

func TestMapIsSavedWithItsKeys(t *testing.T) {
	type level struct {
		Tree *trees.BVH2[float32]
		Keys trees.MapKeys[string]
	}
	tree := new(trees.BVH2[float32])
	m := must(trees.NewMap[string, float32, [2]float32](tree))
	for _, key := range []string{"a", "b", "", "d", "e"} {
		must(m.Set(key, crowdWorld, 1))
	}
	m.Delete("d")
	m.Delete("a")
	var file bytes.Buffer
	require.NoError(t, gob.NewEncoder(&file).Encode(level{tree, m.Keys()}))
	var got level
	require.NoError(t, gob.NewDecoder(&file).Decode(&got))

	for name, keys := range map[string]trees.MapKeys[string]{
		"too few":          {},
		"repeated key":     {ByID: []string{"", "b", "b", "", "e"}, Free: []int32{3, 0}},
		"repeated free id": {ByID: got.Keys.ByID, Free: []int32{3, 3}},
		"negative free id": {ByID: got.Keys.ByID, Free: []int32{3, -1}},
		"high free id":     {ByID: got.Keys.ByID, Free: []int32{3, 5}},
		"no item":          {ByID: []string{"a", "b", "c", "d", "e"}, Free: []int32{3, 1}},
	} {
		_, err := trees.OpenMap[string, float32, [2]float32](got.Tree, keys)
		require.ErrorIs(t, err, broadside.ErrInvalid, name)
	}
	_, err := trees.OpenMap[string, float32, [2]float32](nil, got.Keys)
	require.ErrorIs(t, err, broadside.ErrInvalid)

	opened := must(trees.OpenMap[string, float32, [2]float32](got.Tree, got.Keys))
	for _, key := range []string{"x", "", "y", "z"} {
		assert.Equal(t, must(m.Set(key, crowdWorld, 1)), must(opened.Set(key, crowdWorld, 1)), key)
	}
	assert.Equal(t, m.AppendKeys(nil, broadside.InBox(crowdWorld)), opened.AppendKeys(nil, broadside.InBox(crowdWorld)))
}
