package main

import (
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
)

func gamesTable(r *results) string {
	f := r.study("games")
	t := newTable(2, "Work", "Beside", "Time", "Lead")
	// add makes a row that has a figure for each of some spaces.
	add := func(title, peer, labels, ours, theirs string, in ...string) {
		var times, leads []string
		for _, dims := range in {
			b := f.one(labels, dims, ours)
			times, leads = append(times, b.time()), append(leads, ratio(f.one(labels, dims, theirs).mean/b.mean))
		}
		t.row(title, peer, strings.Join(times, " / "), strings.Join(leads, " / "))
	}
	add("A game's frame on meshes", "BVHs, with tests in Go", "GameFrame", "mesh", "bvh", "")
	for _, size := range []entry{{"100", "uniform-100"}, {"1,000", "uniform-1000"}, {"10,000", "uniform-10000"}} {
		add("`trees.AppendPairs`, "+size.title+" boxes, 2D / 3D", "A BVH's `Load` and `AppendPairs`", size.labels, "call", "tree", spaces...)
	}
	for _, size := range []entry{{"500", "500"}, {"2,000", "2000"}} {
		add("Scalar `trees.AppendPairs`, "+size.title+" boxes in 2D", "A plain grid in Go", size.labels, "call", "grid", "")
	}
	for _, shape := range []string{"box", "sphere", "ray"} {
		add("Scalar "+shape+" scan of 768 boxes, 2D / 3D", "A plain loop", shape, "scan", "loop", spaces...)
	}
	return t.String()
}

var (
	calm      = entry{"All bounce at up to 0.05", "calm"}
	respawn   = entry{"The same, and 1% are removed and added elsewhere", "respawn"}
	particles = entry{"Particles of one size bounce at up to 2", "particles"}
	tiles     = entry{"Static tiles, of which 100 are replaced", "tiles"}
	bySpace   = []entry{{"2D", "2D"}, {"3D", "3D"}}
)

func (f *file) frame(row, column string) string { return f.one(row, column).meanAndWorst() }

func framesTable(r *results) string {
	return grid("Mean frame, worst frame",
		[]entry{calm, respawn, particles, {"Only 500 move, the same ones each time", "few"}, tiles},
		[]entry{{"`BVH`, 2D", "BVH 2D"}, {"3D", "BVH 3D"}, {"`Broadphase`, 2D", "Broadphase 2D"}, {"3D", "Broadphase 3D"}},
		r.study("frames").frame)
}

func editsTable(r *results) string {
	return grid("Worst call, 2D / 3D",
		[]entry{{"`Insert`", "inserts"}, {"`Update`", "updates"}, {"`Remove`", "removes"}},
		[]entry{{"`BVH`", "BVH"}, {"`Grid`", "Grid"}, {"`Loose`", "Loose"}},
		func(row, column string) string {
			return both(func(dims string) string { return measure.Time(r.study("frames").one(row, column, dims).worst) })
		})
}

func stepTable(r *results) string {
	return grid("Mean frame, worst frame", []entry{
		{"20,000 bodies on one spot, whose four filters keep them apart", "heap-mixed 20k"},
		{"Eight worlds of 4,000 that share coordinates", "worlds"},
		{"10,000 bullets that ignore each other, at 50 overlaps each, and 100 targets", "bullets"},
		{"One mover over 40,000 tiles, under a resting trigger", "trigger"},
		{"100,000 bodies, of which a tenth move", "tenth"},
	}, bySpace, r.study("frames").frame)
}

func neighborsTable(r *results) string {
	return grid("Mean frame", []entry{
		{"A plain grid in Go", "neighbors-grid"},
		{"`UpdateAll` and `FindNeighbors`", "neighbors"},
		{"`Load` and `FindNeighbors`", "neighbors-load"},
		{"`Watch.Step` alone, for 1,000 views of about 100 points", "watch"},
	}, bySpace, func(row, column string) string { return r.study("frames").one(row, column).time() })
}

func tracesTable(r *results) string {
	return grid("Mean frame", []entry{
		{"Pyramid, 2D, 5,051 bodies", "pyramid2d"},
		{"Pyramid, 3D, 5,051 bodies", "pyramid3d"},
		{"Rain, 2D, 13,880 bodies", "rain2d"},
		{"Smash, 2D, 9,601 bodies", "smash2d"},
		{"Tumbler, 2D, 2,029 bodies", "tumbler2d"},
		{"Washer, 3D, 8,041 bodies", "washer3d"},
	}, []entry{{"`MoveAll` and a step", "trace-"}, {"`FollowAll` and a step", "follow-"}},
		func(row, column string) string { return r.study("traces").one(column + row).time() })
}

const overBVH = "Time over the BVH's, 2D / 3D"

var otherIndexes = []entry{{"`Loose`", "Loose"}, {"`Grid`", "Grid"}, {"`RTree`", "RTree"}}

func (f *file) overBVH(row, index string) string {
	return both(func(dims string) string { return ratio(f.one(row, index, dims).mean / f.one(row, "BVH", dims).mean) })
}

func indexesTable(r *results) string {
	return grid(overBVH, []entry{
		{"Box query", "box"},
		{"Box query, batched", "box-batch"},
		{"Sphere query", "sphere"},
		{"Closest ray", "ray"},
		{"8 nearest", "nearest"},
		{"All pairs", "pairs"},
		{"`Load`", "load"},
		{"`Insert`", "insert"},
		{"`Remove`, and `Insert` far away", "churn"},
		{"`Update` to anywhere", "teleport"},
		{"`Update` by a small step", "move"},
		{"Box query beside a writer", "reader"},
		{"That writer, per item", "writer"},
	}, otherIndexes, r.study("indexes").overBVH)
}

func indexFramesTable(r *results) string {
	return grid(overBVH, []entry{calm, respawn, particles, tiles}, otherIndexes[:2], r.study("indexes").overBVH)
}
