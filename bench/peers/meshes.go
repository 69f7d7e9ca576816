package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// mostMeshQueries is enough queries that no CPU learns their branches.
const mostMeshQueries = 20_000

const meshMethod = `
Broadside is package mesh on %v. Embree has its own triangles and default settings, and casts one ray a call. "BVH" is
an optimized trees.BVH with the test of each face in Go. Times are for a query or, in a build, a face: the best of
alternating rounds on one thread, with answers compared. A lead is how many times as fast Broadside is.
`

// contest is one operation on one mesh: a peer's way to do it, and Broadside's.
type contest struct {
	units  int
	peer   string
	theirs timedPass
	ours   []meshCall
}

// meshCall is one way for Broadside to do an operation, and a row of the table.
type meshCall struct {
	name string
	pass work.Pass
}

// meshOperation prepares a contest on a subject.
type meshOperation[S any] struct {
	name    string
	prepare func(S) (contest, error)
}

// meshRun is a run of the benchmark of meshes.
type meshRun struct {
	*options
	jobs         []measure.Job
	times, leaks *measure.Table
	lines        bytes.Buffer // the times again, for benchstat
}

// runMeshes is run for -meshes.
func runMeshes(o *options, out, progress io.Writer) error {
	r := &meshRun{options: o, times: measure.NewTable("Mesh", "Faces", "Operation", "Call"), leaks: measure.NewTable("Mesh", "Rays")}
	r.times.Columns("Broadside", "Peer", "Its time", "Lead", "Hits")
	for _, s := range solids(o) {
		defer s.embree.stop()
		addJobs(r, s.name, len(s.triangles), s, solidOperations)
		if o.Filter.Takes("leaks", s.name) {
			r.jobs = append(r.jobs, measure.Job{Labels: []string{"leaks", s.name}, Run: func() error { return s.countLeaks(r.leaks) }})
		}
	}
	a, err := newAtlas(o)
	if err != nil {
		return err
	}
	addJobs(r, a.name, len(a.segments), a, outlineOperations)
	if len(r.jobs) == 0 {
		return o.Filter.ErrNothing()
	}
	err = measure.RunAll(r.jobs, progress)
	if o.Benchstat {
		measure.WriteBenchstatMachine(out)
		fmt.Fprint(out, &r.lines)
		return err
	}
	measure.WriteMachine(out)
	fmt.Fprintf(out, meshMethod, kernels.Active())
	r.times.Write(out, "Meshes")
	r.leaks.Write(out, "Rays that leave a closed mesh through a vertex or an edge")
	return err
}

// addJobs adds the operations on a subject that the filter takes.
func addJobs[S any](r *meshRun, name string, faces int, subject S, operations []meshOperation[S]) {
	for _, op := range operations {
		if !r.Filter.Takes(op.name, name) {
			continue
		}
		r.jobs = append(r.jobs, measure.Job{Labels: []string{op.name, name}, Run: func() error {
			c, err := op.prepare(subject)
			if err == nil {
				err = r.measure(c, name, fmt.Sprint(faces), op.name)
			}
			if err != nil {
				return fmt.Errorf("%s on %s: %w", op.name, name, err)
			}
			return nil
		}})
	}
}

// measure times a contest, and adds a row for each of Broadside's calls.
func (r *meshRun) measure(c contest, name, faces, operation string) error {
	want, err := c.theirs(c.units)
	if err != nil {
		return err
	}
	agreeing := func(pass timedPass) measure.Trial {
		return func() (measure.Sample, error) {
			got, err := pass(c.units)
			if err == nil && !nearly(got.Tally, want.Tally) {
				err = fmt.Errorf("%w: %+v, where %s has %+v", errDiffers, got.Tally, c.peer, want.Tally)
			}
			return measure.Sample{Elapsed: got.elapsed, Units: c.units}, err
		}
	}
	trials := []measure.Trial{agreeing(c.theirs)}
	for _, call := range c.ours {
		trials = append(trials, agreeing(timed(call.pass)))
	}
	plan := r.plan
	plan.Limit = time.Minute
	results, err := plan.Alternate(trials...)
	if err != nil {
		return err
	}
	theirs := results[0].Best()
	for i, call := range c.ours {
		row, ours := []string{name, faces, operation, call.name}, results[1+i].Best()
		r.times.Set(row, "Broadside", measure.Time(ours))
		r.times.Set(row, "Peer", c.peer)
		r.times.Set(row, "Its time", measure.Time(theirs))
		r.times.Set(row, "Lead", measure.Number(theirs/ours)+"x")
		r.times.Set(row, "Hits", fmt.Sprint(want.Hits))
		label := measure.Name("Meshes", "mesh", name, "op", operation, "call", call.name, "against", c.peer)
		measure.WriteTime(&r.lines, label+"/by=Broadside", c.units, ours)
		measure.WriteTime(&r.lines, label+"/by=peer", c.units, theirs)
	}
	return nil
}

// nearly reports whether two libraries agree. A query that grazes an edge may hit in one, and go on in the other.
func nearly(got, want work.Tally) bool {
	return max(got.Hits-want.Hits, want.Hits-got.Hits) <= want.Hits/5000 && math.Abs(got.Distance-want.Distance) <= want.Distance/1000
}
