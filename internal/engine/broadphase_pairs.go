package engine

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/walk"
)

// allPairs returns the terms of a search for every pair that the filters allow.
//
// It brings the tree's summary up to date, which is the one write that a query makes. So it takes a lock.
func (p *Broadphase[T, V]) allPairs() walk.Terms {
	p.summarizing.Lock()
	defer p.summarizing.Unlock()
	terms := p.summarize()
	terms.All = true
	terms.Moved = p.bodies.Dynamic()
	return terms
}

// summarize brings the tree's summary up to date, and returns the terms that every search has.
func (p *Broadphase[T, V]) summarize() walk.Terms {
	f := p.index.forest
	f.Summarize(p.bodies)
	return walk.Terms{Marks: f.Summary.Marks, Rules: f.Summary.Rules, MaxPairs: math.MaxInt64, Workers: p.searcher.workers}
}

// AppendPairs appends each pair of bodies whose boxes overlap and that Ignore, Group and Static allow,
// once, with A < B. It sees the bodies as they are now, and changes no contact.
func (p *Broadphase[T, V]) AppendPairs(dst []broadside.Pair) []broadside.Pair {
	t := p.searcher.read()
	terms := p.allPairs()
	dst, _ = walk.Prune(dst, t, &terms)
	return dst
}

// EachPair calls f for each pair of AppendPairs, in its order and in bounded memory, until f returns false.
func (p *Broadphase[T, V]) EachPair(f func(broadside.Pair) bool) {
	t := p.searcher.enter()
	defer p.searcher.leave()
	terms := p.allPairs()
	walk.EachPruned(t, &terms, f)
}
