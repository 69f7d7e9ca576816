package main

import (
	"slices"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// index is a Go peer's tree. An id is a position in the boxes that it was built from.
type index[T broadside.Float, V broadside.Vec[T]] struct {
	size    int
	search  func(dst []int32, q broadside.Box[T, V]) []int32
	within  func(dst []int32, s broadside.Sphere[T, V]) []int32 // if nil, search and a test stand in
	closest func(r *broadside.Ray[T, V]) work.Tally
	nearest func(p V) work.Tally
}

// maker turns boxes into a peer's own types, and returns the function that builds, to be timed.
type maker[T broadside.Float, V broadside.Vec[T]] func(boxes []broadside.Box[T, V]) func() index[T, V]

// goPeer is how a Go library is driven.
type goPeer[T broadside.Float, V broadside.Vec[T]] struct {
	name         string
	verbs        []work.Verb
	load, insert maker[T, V]
	startFrames  func() (nextFrame, error) // if nil, a frame loads anew
}

func goPeers[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V], points bool) (libraries []library) {
	flat := f.space().dims == 2
	var peers []goPeer[T, V]
	switch {
	case points && flat:
		peers = []goPeer[T, V]{orbPeer(f), gonumPeer[T, V]()}
	case points:
		peers = []goPeer[T, V]{gonumPeer[T, V]()}
	case flat:
		peers = []goPeer[T, V]{tidwallPeer[T, V](), simplefeaturesPeer[T, V](), box2dPeer(f), rtreegoPeer[T, V]()}
	default:
		peers = []goPeer[T, V]{rtreegoPeer[T, V]()}
	}
	for _, p := range peers {
		libraries = append(libraries, p.bind(f))
	}
	return append(libraries, plainLoop(f))
}

func (p goPeer[T, V]) bind(f *fixture[T, V]) library {
	l := library{name: p.name, setups: map[work.Verb]setup{}, startFrames: p.startFrames}
	all := p.setups(f)
	for _, v := range p.verbs {
		l.setups[v] = all[v]
	}
	if l.startFrames == nil && slices.Contains(p.verbs, work.Frame) {
		l.startFrames = reloading(f, p.load)
		l.reloads = true
	}
	return l
}

func (p goPeer[T, V]) setups(f *fixture[T, V]) map[work.Verb]setup {
	loaded := sync.OnceValue(func() index[T, V] { return p.load(f.Boxes)() })
	asking := func(ask func(x *index[T, V], i int) work.Tally) setup {
		return func() (timedPass, error) {
			x := loaded()
			return timed(func(n int) (sum work.Tally, _ error) {
				for i := range n {
					t := ask(&x, i)
					sum.Hits += t.Hits
					sum.Distance += t.Distance
				}
				return sum, nil
			}), nil
		}
	}
	var ids []int32
	return map[work.Verb]setup{
		work.Box: asking(func(x *index[T, V], i int) work.Tally {
			ids = x.search(ids[:0], f.QueryBoxes[i])
			return work.Tally{Hits: len(ids)}
		}),
		work.Sphere: asking(func(x *index[T, V], i int) work.Tally {
			ids = x.inSphere(ids[:0], f.Spheres[i], f.Boxes)
			return work.Tally{Hits: len(ids)}
		}),
		work.Ray:     asking(func(x *index[T, V], i int) work.Tally { return x.closest(&f.Rays[i]) }),
		work.Nearest: asking(func(x *index[T, V], i int) work.Tally { return x.nearest(f.Points[i]) }),
		work.Pairs: func() (timedPass, error) {
			x := loaded()
			boxes := f.inOrder(f.Boxes)
			var finder pairFinder[T, V]
			return timed(func(n int) (work.Tally, error) { return finder.find(x, boxes[:n], f.order), nil }), nil
		},
		work.Load:   building(f, p.load),
		work.Insert: building(f, p.insert),
	}
}

func building[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V], prepare maker[T, V]) setup {
	return ready(func(n int) (outcome, error) {
		build := prepare(f.Boxes[:n])
		return clock(func() work.Tally { return work.Tally{Hits: build().size} }), nil
	})
}

// reloading does a frame by building a new tree, which for R-trees beats moving every item.
func reloading[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V], prepare maker[T, V]) func() (nextFrame, error) {
	var finder pairFinder[T, V]
	return func() (nextFrame, error) {
		m := f.motion()
		return func() (outcome, error) {
			m.Bounce()
			boxes := f.inOrder(m.Boxes)
			build := prepare(boxes)
			// The new tree's ids are positions in boxes, and m.IDs counts up from 0.
			return clock(func() work.Tally { return finder.find(build(), boxes, m.IDs) }), nil
		}, nil
	}
}

// pairFinder lists pairs with one query for each item, as no Go peer can cross a tree with itself.
type pairFinder[T broadside.Float, V broadside.Vec[T]] struct {
	near  []int32
	pairs []broadside.Pair
}

func (f *pairFinder[T, V]) find(x index[T, V], boxes []broadside.Box[T, V], ids []int32) work.Tally {
	f.pairs = f.pairs[:0]
	for i, b := range boxes {
		f.near = x.search(f.near[:0], b)
		for _, other := range f.near {
			if ids[i] < other {
				f.pairs = append(f.pairs, broadside.Pair{A: ids[i], B: other})
			}
		}
	}
	return work.Tally{Hits: len(f.pairs)}
}

func (x *index[T, V]) inSphere(dst []int32, s broadside.Sphere[T, V], boxes []broadside.Box[T, V]) []int32 {
	if x.within != nil {
		return x.within(dst, s)
	}
	for _, id := range x.search(dst, around(s)) {
		if distSq(&boxes[id], s.Center) <= s.Radius*s.Radius {
			dst = append(dst, id)
		}
	}
	return dst
}
