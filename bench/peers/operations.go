package main

import (
	"math"
	"time"

	"github.com/broadside/broadside/bench/internal/work"
)

// verb is a kind of work that a library may be able to do.
type verb string

const (
	box     verb = "box"
	batch   verb = "batch"
	sphere  verb = "sphere"
	ray     verb = "ray"
	nearest verb = "nearest"
	pairs   verb = "pairs"
	frame   verb = "frame"
	load    verb = "load"
	insert  verb = "insert"
	scan    verb = "scan"
)

// operation is a row of the report.
type operation struct {
	name, title string
	verb        verb
	must, goal  float64 // how many times as fast as the fastest peer; 0 if none is set
	points      bool    // on the boxes' centres, for the libraries that hold only points
	scalar      bool    // on the scalar back end, against tidwall/rtree alone
}

var operations = []operation{
	{name: "box", title: "Box query", verb: box, must: 2.5, goal: 5},
	{name: "box-batch", title: "Box query, batched", verb: batch, must: 6, goal: 12},
	{name: "sphere", title: "Sphere query", verb: sphere, must: 2.5, goal: 5},
	{name: "ray", title: "Closest ray", verb: ray, must: 1.3, goal: 2.5},
	{name: "nearest", title: "8 nearest", verb: nearest, must: 2.5, goal: 5},
	{name: "pairs", title: "All pairs, per item", verb: pairs, must: 5, goal: 10},
	{name: "frame", title: "Frame: all move, all pairs", verb: frame, must: 5, goal: 10},
	{name: "load", title: "Bulk load, per item", verb: load, must: 1.5, goal: 3},
	{name: "insert", title: "One insert", verb: insert, must: 1, goal: 2},
	{name: "scan", title: "Flat box scan, per box", verb: scan, must: 10, goal: 20},
	{name: "nearest-points", title: "8 nearest points", verb: nearest, points: true},
	{name: "load-points", title: "Bulk load of points, per item", verb: load, points: true},
	{name: "box-scalar", title: "Box query, scalar back end", verb: box, must: 1, scalar: true},
}

// request asks for the first units of a verb's queries or items.
type request struct {
	units int
	frame int // where the boxes are, for the verb frame
}

// outcome is what a request took, and found.
type outcome struct {
	elapsed time.Duration
	work.Tally
}

// pass does a request.
type pass func(request) (outcome, error)

// ability is how a library does a verb.
type ability struct {
	start func() (pass, error) // builds what the pass needs
	whole bool                 // it cannot do a part of the work
}

// library is Broadside or a peer, bound to a scene.
type library struct {
	name      string
	native    bool
	abilities map[verb]ability
}

// ability falls back to single queries for a batch.
func (l *library) ability(v verb) (ability, bool) {
	a, ok := l.abilities[v]
	if !ok && v == batch {
		return l.ability(box)
	}
	return a, ok
}

func clock(f func() work.Tally) outcome {
	start := time.Now()
	t := f()
	return outcome{time.Since(start), t}
}

// timed is the pass that times all of f.
func timed(f func(n int) work.Tally) pass {
	return func(r request) (outcome, error) {
		return clock(func() work.Tally { return f(r.units) }), nil
	}
}

// agree compares tallies. Hits must be equal, except that libraries differ on rays that graze a box.
func agree(v verb, a, b work.Tally) bool {
	slack, tolerance := 0, 1e-5
	if v == ray {
		slack, tolerance = a.Hits/5000, 1e-3
	}
	return max(a.Hits-b.Hits, b.Hits-a.Hits) <= slack && math.Abs(a.Distance-b.Distance) <= tolerance*a.Distance
}
