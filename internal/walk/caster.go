package walk

import (
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

const (
	// castWindow is how many members are cast at once.
	castWindow = 32
	// castShare is how many items and blocks may wait for the average member in the first round.
	// Each round allows shareGrowth times as many as the one before.
	castShare   = 12
	shareGrowth = 4
	castRounds  = 3
	// castPasses is how many candidates of a member are found by a pass over all, before those are sorted.
	castPasses = 12
)

// caster finds the first hits of some rays and sweeps, in rounds. A round lists the items on every
// path, but cuts a path short whenever too much of it is waiting. Then it offers each member's items
// in order. A member whose best hit lies before the cut is done, and the others go on from there.
// So the work follows the distance to the hit, and not the length of the path.
//
// Its room and the exact test are kept apart, since escape analysis would otherwise move the caller's closure to the heap.
type caster[T broadside.Float, V broadside.Vec[T]] struct {
	tree  *block.Tree[T, V]
	paths []query.Params[T, V] // the members' queries, cut to the parts of this round
	first int                  // the position of the first member in its batch
	open  uint64               // a bit for each member that is not done
}

// seed starts a round.
func (c *caster[T, V]) seed(room *castRoom, share int) {
	room.begin(share*bits.OnesCount64(c.open), c.open, c.tree.Root)
}

// run finishes the round that has begun, and all that follow it.
func (c *caster[T, V]) run(room *castRoom, members []query.Params[T, V], exact memberTest[T, V]) {
	share := castShare
	for round := 1; c.open != 0; round++ {
		dispatch.CastBatch(&room.Cast, c.tree.Blocks, c.paths)
		for room.Head != room.Tail {
			c.makeRoom(room)
			dispatch.CastBatch(&room.Cast, c.tree.Blocks, c.paths)
		}
		c.offer(room, c.list(room), exact)
		c.advance(room, members)
		if round == castRounds {
			break
		}
		share *= shareGrowth
		c.seed(room, share)
	}
	// What is left has many ties, which no cut can part, or a long way without a hit.
	for ; c.open != 0; c.open &= c.open - 1 {
		c.finish(room, bits.TrailingZeros64(c.open), exact)
	}
}

// makeRoom lets the kernel go on. If too much is waiting, it cuts short each path that has over half its share.
func (c *caster[T, V]) makeRoom(room *castRoom) {
	if room.N+room.Tail-room.Head >= room.Width {
		share := room.Width / bits.OnesCount64(c.open)
		var spreads [castWindow]spread
		room.measure(&spreads, c.open)
		for open := c.open; open != 0; open &= open - 1 {
			i := bits.TrailingZeros64(open) % castWindow
			if s := spreads[i]; 2*int(s.count) > share {
				c.clip(room, i, cutFor[T](s, share))
			}
		}
	}
	room.compact()
}

// cutFor returns the rank before which about a third of a share is left, if the distances are even:
//
//	cut = least + (most - least) * share / (3 * count)
//
// It drops at least the farthest, and all if they tie.
func cutFor[T broadside.Float](s spread, share int) uint32 {
	if s.least == s.most {
		return 0
	}
	least, most := query.FromBits[T](leastOfRank[T](s.least)), query.FromBits[T](leastOfRank[T](s.most))
	cut := least + T((most-least)*(T(share)/T(3*s.count)))
	return min(max(rankOf[T](query.Bits(cut)), s.least+1), s.most)
}

// clip ends a member's round before a rank.
func (c *caster[T, V]) clip(room *castRoom, i int, rank uint32) {
	m := &room.members[i]
	if rank <= m.floor {
		m.clip = 0
		return
	}
	m.clip = rank
	c.paths[i].Range[1] = query.FromBits[T](leastOfRank[T](rank))
}

// list returns the items that belong to this round. The cuts of a path change only the distances of
// items outside them.
func (c *caster[T, V]) list(room *castRoom) []castCandidate {
	list := room.candidates[:room.N]
	n := 0
	for at := range list {
		slot, rank, i := block.Slot(room.values()[at]), room.ranks()[at], room.owners()[at]%castWindow
		m, path := &room.members[i], &c.paths[i]
		item := castItem(c.tree, slot, rank)
		if query.Wide[T]() {
			item.Dist = distanceAt(c.tree, path, slot)
		}
		list[n].Candidate = item
		list[n].member = i
		n += query.Bit(rank >= m.floor) & query.Bit(rank < m.clip) & query.Bit(item.ID() != path.Skip) & int(item.Before(m.best))
	}
	return list[:n]
}

// offer tries each member's candidates in order, for as long as they could win. It takes the members
// side by side, since a short loop for each would be mispredicted.
func (c *caster[T, V]) offer(room *castRoom, list []castCandidate, exact memberTest[T, V]) {
	for pass := 0; len(list) > 0 && pass < castPasses; pass++ {
		var waiting uint64
		for _, item := range list {
			m := &room.members[item.member%castWindow]
			bit := uint64(1) << (item.member % castWindow)
			replace := item.Before(m.next) | uint64(query.Bit(waiting&bit == 0))
			m.next = choose(-replace, item.Candidate, m.next)
			waiting |= bit
		}
		for ; waiting != 0; waiting &= waiting - 1 {
			i := bits.TrailingZeros64(waiting) % castWindow
			c.try(&room.members[i], i, room.members[i].next, exact)
		}
		n := 0
		for _, item := range list {
			m := &room.members[item.member%castWindow]
			list[n] = item
			n += query.Bit(item.Tag != m.next.Tag) & int(item.Before(m.best))
		}
		list = list[:n]
	}
	if len(list) == 0 {
		return
	}
	slices.SortStableFunc(list, func(a, b castCandidate) int { return compareCandidates(a.Candidate, b.Candidate) })
	for _, item := range list {
		if m := &room.members[item.member]; item.Less(m.best) {
			c.try(m, int(item.member), item.Candidate, exact)
		}
	}
}

func (c *caster[T, V]) try(m *castMember, i int, item abi.Candidate, exact memberTest[T, V]) {
	if exact == nil {
		m.best = item
		return
	}
	var h broadside.Hit[T, V]
	c.tree.Item(block.Slot(item.Tag), &h.Item)
	h.Entry = query.FromBits[T](item.Dist)
	dist, ok := exact(c.first+i, h, query.FromBits[T](m.best.Dist))
	m.best = better(m.best, item, dist, ok)
}

// advance closes the members that are done, and gives the others the rest of their paths.
func (c *caster[T, V]) advance(room *castRoom, members []query.Params[T, V]) {
	for open := c.open; open != 0; open &= open - 1 {
		i := bits.TrailingZeros64(open) % castWindow
		m := &room.members[i]
		best := rankOf[T](m.best.Dist)
		if best < m.clip {
			c.open &^= 1 << i
			continue
		}
		path := &c.paths[i]
		if m.clip > m.floor {
			// Items that begin earlier get the distance of the start, which is below the floor.
			m.floor = m.clip
			path.Range[0] = max(path.Start(), query.FromBits[T](leastOfRank[T](m.floor)-1))
		}
		m.clip = noClip
		path.Range[1] = members[i].Reach()
		if best < rankOf[T](query.Bits(path.Reach())) {
			c.clip(room, i, best+1)
		}
	}
}

// finish searches the rest of a member's path, or all of another shape, by itself.
func (c *caster[T, V]) finish(room *castRoom, i int, exact memberTest[T, V]) {
	m, path := &room.members[i], &c.paths[i]
	if exact == nil && m.floor == 0 {
		var best [1 + 2]abi.Candidate
		if len(nearest(best[:], c.tree, path)) > 0 {
			m.best = best[1]
		}
		return
	}
	m.best = firstBeyond(c.tree, path, leastOfRank[T](m.floor), m.best, func(h broadside.Hit[T, V], best T) (T, bool) {
		if exact == nil {
			return 0, true
		}
		return exact(c.first+i, h, best)
	})
}

// noClip is above the rank of every distance.
const noClip = math.MaxUint32
