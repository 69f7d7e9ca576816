package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
)

// limit is a bound on a figure.
type limit struct {
	value   float64
	atLeast bool
}

func atMost(x float64) limit  { return limit{x, false} }
func atLeast(x float64) limit { return limit{x, true} }

func (l limit) met(figure float64) bool {
	if l.atLeast {
		return figure >= l.value
	}
	return figure <= l.value
}

func (l limit) String() string {
	if l.atLeast {
		return fmt.Sprint("≥ ", l.value)
	}
	return fmt.Sprint("≤ ", l.value)
}

// quotient is a figure, with what it was divided from.
type quotient struct {
	figure float64
	from   string
}

// targets is a run of the ratios that need no other library.
type targets struct {
	*options
	size          int // of the usual scene
	jobs          []measure.Job
	table, legend *measure.Table
	met, missed   int
}

// target is a kind of ratio, and its limit.
type target struct {
	name, about string
	limit       limit
}

func planTargets(o *options, size int) (*targets, []measure.Job) {
	t := &targets{
		options: o, size: size,
		table:  measure.NewTable("Target", "Case", "Space"),
		legend: measure.NewTable("Target", "Figure"),
	}
	addTargets[[2]float32, [2]float64](t)
	addTargets[[3]float32, [3]float64](t)
	jobs := t.jobs
	t.jobs = nil
	return t, jobs
}

func addTargets[V broadside.Vec[float32], Wide broadside.Vec[float64]](t *targets) {
	dims, _ := work.Labels[float32, V]()
	s := &suite[V]{t, dims, uniformRig[float32, V](t.size)}
	s.addQueries()
	s.addAgeing()
	s.addBroadphase()
	addWidths(s, uniformRig[float64, Wide](t.size))
	s.addScaling()
	s.addDegenerate()
}

func uniformRig[T broadside.Float, V broadside.Vec[T]](n int) func() *rig[T, V] {
	return sync.OnceValue(func() *rig[T, V] { return newRig(scene.Uniform[T, V](n, queryCount)) })
}

// suite is the targets of one dimension, in float32.
type suite[V broadside.Vec[float32]] struct {
	*targets
	dims  string
	usual func() *rig[float32, V]
}

// add plans one case of a target, if the filter takes it.
func (s *suite[V]) add(t target, find func() (quotient, error), detail ...string) {
	labels := slices.Concat([]string{t.name}, detail, []string{s.dims})
	if !s.filter.Takes(labels...) {
		return
	}
	results, row := s.targets, []string{t.name, strings.Join(detail, " "), s.dims}
	s.jobs = append(s.jobs, measure.Job{Labels: labels, Run: func() error {
		q, err := find()
		if err == nil {
			results.record(t, row, q)
		}
		return err
	}})
}

func (t *targets) record(of target, row []string, q quotient) {
	verdict := "met"
	if of.limit.met(q.figure) {
		t.met++
	} else {
		verdict = "MISSED"
		t.missed++
	}
	t.table.Set(row, "From", q.from)
	t.table.Set(row, "Figure", measure.Number(q.figure))
	t.table.Set(row, "Limit", of.limit.String())
	t.table.Set(row, "Verdict", verdict)
	t.legend.Set([]string{of.name, of.about}, "", "")
}

func (t *targets) write(w io.Writer) {
	measure.WriteMachine(w)
	fmt.Fprintf(w, "\nUnless a row says otherwise: %s uniform boxes, float32, a BVH with default options, on %v.\n",
		work.Count(t.size), kernels.Active())
	t.legend.Write(w, "Targets")
	t.table.Write(w, fmt.Sprintf("%d met, %d missed", t.met, t.missed))
}

// lazyTrial puts off the setup of a trial until its job runs.
type lazyTrial func() (measure.Trial, error)

func on[T broadside.Float, V broadside.Vec[T]](r func() *rig[T, V], s structure, setup setup[T, V]) lazyTrial {
	return func() (measure.Trial, error) { return setup(r(), s) }
}

// whole makes a pass the unit of a trial.
func (l lazyTrial) whole() (measure.Trial, error) {
	trial, err := l()
	return func() (measure.Sample, error) {
		s, err := trial()
		return measure.Sample{Elapsed: s.Elapsed, Units: 1}, err
	}, err
}

// ratio divides the times of two trials that alternate.
func (t *targets) ratio(over, under lazyTrial) func() (quotient, error) {
	return func() (quotient, error) {
		top, err := over()
		if err != nil {
			return quotient{}, err
		}
		bottom, err := under()
		if err != nil {
			return quotient{}, err
		}
		results, err := t.plan.Alternate(top, bottom)
		if err != nil {
			return quotient{}, err
		}
		a, b := results[0].Best(), results[1].Best()
		return quotient{a / b, measure.Time(a) + " / " + measure.Time(b)}, nil
	}
}
