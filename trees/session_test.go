package trees_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// model is a checker whose items follow the edits made to its searcher.
type model[T broadside.Float, V broadside.Vec[T]] struct {
	checker[T, V]
	sparse bool // draw ids from the whole range of int32
}

func (m *model[T, V]) find(id int32) (int, bool) {
	return slices.BinarySearchFunc(m.items, id, func(item broadside.Item[T, V], id int32) int { return cmp.Compare(item.ID, id) })
}

func (m *model[T, V]) put(item broadside.Item[T, V]) {
	if i, found := m.find(item.ID); found {
		m.items[i] = item
	} else {
		m.items = slices.Insert(m.items, i, item)
	}
}

func (m *model[T, V]) drop(id int32) {
	i, _ := m.find(id)
	m.items = slices.Delete(m.items, i, i+1)
}

// pick returns one of the items, of which there must be some.
func (m *model[T, V]) pick() broadside.Item[T, V] { return m.items[m.g.Intn(len(m.items))] }

func (m *model[T, V]) freeID() int32 {
	for {
		id := int32(m.g.Intn(2*len(m.items) + 4))
		if m.sparse {
			id = [...]int32{id, math.MaxInt32 - id, id << 16 & math.MaxInt32, id * 97, int32(m.g.Intn(math.MaxInt32))}[m.g.Intn(5)]
		}
		if _, taken := m.find(id); !taken {
			return id
		}
	}
}

// step returns a displacement: none, a small one, or one that keeps boxes on the lattice.
func (m *model[T, V]) step() V {
	return [...]V{m.g.Vec(0.05), m.g.Vec(0.6), m.g.At(T(m.g.Intn(3)-1), T(m.g.Intn(3)-1)), m.g.At()}[m.g.Intn(4)]
}

// few returns a size for a batch: mostly small, sometimes up to limit.
func (m *model[T, V]) few(limit int) int {
	return m.g.Intn([...]int{min(4, limit), limit / 8, limit}[m.g.Intn(3)] + 1)
}

func (m *model[T, V]) shift(shifter interface{ Shift(V) error }) {
	delta := m.step()
	require.NoError(m.t, shifter.Shift(delta))
	for i := range m.items {
		m.items[i].Box = kit.Shifted(m.items[i].Box, delta)
	}
}

// motion moves none, few, some or all items in the model, perhaps twice, and returns the moves.
func (m *model[T, V]) motion(next func(broadside.Box[T, V]) broadside.Box[T, V]) (ids []int32, boxes []broadside.Box[T, V]) {
	move := func(i int) {
		m.items[i].Box = next(m.items[i].Box)
		ids, boxes = append(ids, m.items[i].ID), append(boxes, m.items[i].Box)
	}
	if m.g.OneIn(2) {
		for i := range m.items {
			move(i)
		}
	}
	if len(ids) == 0 || m.g.OneIn(3) {
		for range m.few(len(m.items)) {
			move(m.g.Intn(len(m.items)))
		}
	}
	return ids, boxes
}

// session makes random edits to an index.
type session[T broadside.Float, V broadside.Vec[T]] struct {
	model[T, V]
	subject subject[T, V]
	world   broadside.Box[T, V]
	index   trees.Index[T, V]
	crowd   int // about the most items to hold
}

func newSession[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], sub subject[T, V], world broadside.Box[T, V]) *session[T, V] {
	s := &session[T, V]{subject: sub, world: world, crowd: 200}
	s.t, s.g = t, g
	s.use(must(sub.create(world)))
	return s
}

func (s *session[T, V]) use(index trees.Index[T, V]) { s.index, s.searcher = index, index }

// fork returns a session that will make the same edits from here on, to a copy of the index.
func (s *session[T, V]) fork(copied trees.Index[T, V]) *session[T, V] {
	twin, g := *s, *s.g
	twin.g, twin.items = &g, slices.Clone(s.items)
	twin.use(copied)
	return &twin
}

func (s *session[T, V]) box() broadside.Box[T, V] {
	for {
		if b := s.g.Box(); s.subject.admits(s.world, b) {
			return b
		}
	}
}

func (s *session[T, V]) nearby(b broadside.Box[T, V]) broadside.Box[T, V] {
	if b = kit.Shifted(b, s.step()); s.subject.admits(s.world, b) {
		return b
	}
	return s.box()
}

// fresh adds n new items to the model and returns them.
func (s *session[T, V]) fresh(n int) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], n)
	for i := range items {
		items[i] = broadside.Item[T, V]{ID: s.freeID(), Box: s.box(), Category: s.g.Category()}
		s.put(items[i])
	}
	return items
}

func (s *session[T, V]) insert(n int) {
	for _, item := range s.fresh(n) {
		require.NoError(s.t, s.index.Insert(item.ID, item.Box, item.Category))
	}
}

// bulk gives n new items to an edit, which must neither reorder nor keep the caller's slice.
func (s *session[T, V]) bulk(n int, edit func([]broadside.Item[T, V]) error) {
	items := s.fresh(n)
	given := slices.Clone(items)
	require.NoError(s.t, edit(given))
	kit.Equal(s.t, items, given, "the caller's slice")
	clear(given)
}

