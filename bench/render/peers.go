package main

import (
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
)

var peerRows = []entry{
	{"Box query, about 8 hits", "box"},
	{"Box query, batched", "box-batch"},
	{"Sphere query", "sphere"},
	{"Closest ray", "ray"},
	{"8 nearest", "nearest"},
	{"All pairs, per item", "pairs"},
	{"All move, then all pairs: mean frame", "frame"},
	{"The worst of those frames", "frame-worst"},
	{"Bulk load, per item", "load"},
	{"One insert", "insert"},
	{"Flat box scan, per box", "scan"},
	{"Box query, scalar back end", "box-scalar"},
}

// peerNames has what a benchmark's name cannot spell.
var peerNames = strings.NewReplacer("tidwall_rtree", "tidwall/rtree", "_", " ")

func isNative(library string) bool {
	return library == "Embree" || library == "Boost" || library == "Bullet"
}
func isGo(library string) bool { return !isNative(library) }
func isAny(string) bool        { return true }

// fastest returns the best of the peers that pass a test, if there is one.
func (f *file) fastest(among func(library string) bool, phrases ...string) (best bar) {
	for _, b := range f.find(phrases...) {
		if library := b.label("by"); library != "Broadside" && among(library) && (best.ns == 0 || b.mean < best.ns) {
			best = bar{peerNames.Replace(library), b.mean}
		}
	}
	return best
}

// lead returns how many times as fast Broadside is as the fastest peer.
func (f *file) lead(phrases ...string) float64 {
	return f.fastest(isAny, phrases...).ns / f.one(append(phrases, "Broadside")...).mean
}

// leadTable has Broadside's time in each dimension, and the cells that more adds.
func leadTable(f *file, titles []string, rows []entry, more func(op, dims string) []string) string {
	t := newTable(1, titles...)
	for _, row := range rows {
		cells := []string{row.title}
		for _, dims := range spaces {
			if len(f.find(row.labels, dims)) == 0 && dims == "3D" { // not every peer has three dimensions
				cells = append(cells, make([]string, len(cells)-1)...)
				continue
			}
			cells = append(cells, f.one(row.labels, dims, "Broadside").time())
			cells = append(cells, more(row.labels, dims)...)
		}
		t.row(cells...)
	}
	return t.String()
}

func peersTable(r *results) string {
	f := r.study("peers")
	titles := []string{"Operation", "2D", "Fastest peer", "Lead", "3D", "Fastest peer", "Lead"}
	return leadTable(f, titles, peerRows, func(op, dims string) []string {
		peer := f.fastest(isAny, op, dims)
		return []string{peer.label + " " + measure.Time(peer.ns), ratio(f.lead(op, dims))}
	})
}

func headlinesTable(r *results) string {
	f := r.study("peers")
	titles := []string{"100,000 float32 boxes, beside the fastest of Embree, Boost, Bullet and the Go indexes", "2D", "Times as fast", "3D", "Times as fast"}
	rows := slices.DeleteFunc(slices.Clone(peerRows), func(e entry) bool {
		return slices.Contains([]string{"sphere", "pairs", "scan", "box-scalar"}, e.labels)
	})
	return leadTable(f, titles, rows, func(op, dims string) []string { return []string{ratio(f.lead(op, dims))} })
}

func peersChart(r *results) string {
	f := r.study("peers")
	c := chart{
		title:    "Work done per second, beside the fastest peers: longer is faster",
		subtitle: "100,000 uniform boxes, float32, one thread of " + f.column(),
		series:   []string{"Broadside", "Fastest C++ peer", "Fastest Go peer"},
	}
	for _, row := range peerRows {
		c.add(row.title, func(series int, dims string) (b bar) {
			if series > 0 {
				return f.fastest([]func(string) bool{1: isNative, 2: isGo}[series], row.labels, dims)
			}
			for _, ours := range f.find(row.labels, dims, "Broadside") {
				b = bar{"Broadside", ours.mean}
			}
			return b
		})
	}
	return c.svg()
}

