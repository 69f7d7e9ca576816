package trees_test

import (
	"maps"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

type (
	index2 = trees.Index2[float32]
	box2   = broadside.Box2[float32]
)

// sharedIndexes runs body with each index that goroutines may edit at once, and its way to make
// several edits as one.
func sharedIndexes(t *testing.T, body func(t *testing.T, index index2, atomically func(func(index2)))) {
	g := kit.NewGen[float32, [2]float32](1)
	kit.Backends(t, func(t *testing.T) {
		eachSubject(t, g, 0, func(t *testing.T, s subject[float32, [2]float32]) {
			index := must(s.create(g.Cube(-10, 1010)))
			switch x := index.(type) {
			case *trees.RTree2[float32]:
				body(t, x, func(f func(index2)) {
					assert.NoError(t, x.Transact(func(tx index2) error { f(tx); return nil }))
				})
			case *trees.Locked2[float32]:
				body(t, x, x.Write)
			default:
				l := trees.NewLocked(index)
				body(t, l, l.Write)
			}
		})
	})
}

// Writers keep all items in one row, at a height that changes. A torn version would have two heights.
func TestReadersSeeWholeVersions(t *testing.T) {
	const n = 100
	row := func(y int) []box2 {
		boxes := make([]box2, n)
		for i := range boxes {
			boxes[i] = broadside.BoxAt2([2]float32{float32(i), float32(y % 1000)}, [2]float32{1, 1})
		}
		return boxes
	}
	all := broadside.Near2([2]float32{})
	sharedIndexes(t, func(t *testing.T, index index2, atomically func(func(index2))) {
		require.NoError(t, index.Load(numbered(row(0))))
		var turn atomic.Int32
		write := func() {
			y := int(turn.Add(1))
			switch boxes := row(y * 37); y % 4 {
			case 0:
				assert.NoError(t, index.UpdateAll(firstIDs(n), boxes))
			case 1:
				assert.NoError(t, index.Load(numbered(boxes)))
			case 2:
				index.Rebuild()
			default:
				atomically(func(tx index2) {
					for i, b := range boxes {
						assert.True(t, tx.Remove(int32(i)))
						assert.NoError(t, tx.Insert(int32(i), b, 1))
					}
				})
			}
		}
		read := func() {
			for _, hits := range [][]broadside.Hit2[float32]{slices.Collect(index.Hits(all)), slices.Collect(index.Ordered(all))} {
				assert.Len(t, hits, n)
				assert.Len(t, slices.CompactFunc(hits, func(p, q broadside.Hit2[float32]) bool { return p.Box.Min[1] == q.Box.Min[1] }), 1)
			}
			bounds, _ := index.Bounds()
			_, found := index.Get(n / 2)
			assert.True(t, found)
			assert.Equal(t, float32(1), bounds.Max[1]-bounds.Min[1])
			assert.Equal(t, []int{n, n, n, n, n - 1, 3*n - 2, 2 * n}, []int{
				index.Len(), index.Count(all), index.Stats().Items, len(slices.Collect(index.Items())), len(index.AppendPairs(nil)),
				len(index.AppendPairsWith(nil, index)), len(must(index.AppendBatch(nil, []broadside.Query2[float32]{all, all}))),
			})
			assert.NoError(t, index.Validate())
		}
		kit.Meanwhile(3, func(i int) { [...]func(){write, read, read}[i]() }, func() {
			for range kit.Scale(60, 15) {
				write()
				runtime.Gosched()
			}
		})
	})
}

func TestWritersTakeTurns(t *testing.T) {
	sharedIndexes(t, func(t *testing.T, index index2, _ func(func(index2))) {
		var next atomic.Int32
		write := func(int) {
			id := next.Add(1)
			b := broadside.BoxAt2([2]float32{float32(id % 1000), 0}, [2]float32{1, 1})
			assert.NoError(t, index.Insert(-id&0xffffff, b, 1))
			assert.NoError(t, index.Insert(id, b, 1))
			assert.NoError(t, index.SetCategory(id, 2))
			assert.False(t, must(index.Update(id, b)))
			assert.True(t, index.Remove(-id&0xffffff))
		}
		kit.Meanwhile(3, write, func() {
			for range kit.Scale(100, 30) {
				write(0)
				runtime.Gosched()
			}
		})
		require.NoError(t, index.Validate())
		require.Equal(t, int(next.Load()), index.Len())
		require.Equal(t, index.Len(), index.Count(broadside.Near2([2]float32{}).Only(2)))
	})
}

func lockedPair(t *testing.T) (a, b *trees.Locked2[float32]) {
	items := numbered(make([]box2, 10))
	a, b = trees.NewLocked[float32, [2]float32](new(trees.BVH2[float32])), trees.NewLocked[float32, [2]float32](new(trees.BVH2[float32]))
	require.NoError(t, a.Load(items))
	require.NoError(t, b.Load(items))
	return a, b
}

func TestLockedReadersShare(t *testing.T) {
	l, _ := lockedPair(t)
	all, n := broadside.Near2([2]float32{}), 0
	l.Read(func(s trees.Searcher2[float32]) {
		await(func() { n = l.Count(all) })
		require.Equal(t, s.Len(), n)
	})
	for range l.Hits(all) {
		await(func() { l.Read(func(s trees.Searcher2[float32]) { n += s.Len() }) })
	}
	require.Equal(t, 110, n)
}

func TestLockedPanicReleases(t *testing.T) {
	l, _ := lockedPair(t)
	for id, f := range []func(){
		func() { l.Read(func(trees.Searcher2[float32]) { panic("in Read") }) },
		func() { l.Write(func(index2) { panic("in Write") }) },
		func() { l.Items()(func(broadside.Item2[float32]) bool { panic("in Items") }) },
		func() { l.Nodes()(func(trees.Node2[float32]) bool { panic("in Nodes") }) },
	} {
		require.Contains(t, panicText(f), "in ")
		require.True(t, l.Remove(int32(id)))
	}
}

func TestLockedCopiesAnyType(t *testing.T) {
	l, _ := lockedPair(t)
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		s.insert(40)
		l.CopyFrom(trees.NewLocked(s.index))
		want, twin := s.state(), s.fork(l)
		s.index.Clear()
		require.Equal(s.t, want, twin.state())
	})
}

