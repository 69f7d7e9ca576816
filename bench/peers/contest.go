package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// field is Broadside and its peers on one stage.
type field[T broadside.Float, V broadside.Vec[T]] struct {
	*stage[T, V]
	ours  library
	peers []library
}

// arena makes the fields of one scene, dimension and width when they are first needed.
type arena[T broadside.Float, V broadside.Vec[T]] struct {
	*options
	source    work.Source
	report    *report
	fields    map[bool]*field[T, V] // by whether it holds points
	processes []*process
}

func contests[T broadside.Float, V broadside.Vec[T]](o *options, source work.Source, r *report) (jobs []measure.Job) {
	a := &arena[T, V]{options: o, source: source, report: r, fields: map[bool]*field[T, V]{}}
	dims, width := work.Labels[T, V]()
	chosen := slices.DeleteFunc(slices.Clone(operations), func(op operation) bool {
		return !work.Has[T, V](source) || op.scalar && dims != "2D" || !o.filter.Takes(op.name, source.Name, dims, width)
	})
	for i, op := range chosen {
		jobs = append(jobs, measure.Job{Labels: []string{op.name, source.Name, dims, width}, Run: func() error {
			err := a.hold(result{operation: op, scene: source.Name, dims: dims, width: width})
			if err != nil || i == len(chosen)-1 {
				for _, p := range a.processes {
					p.stop()
				}
			}
			return err
		}})
	}
	return jobs
}

func (a *arena[T, V]) field(points bool) (*field[T, V], error) {
	if f := a.fields[points]; f != nil {
		return f, nil
	}
	w := work.Make[T, V](a.source, a.queries)
	if points {
		w = centres(*w)
	}
	s, err := newStage(w)
	if err != nil {
		return nil, err
	}
	f := &field[T, V]{s, ours(s), goPeers(s, points)}
	a.fields[points] = f
	if points {
		return f, nil
	}
	for _, peer := range a.builder.peers {
		program, err := a.builder.build(peer, s.space())
		if err != nil {
			a.report.noteMissing(peer.name, err)
			continue
		}
		p := &process{program: program}
		a.processes, f.peers = append(a.processes, p), append(f.peers, nativeLibrary(s, peer, p))
	}
	return f, nil
}

// hold measures one operation, and adds it to the report.
func (a *arena[T, V]) hold(res result) error {
	f, err := a.field(res.points)
	if err != nil {
		return err
	}
	backend, peers := kernels.Active(), f.peers
	if res.scalar {
		backend = kernels.Scalar
		peers = slices.DeleteFunc(slices.Clone(peers), func(l library) bool { return l.name != tidwallName })
	}
	return work.On(backend, func() error {
		runners, err := race(f, peers, res.verb, a.plan)
		if err != nil {
			return err
		}
		whole, err := f.answer(res.verb, request{units: f.size(res.verb)})
		res.hits = whole.Hits
		for _, r := range runners {
			res.times = append(res.times, timing{r.name, r.native, r.best * f.scale(res.verb), r.units < f.size(res.verb), r.fault})
		}
		a.report.add(res)
		return err
	})
}

// runner is one library in a race.
type runner struct {
	library
	request
	pass  pass
	check func(request, work.Tally) error
	best  float64 // nanoseconds a unit
	fault error
}

// run does one pass, and checks its answer. After a fault it only fills its turn.
func (r *runner) run(v verb) measure.Sample {
	var o outcome
	if v == frame {
		r.frame = nextFrame(r.frame)
	}
	if r.fault == nil {
		o, r.fault = r.pass(r.request)
	}
	if r.fault == nil {
		r.fault = r.check(r.request, o.Tally)
	}
	if r.fault != nil {
		o.elapsed = time.Nanosecond
	}
	return measure.Sample{Elapsed: o.elapsed, Units: r.units}
}

// fit cuts a slow peer's work to a first part that takes about the budget. That errs in its
// favour: fewer queries stay in the cache, and fewer items make a shallower tree.
func (r *runner) fit(v verb, budget time.Duration) {
	size := r.units
	for r.units = min(size, 256); r.units < size; r.units = min(size, 8*r.units) {
		if s := r.run(v); s.Elapsed > budget/8 {
			r.units = int(min(float64(size), max(float64(r.units), float64(budget)/s.PerUnit())))
			return
		}
	}
}

// race returns the runners that can do v, with their best times. Broadside is the first.
func race[T broadside.Float, V broadside.Vec[T]](f *field[T, V], peers []library, v verb, plan measure.Plan) ([]*runner, error) {
	check := func(r request, got work.Tally) error {
		want, err := f.answer(v, r)
		if err == nil && !agree(v, want, got) {
			return fmt.Errorf("%w: %+v in %d units, where Broadside has %+v", errDiffers, got, r.units, want)
		}
		return err
	}
	var runners []*runner
	var trials []measure.Trial
	var budget time.Duration
	for _, l := range append([]library{f.ours}, peers...) {
		can, ok := l.ability(v)
		if !ok {
			continue
		}
		r := &runner{library: l, request: request{units: f.size(v)}, check: check}
		r.pass, r.fault = can.start()
		if len(runners) == 0 {
			// A peer anywhere near our speed does all the work.
			if budget = max(10*time.Millisecond, 4*r.run(v).Elapsed); r.fault != nil {
				return nil, r.fault
			}
		} else if !can.whole {
			r.fit(v, budget)
		}
		runners = append(runners, r)
		trials = append(trials, func() (measure.Sample, error) { return r.run(v), nil })
	}
	plan.Limit = 10 * budget
	results, err := plan.Alternate(trials...)
	for i, samples := range results {
		runners[i].best = samples.Best()
	}
	return runners, errors.Join(err, runners[0].fault)
}

var errDiffers = errors.New("answers differ")
