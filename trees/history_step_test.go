package trees_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

func pairsOf(contacts []trees.Contact) (pairs []broadside.Pair) {
	for _, c := range contacts {
		pairs = append(pairs, broadside.Pair{A: c.A, B: c.B})
	}
	return pairs
}

// mustStep steps, and allocates nothing of its own.
func mustStep[T broadside.Float, V broadside.Vec[T]](p *trees.Broadphase[T, V]) (began, ended []trees.Contact) {
	began, ended, err := p.StepContacts()
	if err != nil {
		panic(err)
	}
	return began, ended
}

func contactPairs[T broadside.Float, V broadside.Vec[T]](p *trees.Broadphase[T, V]) []broadside.Pair {
	return pairsOf(slices.Collect(p.Contacts()))
}

// checkStep steps, and compares the events, contacts and slots.
func (h *history[T, V]) checkStep() {
	now := slices.DeleteFunc(oracle.Pairs(h.items), h.filteredOut)
	if len(now) > 0 && h.g.OneIn(6) {
		h.checkRefusal(now)
	}
	h.checkContacts()

	changed := func(pairs, others []broadside.Pair) []broadside.Pair {
		return slices.DeleteFunc(slices.Clone(pairs), func(pair broadside.Pair) bool {
			_, inBoth := slices.BinarySearchFunc(others, pair, oracle.ComparePairs)
			return inBoth && !h.removed[pair.A] && !h.removed[pair.B]
		})
	}
	wantBegan, wantEnded := changed(now, h.contacts), changed(h.contacts, now)
	require.NoError(h.t, h.phase.LimitContacts(len(now)))
	began, ended, err := h.phase.StepContacts()
	require.NoError(h.t, err)
	kit.Equal(h.t, wantBegan, pairsOf(began), "began")
	kit.Equal(h.t, h.withSlots(wantEnded), ended, "ended")
	h.contacts = now
	h.most = max(h.most, len(now))
	clear(h.removed)
	h.learnSlots(wantBegan)
	kit.Equal(h.t, h.withSlots(pairsOf(began)), began, "the slots of began")
	h.checkContacts()
}

// checkRefusal steps with a limit below the contacts that there would be.
func (h *history[T, V]) checkRefusal(now []broadside.Pair) {
	require.NoError(h.t, h.phase.LimitContacts([]int{len(now) - 1, h.g.Intn(len(now))}[h.g.Intn(2)]))
	began, ended, err := h.phase.StepContacts()
	require.ErrorIs(h.t, err, broadside.ErrLimit)
	require.Empty(h.t, slices.Concat(began, ended))
	var id int32
	must(fmt.Sscanf(err.Error(), "item %d:", &id))
	named := func(p broadside.Pair) bool { return p.A == id || p.B == id }
	require.True(h.t, slices.ContainsFunc(slices.Concat(now, h.contacts), named), err)
}

// learnSlots takes the slots of the contacts that began, which must be free and low. The others keep theirs.
func (h *history[T, V]) learnSlots(began []broadside.Pair) {
	slots := make(map[broadside.Pair]int32, len(h.contacts))
	taken := make([]bool, h.most)
	for c := range h.phase.Contacts() {
		pair := broadside.Pair{A: c.A, B: c.B}
		slots[pair] = h.slots[pair]
		if _, isNew := slices.BinarySearchFunc(began, pair, oracle.ComparePairs); isNew {
			slots[pair] = c.Slot
		}
		if c.Slot < 0 || int(c.Slot) >= h.most || taken[c.Slot] {
			h.t.Fatalf("%v has a slot that is taken, or not under %d", c, h.most)
		}
		taken[c.Slot] = true
		h.g.Log.Add(uint64(c.Slot))
	}
	h.slots = slots
}

func (h *history[T, V]) withSlots(pairs []broadside.Pair) (contacts []trees.Contact) {
	for _, p := range pairs {
		contacts = append(contacts, trees.Contact{A: p.A, B: p.B, Slot: h.slots[p]})
	}
	return contacts
}

// checkContacts compares all that tells of the last step.
func (h *history[T, V]) checkContacts() {
	want := h.withSlots(h.contacts)
	kit.Equal(h.t, want, slices.Collect(h.phase.Contacts()), "Contacts")
	kit.Equal(h.t, want[:min(len(want), 3)], take(h.phase.Contacts(), 3), "the first of Contacts")

	ids := []int32{-1, 0, math.MaxInt32}
	if len(want) > 0 {
		ids = append(ids, want[h.g.Intn(len(want))].A, want[h.g.Intn(len(want))].B)
	}
	for _, id := range ids {
		own := slices.DeleteFunc(slices.Clone(want), func(c trees.Contact) bool { return c.A != id && c.B != id })
		got := kit.Appended(h.t, h.g.Spare(len(own)), trees.Contact{A: -7}, func(dst []trees.Contact) []trees.Contact {
			return h.phase.AppendContactsOf(dst, id)
		})
		kit.Equal(h.t, own, got, "AppendContactsOf %d", id)
	}
}

// follow gives Follow or FollowAll some boxes, a few times over. What the one stores, the other must.
func (h *history[T, V]) follow() {
	margin := T(h.g.Intn(3)) / 4
	for range 1 + h.g.Intn(3) {
		ids, boxes := h.motion(func(b broadside.Box[T, V]) broadside.Box[T, V] {
			if smaller := b.Expand(-T(h.g.Intn(3)) / 4); smaller.Err() == nil {
				b = smaller
			}
			return h.nearby(b)
		})
		deltas := make([]V, len(ids))
		given := [][]V{deltas, nil}[h.g.Intn(2)]
		for i := range given {
			given[i] = h.step()
		}
		singly := h.phase
		if !h.g.OneIn(3) {
			singly = h.phase.Clone()
			require.NoError(h.t, h.phase.FollowAll(ids, boxes, given, margin))
		}
		for i, id := range ids {
			h.checkFollow(singly, id, boxes[i], deltas[i], margin)
		}
		for i := range h.items {
			want, _ := singly.Get(h.items[i].ID)
			if got, _ := h.phase.Get(h.items[i].ID); got != want {
				h.t.Fatalf("FollowAll stored %v, and Follow %v", got, want)
			}
			h.items[i].Box = want.Box
		}
	}
}

func (h *history[T, V]) checkFollow(p *trees.Broadphase[T, V], id int32, b broadside.Box[T, V], delta V, margin T) {
	const stretch = 4
	old, _ := p.Get(id)
	fresh := b.Expand(margin)
	due, unsure := !old.Box.Contains(b), false
	for k := range len(delta) {
		fresh.Min[k] += min(stretch*delta[k], 0)
		fresh.Max[k] += max(stretch*delta[k], 0)
		excess := float64(old.Box.Max[k]-old.Box.Min[k]) - 2*float64(fresh.Max[k]-fresh.Min[k])
		rounding := 1e-6 * (math.Abs(float64(fresh.Min[k])) + math.Abs(float64(fresh.Max[k])))
		due = due || excess > rounding
		unsure = unsure || math.Abs(excess) <= rounding || fresh.Max[k]-fresh.Min[k] > kit.Nudge(kit.Inf[T](), 0)/4
	}
	moved := must(p.Follow(id, b, delta, margin))
	now, _ := p.Get(id)
	rightBox := moved && now.Box == fresh || !moved && now.Box == old.Box
	if !rightBox || !now.Box.Contains(b) || moved != due && !unsure {
		h.t.Fatalf("Follow of %v by %v with margin %v made %v of %v, and returned %v", b, delta, margin, now.Box, old.Box, moved)
	}
}