func (s *session[T, V]) remove(n int) {
	for range n {
		id := s.pick().ID
		require.True(s.t, s.index.Remove(id), "Remove(%d)", id)
		require.False(s.t, s.index.Remove(id), "second Remove(%d)", id)
		s.drop(id)
	}
}

func (s *session[T, V]) load(n int) {
	s.items = nil
	s.bulk(n, s.index.Load)
}

// edit makes one edit, or a run of edits of one kind.
func (s *session[T, V]) edit() {
	t, g, room := s.t, s.g, max(0, s.crowd-len(s.items))
	next := s.nearby
	if g.OneIn(4) {
		next = func(broadside.Box[T, V]) broadside.Box[T, V] { return s.box() }
	}
	switch op := g.Intn(32); {
	case op < 7 || len(s.items) == 0 && op < 24:
		s.insert(1 + s.few(room))
	case op < 12:
		s.remove(max(1, s.few(len(s.items))))
	case op < 17:
		ids, boxes := s.motion(next)
		for i, id := range ids {
			g.Log.AddBool(s.update(id, boxes[i]))
		}
	case op < 22:
		require.NoError(t, s.index.UpdateAll(s.motion(next)))
	case op < 24:
		for range 1 + s.few(len(s.items)) {
			item := s.pick()
			item.Category = g.Category()
			require.NoError(t, s.index.SetCategory(item.ID, item.Category))
			s.put(item)
		}
	case op < 26:
		s.bulk(s.few(room), s.index.InsertAll)
	case op < 28:
		s.ownEdit(room)
	case op == 28:
		s.load(g.Intn(s.crowd))
	case op == 29 && g.OneIn(2):
		s.index.Shrink()
	case op == 29:
		s.index.Rebuild()
	case op >= 30 && g.OneIn(2):
		s.index.Optimize()
	case op == 30 && len(s.items)%2 == 0 && s.subject.typeName() != "Locked":
		s.use(reopened(s.t, s.index.(savable)).(trees.Index[T, V]))
	case op == 30:
		s.use(clone(s.index))
	case g.OneIn(2):
		s.index.Clear()
		s.items = nil
	}
}

func (s *session[T, V]) update(id int32, b broadside.Box[T, V]) (moved bool) {
	if tree, ok := s.index.(*trees.BVH[T, V]); ok && id%2 == 0 {
		return must(tree.Move(id, b, s.step()))
	}
	return must(s.index.Update(id, b))
}

// ownEdit makes an edit that only this kind of index has.
func (s *session[T, V]) ownEdit(room int) {
	switch x := s.index.(type) {
	case *trees.BVH[T, V]:
		s.shift(x)
	case *trees.Loose[T, V]:
		if x.Options().MaxDepth < 16 {
			require.NoError(s.t, x.Expand(s.g.Vec(1000)))
		}
	case *trees.Grid[T, V]:
		s.bulk(s.few(room), func(items []broadside.Item[T, V]) error { return x.InsertStatic(items...) })
	case *trees.RTree[T, V]:
		require.NoError(s.t, x.Transact(func(tx trees.Index[T, V]) error {
			s.within(tx)
			return nil
		}))
	case *trees.Locked[T, V]:
		x.Write(s.within)
	}
}

// within edits and queries through an index that stands for s.index during a call.
func (s *session[T, V]) within(inner trees.Index[T, V]) {
	defer s.use(s.index)
	s.use(inner)
	s.insert(1 + s.few(20))
	require.NoError(s.t, inner.UpdateAll(s.motion(s.nearby)))
	s.remove(s.few(len(s.items)))
	s.query(s.g.AnyShape(s.items))
}

// contents checks everything but the queries.
func (s *session[T, V]) contents() {
	s.structure()
	got := slices.Collect(s.index.Items())
	for _, item := range got {
		s.g.Log.Add(uint64(item.ID))
	}
	if len(got) > 1 {
		kit.Equal(s.t, got[:len(got)/2], take(s.index.Items(), len(got)/2), "Items, stopped early")
	}
	slices.SortFunc(got, func(p, q broadside.Item[T, V]) int { return cmp.Compare(p.ID, q.ID) })
	kit.Equal(s.t, s.items, got, "Items")

	for i, want := range s.items {
		got[i], _ = s.index.Get(want.ID)
	}
	kit.Equal(s.t, s.items, got, "Get")
	for _, id := range []int32{s.freeID(), -1, math.MinInt32} {
		_, found := s.index.Get(id)
		require.False(s.t, found || s.index.Remove(id), "id %d", id)
	}
}

// run makes edits. After each it checks the contents and one query, and now and then every verb.
func (s *session[T, V]) run(edits int) {
	for i := range edits {
		s.edit()
		s.contents()
		s.query(s.g.Filter(s.g.Shape(oracle.Type(i)%oracle.Types), s.items))
		if i%8 == 7 {
			s.everyVerb()
		}
	}
}
