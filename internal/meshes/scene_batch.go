package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/trees"
)

const (
	// windowSize is the most queries of a batch that go through a Scene together.
	windowSize = 1 << memberBits
	// mostRounds is the most instances that a ray tries in a window. One that needs more starts again by itself.
	mostRounds = 16
)

// window casts rays together. In each round every ray tries the nearest instance that it has not tried,
// and all those tries are one batch of the kernels.
type window[T broadside.Float, V broadside.Vec[T]] struct {
	members [windowSize]member[T, V]
	rays    [windowSize]broadside.Query[T, V]     // for the scene's tree
	met     [abi.StretchLeads]broadside.Hit[T, V] // by a ray of the sample
	near    trees.Neighbors[T]

	owners [windowSize]uint8 // the members that go on
	leads  []lead            // in the order of owners
	// By member: the least lead that it has not tried, the least that is out of its reach, and the one to try now.
	floors, limits, picks [windowSize]lead

	// The tries of a round.
	tries  int
	triers [windowSize]uint8
	worlds [windowSize]worldRay[T, V]
	locals [windowSize]query.Params[T, V]
	hits   [windowSize]Hit[T, V]
	found  [windowSize]bool
}

// member is a ray of a window.
type member[T broadside.Float, V broadside.Vec[T]] struct {
	leader[T, V]
	query  int   // its position in the batch
	reach  T     // it falls with each hit
	listed T     // the instances that it enters up to here have been listed; at first -1
	tried  int32 // the position of the instance that it tried before the others, or -1
	alone  bool  // it must start again by itself
}

// lead is an instance whose bounds a ray meets. From the top down, its bits are the distance to those bounds,
// the member and the instance's position. So a member's leads sort by distance.
type lead uint64

const (
	positionBits = 27 // as many as the items of a tree need
	memberBits   = 8
	noLead       = ^lead(0)
)

// leadAt returns the least lead at about a distance.
func leadAt[T broadside.Float](dist T) lead {
	bits := query.Bits(dist) << 1 // without the sign
	if !query.Wide[T]() {
		bits <<= 32
	}
	return lead(bits) &^ (1<<(positionBits+memberBits) - 1)
}

func (l lead) member() uint8   { return uint8(l >> positionBits) }
func (l lead) position() int32 { return int32(l & (1<<positionBits - 1)) }

// Batch sets hits[i] to the First of qs[i], or if hits is nil, found[i] to its Any. The queries are valid.
func (s *Scene[T, V]) Batch(hits []Hit[T, V], found []bool, qs []query.Params[T, V]) {
	alone := func(i int) {
		if hits == nil {
			found[i] = s.Any(&qs[i])
		} else if !s.First(&qs[i], &hits[i]) {
			hits[i] = Hit[T, V]{Face: -1}
		}
	}
	loan := borrow[T, V]()
	if loan.window == nil {
		loan.window = new(window[T, V])
	}
	w := loan.window
	for i := 0; i < len(qs); {
		n := 0
		for ; i < len(qs) && n < windowSize; i++ {
			if q := &qs[i]; q.Shape != query.Slab || q.IsSweep() {
				alone(i)
				continue
			}
			w.admit(n, i, &qs[i])
			n++
		}
		w.tryWidest(s, n, qs, hits != nil)
		loan.mostLeads = max(loan.mostLeads, w.tryRest(s, n, qs, hits != nil))
		for j := range w.members[:n] {
			switch m := &w.members[j]; {
			case m.alone:
				alone(m.query)
			case hits == nil:
				found[m.query] = m.found
			case !m.finish(&hits[m.query]):
				hits[m.query] = Hit[T, V]{Face: -1}
			}
			w.members[j].local = nil
		}
		clear(w.worlds[:n]) // the window must not keep a mesh alive
	}
	loan.giveBack()
}

// admit makes query i of the batch member j of the window.
func (w *window[T, V]) admit(j, i int, q *query.Params[T, V]) {
	m := &w.members[j]
	m.query, m.reach = i, q.Reach()
	m.listed, m.tried = -1, -1
	m.found, m.alone = false, false
	w.limits[j] = noLead
}

// tryWidest tries the widest instance for the rays that start in its bounds. It is mostly a level, whose
// walls then leave little of each ray for the scene's tree. Without that, a batch in a generated building with
// 20,000 props takes twice as long for first hits, and ten times as long for any hit.
func (w *window[T, V]) tryWidest(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) {
	if s.widest.span == 0 {
		return
	}
	in, box := &s.instances[s.widest.position], &s.widest.box
	for j := range w.members[:n] {
		m := &w.members[j]
		q, inside := &qs[m.query], 1
		for k := range len(q.A) {
			inside &= query.Bit(q.A[k] >= box.Min[k]) & query.Bit(q.A[k] <= box.Max[k])
		}
		if inside != 0 && q.Mask&in.category != 0 && q.Skip != in.id {
			m.tried, m.alone = s.widest.position, !w.add(uint8(j), in, q)
		}
	}
	w.run(first)
}

// tryRest finds the first hit of each of n rays, or else any hit. It returns the most leads that they had at once.
//
// It goes along the rays a stretch at a time. Otherwise a long ray that hits early would list many instances for nothing.
func (w *window[T, V]) tryRest(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) (mostLeads int) {
	for stretch := 1; ; stretch++ {
		live := w.aim(n, qs)
		if live == 0 {
			return mostLeads
		}
		if stretch < abi.MostStretches {
			w.shorten(s, live)
		}
		w.listLeads(s, live)
		mostLeads = max(mostLeads, len(w.leads))
		w.tryLeads(s, live, qs, first)
	}
}

