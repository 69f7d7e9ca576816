package meshes

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
)

// probe is any query of a Scene. For a capsule, Params is its bounds: a box, or for a cast a sweep.
type probe[T broadside.Float, V broadside.Vec[T]] struct {
	query.Params[T, V] // with no Skip, which a mesh would take for a face
	except             int32
	isCapsule          bool
	capsule            broadside.Capsule[T, V]
	world              worldRay[T, V] // of a ray in an instance's space
}

// inWorld returns the world of a ray in an instance's space, and otherwise nil.
func (p *probe[T, V]) inWorld() *worldRay[T, V] {
	if p.world.instance == nil {
		return nil
	}
	return &p.world
}

func (p *probe[T, V]) set(q *query.Params[T, V]) {
	p.Params, p.except = *q, q.Skip
	p.Skip = -1
}

// setCapsule reports whether a capsule and its move, which may be nil, are valid.
func (p *probe[T, V]) setCapsule(c *broadside.Capsule[T, V], delta *V, mask uint32) bool {
	var bounds query.Corners[T, V]
	for k := range len(c.A) {
		low, high := min(c.A[k], c.B[k]), max(c.A[k], c.B[k])
		pad := c.Radius + T((max(high, -low)+c.Radius)*(2*abi.Epsilon[T]()))
		bounds.Min[k], bounds.Max[k] = query.Max(low-pad, -query.Largest[T]()), query.Min(high+pad, query.Largest[T]())
	}
	if delta == nil {
		p.SetBox(&bounds)
	} else {
		p.SetSweep(&bounds.Min, &bounds.Max, delta)
	}
	p.Mask, p.except, p.isCapsule, p.capsule = mask, -1, true, *c
	return validCapsule(c) && p.Valid()
}

func (p *probe[T, V]) isRay() bool { return p.Shape == query.Slab && !p.IsSweep() }

func (p *probe[T, V]) query() *broadside.Query[T, V] { return unwrap.Public(&p.Params) }

func (p *probe[T, V]) first(m *Mesh[T, V], hit *Hit[T, V]) bool {
	if p.isCapsule {
		return m.Cast(&p.capsule, &p.Dir, p.Mask, p.Reach(), hit)
	}
	return m.First(&p.Params, p.inWorld(), hit)
}

func (p *probe[T, V]) appendHits(dst []Hit[T, V], m *Mesh[T, V]) []Hit[T, V] {
	if p.isCapsule {
		return m.AppendOverlaps(dst, &p.capsule, p.Mask)
	}
	return m.AppendHits(dst, &p.Params, p.inWorld())
}

// leader is the first hit so far.
type leader[T broadside.Float, V broadside.Vec[T]] struct {
	hit     Hit[T, V]
	found   bool
	local   *instance[T, V] // if the hit is still in that one's space, but for DistSq
	localSq T               // and then its DistSq there
}

// offer takes a hit if it is the first so far, and then lowers reach.
func (l *leader[T, V]) offer(hit *Hit[T, V], reach *T) bool {
	dist := hit.Entry + hit.DistSq
	if best := l.hit.Entry + l.hit.DistSq; l.found && (dist > best || dist == best && CompareHits(*hit, l.hit) > 0) {
		return false
	}
	l.hit, l.found, l.local = *hit, true, nil
	// The margin keeps ties in reach, whatever the rounding of another instance's bounds and space.
	*reach = query.Min(T(dist*(1+64*abi.Epsilon[T]()))+abi.Tiny[T](), *reach)
	return true
}

// visit is a query in the space of one instance after another. It is kept between them, since clearing it takes time.
type visit[T broadside.Float, V broadside.Vec[T]] struct {
	probe[T, V]
	walker abi.Walker[T, V]
	hit    Hit[T, V]
}

func (v *visit[T, V]) first(m *Mesh[T, V]) bool {
	if v.isCapsule {
		return m.Cast(&v.capsule, &v.Dir, v.Mask, v.Reach(), &v.hit)
	}
	search := m.start(&v.walker, &v.Params, v.inWorld(), true)
	return m.finishFirst(search, &v.walker, &v.Params, v.inWorld(), &v.hit)
}

// search looks in an instance for a hit that is before the leader.
func (l *leader[T, V]) search(in *instance[T, V], p *probe[T, V], v *visit[T, V]) {
	if !in.localize(&v.probe, p) {
		l.searchWorld(in, p)
	} else if hit := &v.hit; v.first(in.mesh) {
		localSq := hit.DistSq
		hit.ID, hit.DistSq = in.id, in.worldDistSq(localSq)
		if l.offer(hit, &p.Range[1]) {
			l.local, l.localSq = in, localSq
		}
	}
}

func (l *leader[T, V]) searchWorld(in *instance[T, V], p *probe[T, V]) {
	var hit Hit[T, V]
	in.patches(&p.Params, func(patch Mesh[T, V]) bool {
		if p.first(&patch, &hit) {
			hit.ID = in.id
			l.offer(&hit, &p.Range[1])
		}
		return true
	})
}

