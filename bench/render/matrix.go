package main

import (
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
)

var matrixRows = []entry{
	{"Flat box scan, per box", "scan-box"},
	{"Flat sphere scan, per box", "scan-sphere"},
	{"Flat ray scan, per box", "scan-ray"},
	{"Box query", "box"},
	{"Box query, batched", "box-batch"},
	{"Sphere query", "sphere"},
	{"Sphere query by `Each`", "sphere-each"},
	{"Closest ray", "ray"},
	{"Short sweep", "sweep"},
	{"Short frustum", "frustum"},
	{"8 nearest", "nearest"},
	{"All pairs, per item", "pairs"},
	{"Pairs with no index, per box", "lone-pairs"},
	{"`Load`, per item", "load"},
	{"`Optimize`, per item", "optimize"},
	{"`MarshalBinary`, per item", "save"},
	{"`UnmarshalBinary`, per item", "open"},
	{"`Insert`", "insert"},
	{"`Remove`, and `Insert` far away", "churn"},
	{"`Update` by a small step", "move"},
	{"Best frame: `UpdateAll` and pairs", "frame"},
	{"Best frame: `MoveAll` and a step", "step"},
	{"The same when 1% move", "step-1%"},
	{"Mesh: closest ray", "mesh-ray"},
	{"Mesh: closest ray, batched", "mesh-ray-batch"},
	{"Mesh: any hit", "mesh-any"},
	{"Mesh: closest point", "mesh-point"},
	{"Mesh: capsule cast", "capsule-cast"},
	{"Mesh: capsule overlaps", "capsule-overlaps"},
	{"Mesh: build, per triangle", "mesh-build"},
}

// column names the CPU and the back end of a file.
func (f *file) column() string {
	backend := f.config["backend"]
	if f.config["goarch"] == "wasm" {
		backend = "WebAssembly " + backend
	}
	return f.config["cpu"] + ", " + backend
}

// matrixTable leaves a cell empty if its file lacks the operation, so that an older file stays of use.
func matrixTable(r *results) string {
	titles, widths := []string{"float32, 2D / 3D"}, []string{"float64 over float32, the median row"}
	for _, f := range r.matrices {
		titles, widths = append(titles, plain(f.column())), append(widths, f.costOfWidth())
	}
	t := newTable(1, titles...)
	for _, row := range matrixRows {
		cells := []string{row.title}
		for _, f := range r.matrices {
			var times []string
			for _, b := range f.find(row.labels, "float32") {
				times = append(times, b.time())
			}
			cells = append(cells, strings.Join(times, " / "))
		}
		t.row(cells...)
	}
	t.row(widths...)
	if !slices.ContainsFunc(r.matrices, func(f *file) bool { return f.config["backend"] == "neon" }) {
		t.WriteString("\n**NEON is untimed.** It is tested only under emulation, and no one has stored a run on an Arm CPU.\n")
	}
	return t.String()
}

// costOfWidth returns the median of the times in float64 over those in float32.
func (f *file) costOfWidth() string {
	var ratios []float64
	for _, wide := range f.find("float64") {
		for _, narrow := range f.find(wide.label("op"), wide.label("dims"), "float32") {
			ratios = append(ratios, wide.mean/narrow.mean)
		}
	}
	if len(ratios) == 0 {
		return ""
	}
	return ratio(measure.Median(ratios))
}

func matrixChart(r *results) string {
	c := chart{title: "Work done per second, by CPU and back end: longer is faster", subtitle: "float32, one thread"}
	for _, f := range r.matrices {
		c.series = append(c.series, f.column())
	}
	charted := strings.Fields("scan-box box box-batch ray nearest pairs lone-pairs load step mesh-ray capsule-cast")
	for _, row := range matrixRows {
		if !slices.Contains(charted, row.labels) {
			continue
		}
		c.add(row.title, func(series int, dims string) (b bar) {
			for _, found := range r.matrices[series].find(row.labels, dims, "float32") {
				b.ns = found.mean
			}
			return b
		})
	}
	return c.svg()
}