// lossesTable lists each peer that is faster at something on boxes.
func lossesTable(r *results) string {
	t := newTable(3, "Operation", "Scene", "Peer", "Lead, 2D / 3D")
	for _, row := range peerRows {
		for _, f := range []*file{r.study("peers"), r.study("losses")} {
			for _, scene := range values(f.find(row.labels), "scene") {
				for _, peer := range values(f.find(row.labels, scene), "by") {
					var leads []string
					lost := false
					for _, theirs := range f.find(row.labels, scene, peer) {
						lead := theirs.mean / f.one(row.labels, scene, theirs.label("dims"), "Broadside").mean
						leads, lost = append(leads, ratio(lead)), lost || lead < 1
					}
					if lost {
						t.row(row.title, scene, peerNames.Replace(peer), strings.Join(leads, " / "))
					}
				}
			}
		}
	}
	return t.String()
}

var meshRows = []entry{
	{"Closest hit of a ray from inside the bounds", "closest-inside First"},
	{"The same, batched", "closest-inside FirstBatch"},
	{"Closest hit of a ray from around them", "closest-around First"},
	{"The same, batched", "closest-around FirstBatch"},
	{"Any hit between two points", "any Any"},
	{"The same, batched", "any AnyBatch"},
	{"Closest point", "point First Embree"},
	{"Build, per triangle", "build"},
	{"Closest hit among 300 instances", "instances-closest First"},
	{"The same, batched", "instances-closest FirstBatch"},
	{"Cast of a ball", "cast-ball"},
	{"Cast of a capsule", "cast-capsule"},
	{"Overlaps of a ball", "overlap-ball"},
	{"Overlaps of a capsule", "overlap-capsule"},
	{"2D outlines: closest hit of a ray", "closest First"},
	{"The same, batched", "closest FirstBatch"},
	{"2D outlines: closest point", "point First BVH"},
	{"2D outlines: `Contains`", "contains"},
}

// meshLeads returns Broadside's result on the first mesh, and its lead on each.
func meshLeads(f *file, labels string) (first benchmark, leads []float64) {
	found := f.find(labels, "Broadside")
	if len(found) == 0 {
		return f.one(labels), nil
	}
	for _, ours := range found {
		leads = append(leads, f.one(labels, ours.label("mesh"), "peer").mean/ours.mean)
	}
	return found[0], leads
}

func meshesTable(r *results) string {
	t := newTable(2, "Operation", "Peer", "Time", "Lead")
	for _, row := range meshRows {
		first, leads := meshLeads(r.study("meshes"), row.labels)
		t.row(row.title, first.label("against"), first.time(), span(leads))
	}
	return t.String()
}

const (
	stock      = "Stock"
	plainStack = "Stock,_stack_not_allocating"
)

// engineLead is over the stock engine that does not allocate.
func engineLead(f *file, world, part string) float64 {
	return f.one(world, part, plainStack).mean / f.one(world, part, "Broadside").mean
}

func engineTable(r *results) string {
	f := r.study("engine")
	t := newTable(1, "Whole step / its broad phase", "Stock", "Stock, not allocating", "Broadside", "Lead")
	for _, world := range values(f.benchmarks, "world") {
		cells := []string{world}
		for _, by := range []string{stock, plainStack, "Broadside"} {
			cells = append(cells, f.one(world, by, "step").time()+" / "+f.one(world, by, "broad").time())
		}
		t.row(append(cells, ratio(engineLead(f, world, "step"))+" / "+ratio(engineLead(f, world, "broad")))...)
	}
	return t.String()
}

// workTable sums up the studies of real work.
func workTable(r *results) string {
	t := newTable(2, "Other work", "Beside", "Times as fast")
	for _, row := range []entry{
		{"[The closest triangle](docs/performance.md#meshes) on a ray", "closest-inside First"},
		{"The same, batched", "closest-inside FirstBatch"},
		{"The closest point of a mesh", "point First Embree"},
	} {
		_, leads := meshLeads(r.study("meshes"), row.labels)
		t.row(row.title, "Embree", span(leads))
	}
	games := r.study("games")
	t.row("[A game's frame](docs/performance.md#games) of walkers, shots and sight lines on meshes", "Our BVH, with tests in Go",
		ratio(games.one("GameFrame bvh").mean/games.one("GameFrame mesh").mean))
	engine, leads := r.study("engine"), map[string][]float64{}
	for _, b := range engine.find("Broadside") {
		leads[b.label("part")] = append(leads[b.label("part")], engineLead(engine, b.label("world"), b.label("part")))
	}
	t.row("[The broad phase of a Go port of Box2D](docs/performance.md#a-real-engine), in five worlds", "Its own tree, made not to allocate", span(leads["broad"]))
	t.row("That engine's whole step", "The same", span(leads["step"]))
	return t.String()
}
