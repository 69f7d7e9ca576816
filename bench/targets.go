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

// targets is the report of -targets: the ratios that need no other library.
type targets struct {
	*options
	size   int // of the usual scene
	legend *measure.Table
	rows   [][]string // the labels of each check
	checks []check
}

// target is a kind of ratio, and its limit.
type target struct {
	name, about string
	limit       limit
}

func planTargets(o *options, size int) (*targets, []measure.Job) {
	t := &targets{options: o, size: size, legend: measure.NewTable("Target", "Figure")}
	return t, slices.Concat(targetJobs[vec2, [2]float64](t), targetJobs[vec3, [3]float64](t))
}

func targetJobs[V broadside.Vec[float32], Wide broadside.Vec[float64]](t *targets) []measure.Job {
	dims, _ := work.Labels[float32, V]()
	s := &suite[V]{targets: t, dims: dims, usual: uniformFixture[float32, V](t.size)}
	s.addQueries()
	s.addAgeing()
	s.addBroadphase()
	addWidths(s, uniformFixture[float64, Wide](t.size))
	s.addScaling()
	s.addDegenerate()
	return s.takeJobs()
}

func uniformFixture[T broadside.Float, V broadside.Vec[T]](n int) func() *work.Fixture[T, V] {
	return sync.OnceValue(func() *work.Fixture[T, V] { return work.NewFixture(scene.Uniform[T, V](n, queryCount)) })
}

// suite is the targets of one dimension, in float32.
type suite[V broadside.Vec[float32]] struct {
	*targets
	dims  string
	usual func() *work.Fixture[float32, V]
	jobs  []measure.Job
}

// takeJobs leaves s without its jobs, so that each one's scenes can be freed once it has run.
func (s *suite[V]) takeJobs() []measure.Job {
	jobs := s.jobs
	s.jobs = nil
	return jobs
}

// add plans one case of a target, if the filter takes it.
func (s *suite[V]) add(t target, find func() (quotient, error), detail ...string) {
	labels := slices.Concat([]string{t.name}, detail, []string{s.dims})
	if !s.Filter.Takes(labels...) {
		return
	}
	results := s.targets
	row := []string{t.name, strings.Join(detail, " "), s.dims}
	s.jobs = append(s.jobs, measure.Job{Labels: labels, Run: func() error {
		q, err := find()
		if err == nil {
			results.record(t, row, q)
		}
		return err
	}})
}

func (t *targets) record(of target, row []string, q quotient) {
	t.rows = append(t.rows, row)
	t.checks = append(t.checks, check{name: of.name, quotient: q, limit: of.limit})
	t.legend.Set([]string{of.name, of.about}, "", "")
}

func (t *targets) write(w io.Writer) {
	measure.WriteMachine(w)
	fmt.Fprintf(w, "\nUnless a row says otherwise: %s uniform boxes, float32, a BVH with default options, on %v.\n",
		work.Count(t.size), kernels.Active())
	t.legend.Write(w, "Targets")
	writeChecks(w, measure.NewTable("Target", "Case", "Space"), t.rows, t.checks)
}

// lazyTrial puts off the setup of a trial until its job runs.
type lazyTrial func() (measure.Trial, error)

func on[T broadside.Float, V broadside.Vec[T]](fixture func() *work.Fixture[T, V], s work.Structure, setup setup[T, V]) lazyTrial {
	return func() (measure.Trial, error) { return setup(fixture(), s) }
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
		return t.timeRatio(top, bottom)
	}
}

func (o *options) timeRatio(over, under measure.Trial) (quotient, error) {
	results, err := o.plan.Alternate(over, under)
	if err != nil {
		return quotient{}, err
	}
	return timeRatio(results[0].Best(), results[1].Best()), nil
}
