// This file replaces the one of the same name in a copy of github.com/ByteArena/box2d v1.0.2, and
// puts that engine on Broadside. Worlds step to the same bits as before. See Broadside's docs/engines.md.

package box2d

import (
	"slices"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// E_nullProxy is the id of no proxy.
const E_nullProxy = -1

// B2BroadPhaseAddPairCallback takes the user data of two proxies whose fat boxes overlap.
type B2BroadPhaseAddPairCallback func(a, b any)

// B2BroadPhase finds the pairs of proxies whose fat boxes overlap.
type B2BroadPhase struct {
	*proxyStore

	// moved has the proxies whose pairs the next UpdatePairs reports. B2Body.SetType touches proxies in
	// a copy of this struct, to no effect. To match that, moved must stay out of the shared store.
	moved []int32
}

type proxyRecord struct {
	fat    B2AABB
	data   any
	live   bool // the engine has it
	stored bool // the tree has it
	static bool // as the tree has it
	edited bool // it is in proxyStore.edited
}

// proxyStore holds edits back until the tree is needed, so that they reach it in bulk.
type proxyStore struct {
	tree     trees.Broadphase2[float64]
	proxies  []proxyRecord
	free     []int32
	edited   []int32
	flushing sync.Mutex // queries flush, and may run side by side

	// Memory to reuse.
	addedIDs, movedIDs []int32
	added              []trees.Body2[float64]
	boxes              []broadside.Box2[float64]
	contacts           []trees.Contact
	pairs              []uint64 // A in the high half and B in the low, to sort fast
}

// MakeB2BroadPhase returns a broad phase with no proxies.
func MakeB2BroadPhase() B2BroadPhase { return B2BroadPhase{proxyStore: new(proxyStore)} }

// CreateProxy returns the id of a new proxy. Ids set the order of pairs, and so of the solver. The
// last one freed is the first reused, which orders them as the stock tree does.
func (bp *B2BroadPhase) CreateProxy(tight B2AABB, data any) int {
	id := len(bp.proxies)
	if last := len(bp.free) - 1; last >= 0 {
		id = int(bp.free[last])
		bp.free = bp.free[:last]
	} else {
		bp.proxies = append(bp.proxies, proxyRecord{})
	}
	p := &bp.proxies[id]
	p.fat = fatBoxAround(tight, B2Vec2{})
	p.data = data
	p.live = true
	bp.TouchProxy(id)
	return id
}

// DestroyProxy frees a proxy.
func (bp *B2BroadPhase) DestroyProxy(id int) {
	bp.proxies[id].data = nil
	bp.proxies[id].live = false
	bp.free = append(bp.free, int32(id))
	bp.noteEdit(id)
}

// MoveProxy gives a proxy a new fat box if it has left the old one. Broadphase.Follow would also
// replace one that is too large, and then contacts would begin in another order than in stock.
func (bp *B2BroadPhase) MoveProxy(id int, tight B2AABB, delta B2Vec2) {
	if p := &bp.proxies[id]; !p.fat.Contains(tight) {
		p.fat = fatBoxAround(tight, delta)
		bp.TouchProxy(id)
	}
}

func fatBoxAround(tight B2AABB, delta B2Vec2) B2AABB {
	ahead := B2Vec2MulScalar(B2_aabbMultiplier, delta)
	lo, hi := tight.LowerBound, tight.UpperBound
	return B2AABB{
		LowerBound: B2Vec2{X: lo.X - B2_aabbExtension + min(ahead.X, 0), Y: lo.Y - B2_aabbExtension + min(ahead.Y, 0)},
		UpperBound: B2Vec2{X: hi.X + B2_aabbExtension + max(ahead.X, 0), Y: hi.Y + B2_aabbExtension + max(ahead.Y, 0)},
	}
}

// TouchProxy has the next UpdatePairs report all pairs of a proxy.
func (bp *B2BroadPhase) TouchProxy(id int) {
	bp.moved = append(bp.moved, int32(id))
	bp.noteEdit(id)
}

func (s *proxyStore) noteEdit(id int) {
	if p := &s.proxies[id]; !p.edited {
		p.edited = true
		s.edited = append(s.edited, int32(id))
	}
}

// UpdatePairs reports, sorted, every pair of a proxy that has moved, and not only those that began.
// The engine counts on that: it forgets a pair that it rejects or drops, such as two jointed bodies.
func (bp *B2BroadPhase) UpdatePairs(report B2BroadPhaseAddPairCallback) {
	if len(bp.moved) == 0 {
		return
	}
	bp.flush()
	_, _, err := bp.tree.StepContacts()
	mustEdit(err)
	bp.pairs = bp.pairs[:0]
	for _, id := range bp.moved {
		bp.contacts = bp.tree.AppendContactsOf(bp.contacts[:0], id)
		for _, c := range bp.contacts {
			bp.pairs = append(bp.pairs, uint64(c.A)<<32|uint64(c.B))
		}
	}
	bp.moved = bp.moved[:0]
	slices.Sort(bp.pairs)
	for _, pair := range slices.Compact(bp.pairs) {
		report(bp.proxies[pair>>32].data, bp.proxies[uint32(pair)].data)
	}
}

// flush brings the tree up to date.
func (s *proxyStore) flush() {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	if len(s.edited) == 0 {
		return
	}
	s.addedIDs, s.added = s.addedIDs[:0], s.added[:0]
	s.movedIDs, s.boxes = s.movedIDs[:0], s.boxes[:0]
	for _, id := range s.edited {
		p := &s.proxies[id]
		body := trees.Body2[float64]{Box: broadsideBox(p.fat), Category: broadside.All, Static: isStaticProxy(p.data)}
		switch {
		case !p.live:
			s.tree.Remove(id)
		case !p.stored:
			s.addedIDs = append(s.addedIDs, id)
			s.added = append(s.added, body)
		case body.Static != p.static:
			mustEdit(s.tree.Set(id, body))
		default:
			s.movedIDs = append(s.movedIDs, id)
			s.boxes = append(s.boxes, body.Box)
		}
		p.stored = p.live
		p.static = body.Static
		p.edited = false
	}
	s.edited = s.edited[:0]
	mustEdit(s.tree.MoveAll(s.movedIDs, s.boxes))
	mustEdit(s.tree.AddAll(s.addedIDs, s.added))
}

// isStaticProxy reports whether a proxy's body is static or kinematic. The engine rejects any pair of those.
func isStaticProxy(data any) bool {
	proxy, ok := data.(*B2FixtureProxy)
	return ok && proxy.Fixture.M_body.M_type != B2BodyType.B2_dynamicBody
}

// mustEdit panics on what Broadside refuses, such as a box with a NaN or a pile of over 2^24 contacts.
// The engine has no way to take an error.
func mustEdit(err error) {
	if err != nil {
		panic(err)
	}
}

func broadsideVec(v B2Vec2) [2]float64 { return [2]float64{v.X, v.Y} }

func broadsideBox(b B2AABB) broadside.Box2[float64] {
	return broadside.Box2[float64]{Min: broadsideVec(b.LowerBound), Max: broadsideVec(b.UpperBound)}
}

// Query calls visit for each proxy whose fat box overlaps box, until it returns false.
func (bp *B2BroadPhase) Query(visit B2TreeQueryCallback, box B2AABB) {
	bp.flush()
	bp.tree.Each(broadside.InBox(broadsideBox(box)), func(h broadside.Hit2[float64]) bool {
		return !bp.proxies[h.ID].live || visit(int(h.ID)) // visit may have destroyed it
	})
}

// RayCast calls visit for each proxy whose fat box is on the ray, nearest first. visit returns the
// ray's new MaxFraction, or 0 to stop, or less to go on as before.
func (bp *B2BroadPhase) RayCast(visit B2TreeRayCastCallback, input B2RayCastInput) {
	bp.flush()
	ray := broadside.Ray2[float64]{
		Origin: broadsideVec(input.P1),
		Dir:    broadsideVec(B2Vec2Sub(input.P2, input.P1)),
		TMax:   input.MaxFraction,
	}
	for h := range bp.tree.Ordered(broadside.OnRay(ray)) {
		if h.Entry > input.MaxFraction {
			return
		}
		if !bp.proxies[h.ID].live {
			continue
		}
		switch fraction := visit(input, int(h.ID)); {
		case fraction == 0:
			return
		case fraction > 0:
			input.MaxFraction = fraction
		}
	}
}

// ShiftOrigin subtracts origin from every fat box.
func (bp *B2BroadPhase) ShiftOrigin(origin B2Vec2) {
	for id := range bp.proxies {
		fat := &bp.proxies[id].fat
		fat.LowerBound = B2Vec2Sub(fat.LowerBound, origin)
		fat.UpperBound = B2Vec2Sub(fat.UpperBound, origin)
	}
	mustEdit(bp.tree.Shift([2]float64{-origin.X, -origin.Y}))
}

// TestOverlap reports whether the fat boxes of two proxies overlap.
func (bp *B2BroadPhase) TestOverlap(a, b int) bool {
	return B2TestOverlapBoundingBoxes(bp.proxies[a].fat, bp.proxies[b].fat)
}

// GetUserData returns what CreateProxy was given.
func (bp *B2BroadPhase) GetUserData(id int) any { return bp.proxies[id].data }

// GetFatAABB returns a proxy's fat box.
func (bp *B2BroadPhase) GetFatAABB(id int) B2AABB { return bp.proxies[id].fat }

// GetProxyCount returns the number of proxies.
func (bp *B2BroadPhase) GetProxyCount() int { return len(bp.proxies) - len(bp.free) }

// GetTreeHeight returns the levels of the tree, whose nodes have up to eight children.
func (bp *B2BroadPhase) GetTreeHeight() int {
	bp.flush()
	return bp.tree.Stats().Depth
}

// GetTreeBalance returns 0. It compares the two children of a binary node, and this tree has none.
func (bp *B2BroadPhase) GetTreeBalance() int { return 0 }

// GetTreeQuality returns the sum of the nodes' perimeters, over the root's.
func (bp *B2BroadPhase) GetTreeQuality() float64 {
	bp.flush()
	var sum, root float64
	for node := range bp.tree.Nodes() {
		size := node.Box.Max[0] - node.Box.Min[0] + node.Box.Max[1] - node.Box.Min[1]
		sum += size
		root = max(root, size)
	}
	if root == 0 {
		return 0
	}
	return sum / root
}
