package main

import "github.com/broadside/broadside/bench/internal/work"

// operation is a row of the report.
type operation struct {
	name, title string
	verb        work.Verb
	must, goal  float64 // how many times as fast as the fastest peer; 0 if none is set
	points      bool    // on the boxes' centres, for the libraries that hold only points
	scalar      bool    // on the scalar back end, against tidwall/rtree alone
}

var operations = []operation{
	{name: "box", title: "Box query", verb: work.Box, must: 2.5, goal: 5},
	{name: "box-batch", title: "Box query, batched", verb: work.Batch, must: 6, goal: 12},
	{name: "sphere", title: "Sphere query", verb: work.Sphere, must: 2.5, goal: 5},
	{name: "ray", title: "Closest ray", verb: work.Ray, must: 1.3, goal: 2.5},
	{name: "nearest", title: "8 nearest", verb: work.Nearest, must: 2.5, goal: 5},
	{name: "pairs", title: "All pairs, per item", verb: work.Pairs, must: 5, goal: 10},
	{name: "frame", title: "Frame: all move, all pairs", verb: work.Frame, must: 5, goal: 10},
	{name: "load", title: "Bulk load, per item", verb: work.Load, must: 1.5, goal: 3},
	{name: "insert", title: "One insert", verb: work.Insert, must: 1, goal: 2},
	{name: "scan", title: "Flat box scan, per box", verb: work.Scan, must: 10, goal: 20},
	{name: "nearest-points", title: "8 nearest points", verb: work.Nearest, points: true},
	{name: "load-points", title: "Bulk load of points, per item", verb: work.Load, points: true},
	{name: "box-scalar", title: "Box query, scalar back end", verb: work.Box, must: 1, scalar: true},
}

// The operation "frame" is the mean of a run, and these follow it from the same run.
var (
	slowFrame  = operation{name: "frame-99%", title: "Frame: 99th percentile", verb: work.Frame}
	worstFrame = operation{name: "frame-worst", title: "Frame: the worst", verb: work.Frame}
)
