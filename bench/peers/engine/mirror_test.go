package engine

import (
	"maps"
	"slices"
	"testing"

	"github.com/ByteArena/box2d"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// noCategory stands for Box2D's category 0, which Broadside refuses. It is outside every 16-bit mask.
const noCategory = 1 << 16

// mirror keeps a Broadphase in step with a world. Its ids are the engine's proxy ids, which the
// engine reuses at once.
type mirror struct {
	world    *box2d.B2World
	broad    *trees.Broadphase2[float64]
	fixtures map[int32]*box2d.B2Fixture
	groups   map[*box2d.B2Body]int32
	seen     tally
}

// tally counts what a run met, so that a test can tell that its world exercises it.
type tally map[string]int

// body maps a proxy as docs/engines.md describes.
func (m *mirror) body(proxy box2d.B2FixtureProxy) trees.Body2[float64] {
	fat := m.world.M_contactManager.M_broadPhase.GetFatAABB(proxy.ProxyId)
	owner, filter := proxy.Fixture.GetBody(), proxy.Fixture.GetFilterData()
	if m.groups[owner] == 0 {
		m.groups[owner] = int32(len(m.groups) + 1)
	}
	b := trees.Body2[float64]{
		Box:      broadside.Box2[float64]{Min: vector(fat.LowerBound), Max: vector(fat.UpperBound)},
		Category: uint32(filter.CategoryBits),
		Ignore:   ^uint32(filter.MaskBits),
		Group:    m.groups[owner],
		Static:   owner.GetType() != box2d.B2BodyType.B2_dynamicBody,
	}
	if b.Category == 0 {
		b.Category = noCategory
	}
	switch {
	case filter.GroupIndex < 0:
		b.Group = int32(filter.GroupIndex)
	case filter.GroupIndex > 0:
		b.Ignore = 0
	}
	return b
}

func vector(v box2d.B2Vec2) [2]float64 { return [2]float64{v.X, v.Y} }

// sync passes on what changed in the world, and makes no call for the rest.
func (m *mirror) sync(t *testing.T) {
	live := map[int32]*box2d.B2Fixture{}
	for owner := m.world.GetBodyList(); owner != nil; owner = owner.GetNext() {
		if !awake(owner) && owner.GetType() == box2d.B2BodyType.B2_dynamicBody {
			m.seen[sleepingBody]++
		}
		for f := owner.GetFixtureList(); f != nil; f = f.GetNext() {
			for _, proxy := range f.M_proxies[:f.M_proxyCount] {
				live[int32(proxy.ProxyId)] = f
				m.place(t, proxy)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.fixtures)) {
		if live[id] == nil {
			require.True(t, m.broad.Remove(id))
		}
	}
	m.fixtures = live
}

func (m *mirror) place(t *testing.T, proxy box2d.B2FixtureProxy) {
	id, b := int32(proxy.ProxyId), m.body(proxy)
	old, exists := m.broad.Get(id)
	moved := old
	moved.Box = b.Box
	switch {
	case m.fixtures[id] != proxy.Fixture:
		if exists {
			m.seen[reusedID]++
			require.True(t, m.broad.Remove(id))
		}
		require.NoError(t, m.broad.Add(id, b))
	case b != moved:
		m.seen[newFilter]++
		require.NoError(t, m.broad.Set(id, b))
	case b != old:
		require.NoError(t, m.broad.Move(id, b.Box, [2]float64{}))
	}
}

func awake(b *box2d.B2Body) bool {
	return b.IsAwake() && b.GetType() != box2d.B2BodyType.B2_staticBody
}

// contacts are the engine's own, touching or not. A contact that is made anew is another value.
type contacts map[broadside.Pair]box2d.B2ContactInterface

func contactsOf(world *box2d.B2World) contacts {
	all := contacts{}
	for c := world.GetContactList(); c != nil; c = c.GetNext() {
		a := int32(c.GetFixtureA().M_proxies[c.GetChildIndexA()].ProxyId)
		b := int32(c.GetFixtureB().M_proxies[c.GetChildIndexB()].ProxyId)
		all[broadside.Pair{A: min(a, b), B: max(a, b)}] = c
	}
	return all
}