// Two read locks taken in opposite orders, or one taken twice, deadlock once a writer waits between them.
func TestLockedPairsCannotDeadlock(t *testing.T) {
	a, b := lockedPair(t)
	pair := func(p, q *trees.Locked2[float32]) { assert.Len(t, p.AppendPairsWith(nil, q), 100) }
	bare := new(trees.BVH2[float32])
	require.NoError(t, bare.Load(numbered(make([]box2, 10))))
	jobs := []func(){
		a.Rebuild, b.Rebuild,
		func() { a.CopyFrom(b) },
		func() { b.CopyFrom(a) },
		func() { pair(b, a) },
		func() { pair(a, a) },
		func() { assert.Len(t, bare.AppendPairsWith(nil, b), 100) },
	}
	kit.Meanwhile(len(jobs), func(i int) { jobs[i]() }, func() {
		for range kit.Scale(5000, 300) {
			pair(a, b)
			runtime.Gosched()
		}
	})
}

// Each nested call has a writer waiting, as a rule, and the readers' loops overlap without a break.
func TestLockedCallbacksMayQueryBesideWriters(t *testing.T) {
	l, _ := lockedPair(t)
	all := broadside.Near2(vec2{})
	verbs := slices.Collect(maps.Values(indexVerbs(index2(l), all)))
	verbs = append(verbs, func(visit func(int32)) { l.Read(func(trees.Searcher2[float32]) { visit(0) }) })
	var turn atomic.Int32
	read := func(int) {
		verbs[int(turn.Add(1))%len(verbs)](func(int32) {
			before, _ := l.Get(0)
			runtime.Gosched()
			assert.Equal(t, 10, l.Count(all))
			assert.Len(t, slices.Collect(l.Hits(all)), 10)
			assert.Len(t, l.AppendPairsWith(nil, l), 100)
			after, _ := l.Get(0)
			assert.Equal(t, before, after)
		})
	}
	kit.Meanwhile(3, read, func() {
		for i := range uint32(kit.Scale(60, 20)) {
			require.NoError(t, l.SetCategory(0, i+1))
			runtime.Gosched()
		}
	})
}

func TestLockedNeverWaitsForItself(t *testing.T) {
	l, other := lockedPair(t)
	all := broadside.Near2(vec2{})
	for verb, visit := range indexVerbs(index2(l), all) {
		require.Contains(t, panicText(func() { visit(func(id int32) { l.Remove(id) }) }), "collect the ids first", verb)
		visit(func(int32) { other.Rebuild() })
	}
	l.Write(func(index index2) {
		require.True(t, index.Remove(0))
		require.True(t, l.Remove(1))
		require.Len(t, slices.Collect(l.Hits(all)), 8)
		l.Write(func(index2) { require.Equal(t, 8, l.Clone().Len()) })
	})
	await(func() { l.Remove(2) })
	require.Equal(t, 7, l.Len())
}