// aim puts in owners those of n members that go on, and in rays the part of each that is not listed yet.
// It returns their number.
func (w *window[T, V]) aim(n int, qs []query.Params[T, V]) (live int) {
	for j := range w.members[:n] {
		m := &w.members[j]
		w.owners[live] = uint8(j)
		live += query.Bit(w.limits[j] != 0) & query.Bit(m.listed < m.reach)
	}
	for i, j := range w.owners[:live] {
		m, ray := &w.members[j], unwrap.Query(&w.rays[i])
		*ray = qs[m.query]
		ray.Skip = m.tried
		ray.Range[0] = query.Max(m.listed, qs[m.query].Start())
		ray.Range[1] = m.reach
	}
	return live
}

// shorten cuts n rays to the least length within which one of a sample meets abi.StretchLeads instances.
func (w *window[T, V]) shorten(s *Scene[T, V], n int) {
	length := query.Inf[T]()
	for i := 0; i < n; i += abi.SampleShare {
		if met := s.tree.AppendNearest(w.met[:0], w.rays[i], abi.StretchLeads); len(met) == abi.StretchLeads {
			ray := unwrap.Query(&w.rays[i])
			length = query.Min(T((met[abi.StretchLeads-1].Entry-ray.Start())*geom.Of[T](&ray.Dir).Magnitude()), length)
		}
	}
	if length == query.Inf[T]() {
		return
	}
	for i := range w.rays[:n] {
		ray := unwrap.Query(&w.rays[i])
		ray.Range[1] = query.Min(ray.Start()+length/geom.Of[T](&ray.Dir).Magnitude(), ray.Reach())
	}
}

// listLeads lists the instances that n rays meet, but for those that an earlier stretch has listed.
func (w *window[T, V]) listLeads(s *Scene[T, V], n int) {
	_ = s.tree.FindNeighbors(&w.near, w.rays[:n], 0) // the rays are valid
	w.leads = w.leads[:0]
	for i, j := range w.owners[:n] {
		m := &w.members[j]
		for _, near := range w.near.Of(i) {
			if near.Dist > m.listed {
				w.leads = append(w.leads, leadAt(near.Dist)|lead(j)<<positionBits|lead(near.ID))
			}
		}
		m.listed = unwrap.Query(&w.rays[i]).Reach()
		w.floors[j] = 0
	}
}

// tryLeads tries the leads of n rays in order, until those that are left are out of reach.
func (w *window[T, V]) tryLeads(s *Scene[T, V], n int, qs []query.Params[T, V], first bool) {
	for round := 0; ; round++ {
		n = w.pick(n)
		if n == 0 {
			return
		}
		for _, j := range w.owners[:n] {
			m, position := &w.members[j], w.picks[j].position()
			w.floors[j] = w.picks[j] + 1
			in, q := &s.instances[position], &qs[m.query]
			if in.id != q.Skip && (round >= mostRounds || !w.add(j, in, q)) {
				m.alone, w.limits[j] = true, 0
			}
		}
		w.run(first)
	}
}

// pick drops the leads that are tried or out of reach, and picks the nearest of each ray. It keeps in owners
// those of n rays that have one, and returns their number. None of that can be predicted, so it has no branch.
func (w *window[T, V]) pick(n int) (live int) {
	for _, j := range w.owners[:n] {
		w.picks[j] = noLead
	}
	leads, kept := w.leads, 0
	least, last := noLead, uint8(0)
	for _, l := range leads {
		j := l.member()
		keep := query.Bit(l >= w.floors[j]) & query.Bit(l < w.limits[j])
		leads[kept] = l
		kept += keep
		least = min(least|-lead(query.Bit(j != last)), l|lead(keep-1))
		w.picks[j], last = least, j
	}
	w.leads = leads[:kept]
	for _, j := range w.owners[:n] {
		w.owners[live] = j
		live += query.Bit(w.picks[j] != noLead)
	}
	return live
}

// add lists a try. It is false if the instance must be searched in the world's space.
func (w *window[T, V]) add(owner uint8, in *instance[T, V], q *query.Params[T, V]) bool {
	if !in.localRay(&w.locals[w.tries], &w.worlds[w.tries], q, w.members[owner].reach) {
		return false
	}
	w.triers[w.tries] = owner
	w.tries++
	return true
}

// run makes the tries that are listed.
func (w *window[T, V]) run(first bool) {
	n := w.tries
	w.tries = 0
	all := targets[T, V]{worlds: w.worlds[:n]}
	if !first {
		runBatch(nil, w.found[:n], all, w.locals[:n])
		for k, j := range w.triers[:n] {
			w.members[j].found = w.found[k]
			w.limits[j] &= lead(query.Bit(w.found[k]) - 1)
		}
		return
	}
	runBatch(w.hits[:n], nil, all, w.locals[:n])
	for k, j := range w.triers[:n] {
		if m, hit := &w.members[j], &w.hits[k]; hit.Face >= 0 {
			if hit.ID = w.worlds[k].instance.id; m.offer(hit, &m.reach) {
				m.local, w.limits[j] = w.worlds[k].instance, leadAt(m.reach)+1<<(positionBits+memberBits)
			}
		}
	}
}
