package main

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
	"github.com/broadside/broadside/trees"
)

// digest hashes results in their order.
type digest uint64

func (d *digest) add(words ...uint64) {
	for _, w := range words {
		h := (uint64(*d) + w + 1) * 0x9e3779b97f4a7c15
		*d = digest(h ^ h>>29)
	}
}

func (d *digest) addBool(b bool) { d.add(uint64(query.Bit(b))) }

func (d *digest) addIDs(ids ...int32) {
	d.add(uint64(len(ids)))
	for _, id := range ids {
		d.add(uint64(id))
	}
}

func (d *digest) addPairs(pairs []broadside.Pair) {
	d.add(uint64(len(pairs)))
	for _, p := range pairs {
		d.addIDs(p.A, p.B)
	}
}

func addHit[T broadside.Float, V broadside.Vec[T]](d *digest, h broadside.Hit[T, V]) {
	d.add(uint64(h.ID), uint64(h.Category), query.Bits(h.Entry), query.Bits(h.DistSq))
}

// observe hashes what every verb says to some queries.
func observe[T broadside.Float, V broadside.Vec[T]](d *digest, s trees.Searcher[T, V], qs []broadside.Query[T, V]) {
	for _, q := range qs {
		d.addIDs(s.AppendIDs(nil, q)...)
		d.add(uint64(s.Count(q)))
		d.addBool(s.Any(q))
		for h := range s.Hits(q) {
			addHit(d, h)
		}
		for h := range s.Ordered(q) {
			if addHit(d, h); h.ID%16 == 0 {
				break
			}
		}
		for _, h := range s.AppendNearest(s.AppendNearest(nil, q, 5), q, 36) {
			addHit(d, h)
		}
		h, _ := s.First(q, func(h broadside.Hit[T, V], _ T) (T, bool) { return T(h.ID % 3), h.ID%2 == 0 })
		addHit(d, h)
	}
	for _, m := range must(s.AppendBatch(nil, qs)) {
		d.addIDs(m.Query, m.ID)
	}
	counts := make([]int, len(qs))
	check(s.CountBatch(counts, qs))
	check(s.EachBatch(qs, func(member int, h broadside.Hit[T, V]) bool {
		d.add(uint64(counts[member]))
		addHit(d, h)
		return h.ID%16 != 0
	}))
	firsts := make([]broadside.Hit[T, V], len(qs))
	check(s.FirstBatch(firsts, qs, func(member int, h broadside.Hit[T, V], _ T) (T, bool) {
		d.addIDs(int32(member), h.ID)
		return T(h.ID % 3), h.ID%2 == 0
	}))
	for _, h := range firsts {
		addHit(d, h)
	}
	d.addPairs(s.AppendPairs(nil))
	observeGroups(d, s, qs)
}

// observeGroups hashes the neighbours of some queries, and what changes when watchers swap them.
func observeGroups[T broadside.Float, V broadside.Vec[T]](d *digest, s trees.Searcher[T, V], qs []broadside.Query[T, V]) {
	var found trees.Neighbors[T]
	for _, k := range []int{0, 5} {
		check(s.FindNeighbors(&found, qs, k))
		for member := range qs {
			for _, n := range found.Of(member) {
				d.add(uint64(member), uint64(n.ID), query.Bits(n.Dist))
			}
		}
	}
	var watch trees.Watch[T, V]
	watchers := make([]int32, len(qs))
	for step := range 2 {
		for i := range watchers {
			watchers[i] = int32((i + step) % len(qs))
		}
		entered, left, err := watch.Step(s, watchers, qs)
		check(err)
		for _, m := range slices.Concat(entered, left) {
			d.addIDs(m.Query, m.ID)
		}
		watch.Forget(7)
	}
}

// scan hashes what the flat kernels say.
func scan[T broadside.Float, V broadside.Vec[T]](d *digest, boxes []broadside.Box[T, V], qs []broadside.Query[T, V]) {
	var columns soa.Boxes[T, V]
	for i, b := range boxes {
		check(columns.Append(b, 1<<(i%3)))
	}
	for _, q := range qs {
		d.addIDs(kernels.AppendIDs(nil, &columns, q)...)
		d.add(kernels.AppendBits(nil, &columns, q)...)
		d.add(uint64(kernels.Count(&columns, q)))
		for _, dist := range kernels.AppendDistances(nil, &columns, q) {
			d.add(query.Bits(dist))
		}
	}
}

// helpers hashes the results of the functions that come in one dimension only.
func helpers[T broadside.Float](d *digest) {
	var flat trees.BVH2[T]
	var deep trees.BVH3[T]
	for id := range int32(50) {
		x := T(id) / 7
		check(flat.Insert(id, broadside.BoxAt2([2]T{x, -x}, [2]T{0.3, 0.7}), 1))
		check(deep.Insert(id, broadside.BoxAt3([3]T{x, -x, x}, [3]T{0.3, 0.7, 0.9}), 1))
	}
	for item := range flat.Items() {
		c, ok := broadside.Sweep2[T]{Box: broadside.BoxAt2([2]T{0.1, 0.7}, [2]T{0.3, 0.7}), Delta: [2]T{5.3, -6.1}}.Blocks(item.Box, 0.01)
		d.addBool(ok)
		d.add(query.Bits(c.Entry), query.Bits(c.Normal[0]))
	}
	a, b := [2]T{0.1, 0.2}, [2]T{5.3, -5.1}
	observe(d, &flat, []broadside.Query2[T]{broadside.Near2(b), broadside.Toward2(a, b), broadside.Between2(a, b)})
	p, q := [3]T{0.1, 0.2, 0.3}, [3]T{5.3, -5.1, 5.2}
	view := [16]T{0.9, 0.1, 0.2, 0.3, 0.1, 0.8, -0.2, -0.3, -0.3, 0.4, 1.1, 0.9, 0.2, 0.1, -0.7, 0.1}
	frustum := broadside.InFrustum(broadside.AppendFrustum(nil, view, broadside.DepthZeroToOne))
	observe(d, &deep, []broadside.Query3[T]{broadside.Near3(q), broadside.Toward3(p, q), broadside.Between3(p, q), frustum})
}