// finish writes the hit, if there is one.
func (l *leader[T, V]) finish(hit *Hit[T, V]) bool {
	if l.found {
		*hit = l.hit
		if l.local != nil {
			l.local.worldHit(hit)
		}
	}
	return l.found
}

// First finds the first hit of a valid query. On a miss it leaves hit alone.
func (s *Scene[T, V]) First(q *query.Params[T, V], hit *Hit[T, V]) bool {
	var p probe[T, V]
	p.set(q)
	return s.first(&p, hit)
}

// Cast finds the first face that stops a capsule. On a miss it leaves hit alone.
func (s *Scene[T, V]) Cast(c *broadside.Capsule[T, V], delta *V, mask uint32, hit *Hit[T, V]) bool {
	var p probe[T, V]
	return p.setCapsule(c, delta, mask) && s.first(&p, hit)
}

func (s *Scene[T, V]) first(p *probe[T, V], hit *Hit[T, V]) bool {
	var l leader[T, V]
	if p.Shape == query.Box || p.Shape == query.Planes {
		s.each(p, func(in *instance[T, V]) bool {
			if !l.found || in.id < l.hit.ID {
				l.searchWorld(in, p)
			}
			return true
		})
		return l.finish(hit)
	}
	var v visit[T, V]
	s.tree.First(*p.query(), func(h broadside.Hit[T, V], _ T) (T, bool) {
		if in := &s.instances[h.ID]; in.id != p.except {
			l.search(in, p, &v)
		}
		return p.Reach(), l.found
	})
	if !l.finish(hit) {
		return false
	}
	if in := l.local; in != nil && p.Shape == query.Sphere && in.worldDistSq(query.Next(l.localSq)) == hit.DistSq {
		// The scale rounds two distances to one, and the farther face may be the lower.
		loan := borrow[T, V]()
		loan.hits = in.appendHits(loan.hits[:0], p)
		*hit = slices.MinFunc(append(loan.hits, *hit), CompareHits)
		loan.giveBack()
	}
	return true
}

// each calls f, until it returns false, for each instance whose bounds match.
func (s *Scene[T, V]) each(p *probe[T, V], f func(*instance[T, V]) bool) {
	s.tree.Each(*p.query(), func(h broadside.Hit[T, V]) bool {
		in := &s.instances[h.ID]
		return in.id == p.except || f(in)
	})
}

// Any reports whether a face matches a valid query.
func (s *Scene[T, V]) Any(q *query.Params[T, V]) (found bool) {
	var p probe[T, V]
	p.set(q)
	var v visit[T, V]
	s.each(&p, func(in *instance[T, V]) bool {
		found = in.any(&p, &v)
		return !found
	})
	return found
}

func (in *instance[T, V]) any(p *probe[T, V], v *visit[T, V]) (found bool) {
	if in.localize(&v.probe, p) {
		search := in.mesh.start(&v.walker, &v.Params, v.inWorld(), false)
		return in.mesh.finishAny(search, &v.walker, &v.Params, v.inWorld())
	}
	in.patches(&p.Params, func(patch Mesh[T, V]) bool {
		found = patch.Any(&p.Params, nil)
		return !found
	})
	return found
}

// AppendHits appends every face that matches a valid query, in the order of First.
func (s *Scene[T, V]) AppendHits(dst []Hit[T, V], q *query.Params[T, V]) []Hit[T, V] {
	var p probe[T, V]
	p.set(q)
	return s.appendHits(dst, &p, CompareHits)
}

// AppendOverlaps appends the faces that a capsule touches, deepest first.
func (s *Scene[T, V]) AppendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	var p probe[T, V]
	if !p.setCapsule(c, nil, mask) {
		return dst
	}
	return s.appendHits(dst, &p, CompareOverlaps)
}

func (s *Scene[T, V]) appendHits(dst []Hit[T, V], p *probe[T, V], order func(a, b Hit[T, V]) int) []Hit[T, V] {
	before := len(dst)
	s.each(p, func(in *instance[T, V]) bool {
		dst = in.appendHits(dst, p)
		return true
	})
	slices.SortFunc(dst[before:], order)
	return dst
}

func (in *instance[T, V]) appendHits(dst []Hit[T, V], p *probe[T, V]) []Hit[T, V] {
	before := len(dst)
	var local probe[T, V]
	isLocal := in.localize(&local, p)
	if isLocal {
		dst = local.appendHits(dst, in.mesh)
	} else {
		in.patches(&p.Params, func(patch Mesh[T, V]) bool {
			dst = p.appendHits(dst, &patch)
			return true
		})
	}
	for i := before; i < len(dst); i++ {
		dst[i].ID = in.id
		if isLocal {
			dst[i].DistSq = in.worldDistSq(dst[i].DistSq)
			in.worldHit(&dst[i])
		}
	}
	return dst
}
