package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// Scenarios are in float32.
type (
	vec2 = [2]float32
	vec3 = [3]float32
)

// scenario is a use of the library over time. It has a row for each size, dimension and structure.
type scenario struct {
	name, about string
	sizes       []int
	on          []work.Structure
	in2D, in3D  func(*row) error // nil leaves that dimension out
}

// scenarios is what -frames plays. To add one, write a function that fills a row, and list it here.
//
// scripts/compare builds this package against older commits, with the tag "baseline". So a file that
// calls API which they lack begins with "//go:build !baseline", and appends its scenarios in an init.
var scenarios = slices.Concat(frameScenarios, editScenarios, memoryScenarios, stepScenarios, hitScenarios, orderScenarios)

// row is one case of a scenario, and what was found.
type row struct {
	*options
	scenario  *scenario
	size      int
	dims      string
	structure work.Structure

	laps   measure.Laps // of its frames or calls, if it has any
	cut    bool         // a run was cut short
	extras []figure     // other figures that have no limit
	checks []check
}

func (r *row) labels() []string {
	return []string{r.scenario.name, work.Count(r.size), r.dims, string(r.structure)}
}

func (r *row) config() work.Config { return work.Config{Structure: r.structure} }

func (r *row) check(name string, q quotient, l limit) {
	r.checks = append(r.checks, check{name: name, quotient: q, limit: l, cut: r.cut})
}

// lacks records a check that needs a method which the library does not have.
func (r *row) lacks(name, method string, l limit) {
	r.checks = append(r.checks, check{name: name, limit: l, lacks: method})
}

func (r *row) note(name string, value float64, u unit) {
	r.extras = append(r.extras, figure{Name: name, Value: value, Unit: u})
}

func (r *row) fill() error {
	if r.dims == "2D" {
		return r.scenario.in2D(r)
	}
	return r.scenario.in3D(r)
}

// rows returns the scenario's rows that the filter takes, yet to be filled.
func (s *scenario) rows(o *options) (rows []*row) {
	var spaces []string
	if s.in2D != nil {
		spaces = append(spaces, "2D")
	}
	if s.in3D != nil {
		spaces = append(spaces, "3D")
	}
	for _, size := range s.sizes {
		for _, dims := range spaces {
			for _, structure := range s.on {
				r := &row{options: o, scenario: s, size: size, dims: dims, structure: structure}
				if o.Filter.Takes(r.labels()...) {
					rows = append(rows, r)
				}
			}
		}
	}
	return rows
}

// played is the report of -frames.
type played struct {
	*options
	rows []*row
}

func planScenarios(o *options) (*played, []measure.Job, error) {
	traces, err := traceScenarios(o.traces)
	if err != nil {
		return nil, nil, err
	}
	generated := slices.Clone(scenarios)
	if o.items != 0 {
		for i := range generated {
			generated[i].sizes = []int{o.items}
		}
	}
	p := &played{options: o}
	var jobs []measure.Job
	for _, s := range slices.Concat(generated, traces) {
		for _, r := range s.rows(o) {
			jobs = append(jobs, measure.Job{Labels: r.labels(), Run: func() error { return p.add(r) }})
		}
	}
	return p, jobs, nil
}

func (p *played) add(r *row) error {
	if err := r.fill(); err != nil {
		return err
	}
	p.rows = append(p.rows, r)
	return nil
}

// times returns the row's figures that have no limit.
func (r *row) times() (figures []figure) {
	add := func(name string, ns float64) {
		figures = append(figures, figure{Name: name, Value: ns, Unit: nanoseconds})
	}
	if len(r.laps) > 0 {
		whole := r.laps.Whole()
		add("Mean", whole.Mean)
		add("Median", whole.Median)
		add("99%", whole.P99)
		add("Worst", whole.Worst)
		if edits := r.laps.Edits(); edits.Worst > 0 {
			add("Mean edits", edits.Mean)
			add("Worst edits", edits.Worst)
		}
	}
	return append(figures, r.extras...)
}

func (r *row) figures() []figure {
	figures := r.times()
	for _, c := range r.checks {
		if c.lacks == "" {
			figures = append(figures, figure{Name: c.name, Value: c.quotient.value(), Unit: ratio})
		}
	}
	for i := range figures {
		figures[i].Row = strings.Join(r.labels(), " ")
		figures[i].Cut = r.cut
	}
	return figures
}

func (p *played) figures() (figures []figure) {
	for _, r := range p.rows {
		figures = append(figures, r.figures()...)
	}
	return figures
}

const scenarioMethod = `
In float32, on %v, with default options unless a scenario names others. The time of each frame or call
is its least in %d identical runs. A frame is its edits, and then a Broadphase's Step. An index ends it
with AppendPairs or, if under a sixteenth of the items changed, with a box query for each of those.
The check "even" is the worst frame, over 2.5 medians plus a BVH's Load of 4,000 items.
`

func (p *played) write(w io.Writer) {
	labels := []string{"Scenario", "Items", "Space", "Structure"}
	legend := measure.NewTable("Scenario", "What happens")
	times := measure.NewTable(labels...).Columns("Steps", "Mean", "Median", "99%", "Worst", "Worst at")
	var checkRows [][]string
	var checks []check
	for _, r := range p.rows {
		legend.Set([]string{r.scenario.name, r.scenario.about}, "", "")
		for _, f := range r.times() {
			times.Set(r.labels(), f.Name, f.String())
		}
		if len(r.laps) > 0 {
			times.Set(r.labels(), "Steps", r.steps())
			times.Set(r.labels(), "Worst at", fmt.Sprint(r.laps.Whole().WorstAt))
		}
		for _, c := range r.checks {
			checkRows = append(checkRows, append(r.labels(), c.name))
			checks = append(checks, c)
		}
	}
	measure.WriteMachine(w)
	fmt.Fprintf(w, scenarioMethod, kernels.Active(), p.plan.Rounds)
	legend.Write(w, "Scenarios")
	times.Write(w, "Times")
	writeChecks(w, measure.NewTable(slices.Concat(labels, []string{"Check"})...), checkRows, checks)
}

func (r *row) steps() string {
	if r.cut {
		return fmt.Sprint("cut at ", len(r.laps))
	}
	return fmt.Sprint(len(r.laps))
}
