package main

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
)

// embreeOnMeshes is the program in harness/triangles.cpp.
var embreeOnMeshes = nativePeer{name: "Triangles", flags: (*builder).embreeFlags}

// mostMeshRays is enough rays that no CPU learns their branches.
const mostMeshRays = 20_000

// meshOperation is a row of the table of meshes.
type meshOperation struct {
	name        string
	verb        work.Verb // Embree's
	scale, tMax float32   // of the rays: see scene.Mesh.Rays
	ours        []meshCall
}

// meshCall is one way for Broadside to do an operation.
type meshCall struct {
	name string
	must float64 // its lead over Embree with a callback; 0 if none is set
	run  func(*tracer, []ray3) (work.Tally, error)
}

var (
	endless      = float32(math.Inf(1))
	closestCalls = []meshCall{{"First", 0.65, (*tracer).closest}, {"FirstBatch", 1, (*tracer).closestInBatches}}

	meshOperations = []meshOperation{
		{"closest-inside", "closest", 1, endless, closestCalls},
		{"closest-around", "closest", 3, endless, closestCalls},
		{"any", "any", 1, 1, []meshCall{{"First", 0, (*tracer).blocked}, {"FirstBatch", 0, (*tracer).blockedInBatches}}},
		{"build", "build", 1, 1, []meshCall{{"Optimize", 0.5, (*tracer).optimize}}},
	}
)

const meshMethod = `
Broadside is an optimized BVH on %v, with a triangle test in Go. "Callback" is Embree with the same test in C++,
and "Own" is Embree with its own triangles. Times are for a ray or, in a build, a triangle: the best of alternating
rounds on one thread, with answers compared. A ray starts in the mesh's bounds, or for closest-around in three times
those, and aims at a point within them, where one for "any" ends. A lead is how many times as fast Broadside is.
`

// runMeshes is run for -meshes.
func runMeshes(o *options, out, progress io.Writer) error {
	table := measure.NewTable("Mesh", "Triangles", "Operation", "Call")
	var jobs []measure.Job
	for _, source := range o.Files.Or([]work.Source{{Name: "building"}}, o.Full) {
		mesh := source.Mesh()
		for _, op := range meshOperations {
			if len(mesh) > 0 && o.Filter.Takes(op.name, source.Name) {
				jobs = append(jobs, measure.Job{Labels: []string{op.name, source.Name}, Run: func() error {
					return op.measure(o, table, source.Name, mesh)
				}})
			}
		}
	}
	if len(jobs) == 0 {
		return errors.New("no mesh to measure: -scene needs an OBJ file, and -filter takes the names of meshes and operations")
	}
	err := measure.RunAll(jobs, progress)
	measure.WriteMachine(out)
	fmt.Fprintf(out, meshMethod, kernels.Active())
	table.Write(out, "Meshes")
	return err
}

// measure adds an operation's rows for one mesh.
func (op meshOperation) measure(o *options, table *measure.Table, name string, mesh scene.Mesh) error {
	program, err := o.builder.build(embreeOnMeshes, space{dims: 3})
	if err != nil {
		return fmt.Errorf("meshes need Embree: %w", err)
	}
	embree := &process{program: program}
	if err := embree.start(); err != nil {
		return err
	}
	defer embree.stop()
	rays := mesh.Rays(min(o.queries, mostMeshRays), op.scale, op.tMax)
	c := &tracer{mesh: mesh}
	err = errors.Join(
		embree.send(fmt.Sprintln(len(mesh), len(rays)), raw(mesh)),
		embree.send("rays\n", raw(rays)),
		c.tree.Load(scene.Items(mesh.Boxes())))
	if err != nil {
		return err
	}
	c.tree.Optimize()

	passes := []timedPass{
		func(int) (outcome, error) { return embree.ask(op.verb, 0) },
		func(int) (outcome, error) { return embree.ask(op.verb, 1) },
	}
	for _, call := range op.ours {
		passes = append(passes, timed(func(int) (work.Tally, error) { return call.run(c, rays) }))
	}
	units := len(rays)
	if op.verb == "build" {
		units = len(mesh)
	}
	times, hits, err := timeAgreeing(o.plan, passes, units)
	if err != nil {
		return fmt.Errorf("%s on %s: %w", op.name, name, err)
	}
	for i, call := range op.ours {
		call.fill(table, []string{name, fmt.Sprint(len(mesh)), op.name, call.name}, times[2+i], times[0], times[1], hits)
	}
	return nil
}

// timeAgreeing returns the best time for a unit of each pass, and the hits of the first, which all must agree with.
// A ray that grazes an edge may hit in one library, and go on in another.
func timeAgreeing(plan measure.Plan, passes []timedPass, units int) (times []float64, hits int, err error) {
	want, err := passes[0](units)
	if err != nil {
		return nil, 0, err
	}
	var trials []measure.Trial
	for _, pass := range passes {
		trials = append(trials, func() (measure.Sample, error) {
			got, err := pass(units)
			near := max(got.Hits-want.Hits, want.Hits-got.Hits) <= want.Hits/5000 && math.Abs(got.Distance-want.Distance) <= want.Distance/1000
			if err == nil && !near {
				err = fmt.Errorf("%w: %+v, where Embree with a callback has %+v", errDiffers, got.Tally, want.Tally)
			}
			return measure.Sample{Elapsed: got.elapsed, Units: units}, err
		})
	}
	plan.Limit = plan.Span
	results, err := plan.Alternate(trials...)
	for _, samples := range results {
		times = append(times, samples.Best())
	}
	return times, want.Hits, err
}

func (call meshCall) fill(table *measure.Table, row []string, ours, callback, own float64, hits int) {
	table.Set(row, "Broadside", measure.Time(ours))
	table.Set(row, "Callback", measure.Time(callback))
	table.Set(row, "Own", measure.Time(own))
	table.Set(row, "Lead on callback", measure.Number(callback/ours)+"x")
	table.Set(row, "Lead on own", measure.Number(own/ours)+"x")
	table.Set(row, "Hits", fmt.Sprint(hits))
	if call.must == 0 {
		return
	}
	table.Set(row, "Must", fmt.Sprint(call.must, "x"))
	if callback/ours < call.must {
		table.Set(row, "Verdict", "MISSED")
	} else {
		table.Set(row, "Verdict", "must met")
	}
}
