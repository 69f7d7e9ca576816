package forest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

type (
	vec     = [2]float32
	box     = broadside.Box[float32, vec]
	item    = broadside.Item[float32, vec]
	builder = Builder[float32, vec]
)

// model is a forest, and a map of what it should hold. It uses zones 0 and 1, with no policy at all.
type model struct {
	*testing.T
	f      *Forest[float32, vec]
	want   map[int32]item
	random *rand.Rand
	next   int32
}

func newModel(t *testing.T) *model {
	m := &model{T: t, f: New[float32, vec](1), want: map[int32]item{}, random: rand.New(rand.NewPCG(1, 2))}
	return m
}

func (m *model) box() box {
	return broadside.BoxAt2(vec{100 * m.random.Float32(), 100 * m.random.Float32()}, vec{1, 2})
}

func (m *model) newItems(n int) (items []item) {
	for range n {
		m.next += 1 + 1000*m.random.Int32N(2)
		items = append(items, item{ID: m.next, Box: m.box(), Category: 1 << m.random.IntN(3)})
		m.want[m.next] = items[len(items)-1]
	}
	return items
}

func (m *model) someIDs(n int) []int32 {
	ids := slices.Sorted(maps.Keys(m.want))
	m.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids[:min(n, len(ids))]
}

func (m *model) moved(id int32) *box {
	it := m.want[id]
	it.Box = m.box()
	m.want[id] = it
	return &it.Box
}

// arrange puts a rebuild's items in chunks of 64, below a trunk block in zone 1.
func arrange(b *builder) {
	order := b.Order(nil, 0).Order
	trunk := b.Trunk(Top.Addr(1), Trunk)
	few := min(len(order), 7*64)
	if few > 0 {
		for lane, root := range b.Chunks(1, order[:few], 64) {
			b.Hook(trunk.Addr(lane), root)
		}
	}
	b.Chunk(trunk.Addr(7), order[few:])
}

func (m *model) load(items []item) {
	longest, _ := Gauge(items)
	m.f.Load(items, Greatest[float32]{items[len(items)-1].ID, longest}, Room{}, arrange)
}

func (m *model) edit() {
	f := m.f
	switch m.random.IntN(8) {
	case 0, 1:
		for _, it := range m.newItems(40) {
			f.Insert(Top.Addr(0), Entry[float32, vec]{it.ID, it.Category, &it.Box})
		}
	case 2:
		for _, id := range m.someIDs(m.random.IntN(150)) {
			f.Remove(f.Find(id))
			delete(m.want, id)
		}
	case 3:
		for _, id := range m.someIDs(20) {
			f.Move(f.Find(id), m.moved(id))
		}
	case 4:
		m.moveAll(m.someIDs([]int{5, len(m.want)}[m.random.IntN(2)]))
	case 5:
		f.Rebuild([]block.Addr{Top.Addr(0), Top.Addr(1)}, m.newItems(m.random.IntN(60)), func(b *builder) {
			if len(b.Items) > 0 {
				delete(m.want, b.Items[0].ID)
				b.Evict(0)
			}
			arrange(b)
		})
	case 6:
		f.Shrink()
		require.Equal(m, f.BlockCount(), cap(f.Blocks))
	default:
		for _, id := range m.someIDs(5) {
			it := m.want[id]
			it.Category = 8
			m.want[id] = it
			f.SetCategory(f.Find(id), it.Category)
		}
	}
}

func (m *model) moveAll(ids []int32) {
	var boxes []box
	leaves := map[block.Ref]bool{}
	for _, id := range ids {
		boxes = append(boxes, *m.moved(id))
		leaves[m.f.Find(id).Leaf()] = true
	}
	addrs, found := m.f.Locate(ids, boxes)
	require.True(m, found)
	require.Len(m, m.f.MoveAll(addrs, boxes).Leaves, len(leaves), "only the leaves of what moved are refitted")
}

func (m *model) check() {
	require.NoError(m, m.f.Validate())
	require.Len(m, m.want, m.f.Len)
	for id, want := range m.want {
		var got item
		m.f.Item(m.f.Find(id), &got)
		if got != want {
			require.Equal(m, want, got)
		}
	}
}

func TestEveryEditLeavesTheForestTrue(t *testing.T) {
	m := newModel(t)
	m.load(m.newItems(600))
	for range 300 {
		m.edit()
		m.check()
	}
}

func TestTransactionsAndVersions(t *testing.T) {
	m := newModel(t)
	m.load(m.newItems(600))
	version := m.f.Publish()
	for round := range 60 {
		before, blocks := maps.Clone(m.want), slices.Clone(version.Blocks)
		commit := round%2 == 0
		require.Equal(t, commit, m.f.Transact(func() bool {
			for range 3 {
				m.edit()
			}
			return commit
		}))
		if !commit {
			m.want = before
		}
		m.check()
		next := m.f.Publish()
		require.NoError(t, m.f.ValidateCopy(next))
		for i := range blocks {
			require.Equal(t, blocks[i].Refs, version.Blocks[i].Refs, "a published block changed")
		}
		version = next
	}
}

func TestAPanicRollsBack(t *testing.T) {
	m := newModel(t)
	m.load(m.newItems(100))
	require.Panics(t, func() {
		m.f.Transact(func() bool {
			m.f.Clear()
			panic("stop")
		})
	})
	m.check()
}

func TestRepeatedChangesNothing(t *testing.T) {
	m := newModel(t)
	m.load(m.newItems(100))
	require.Equal(t, -1, m.f.Repeated([]item{{ID: 5}, {ID: 1 << 30}, {ID: 2}}, 1<<30))
	require.Equal(t, 2, m.f.Repeated([]item{{ID: 5}, {ID: 1 << 30}, {ID: 5}}, 1<<30))
	m.check()
}

func TestFreedBlocksComeBackInOrder(t *testing.T) {
	var s freeSet
	for _, i := range []uint32{700, 3, 64, 63} {
		s.add(i)
	}
	require.Equal(t, []uint32{3, 63}, []uint32{s.take(), s.take()})
	s.add(5)
	require.Equal(t, []uint32{5, 64, 700}, []uint32{s.take(), s.take(), s.take()})
	require.Zero(t, s.n)
}

func TestMisuseIsAsserted(t *testing.T) {
	if !invariant.Enabled {
		t.Skip("needs the tag broadside_assert")
	}
	for name, misuse := range map[string]func(m *model, id int32){
		"an item is dropped": func(m *model, _ int32) { m.f.Rebuild([]block.Addr{Top.Addr(1)}, nil, func(*builder) {}) },
		"a chunk is dropped": func(m *model, _ int32) { m.f.Rebuild(nil, nil, func(b *builder) { b.Unhook(Top.Addr(1)) }) },
		"an id is taken":     func(m *model, id int32) { m.f.Insert(Top.Addr(0), Entry[float32, vec]{id, 1, &box{}}) },
		"a box leaves":       func(m *model, id int32) { m.f.Write(m.f.Find(id), &box{Max: vec{1000, 1000}}) },
	} {
		m := newModel(t)
		items := m.newItems(100)
		m.load(items)
		require.Panics(t, func() { misuse(m, items[0].ID) }, name)
	}
}
