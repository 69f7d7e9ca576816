package main

import "github.com/broadside/broadside/bench/internal/work"

// operation is a row of the report.
type operation struct {
	name   string
	verb   work.Verb
	points bool // on the boxes' centres, for the libraries that hold only points
	scalar bool // on the scalar back end, against tidwall/rtree alone
}

var operations = []operation{
	{name: "box", verb: work.Box},
	{name: "box-batch", verb: work.Batch},
	{name: "sphere", verb: work.Sphere},
	{name: "ray", verb: work.Ray},
	{name: "nearest", verb: work.Nearest},
	{name: "pairs", verb: work.Pairs},
	{name: "frame", verb: work.Frame},
	{name: "load", verb: work.Load},
	{name: "insert", verb: work.Insert},
	{name: "scan", verb: work.Scan},
	{name: "nearest-points", verb: work.Nearest, points: true},
	{name: "load-points", verb: work.Load, points: true},
	{name: "box-scalar", verb: work.Box, scalar: true},
}

// The operation "frame" is the mean of a run, and these follow it from the same run.
var (
	slowFrame  = operation{name: "frame-99%", verb: work.Frame}
	worstFrame = operation{name: "frame-worst", verb: work.Frame}
)
