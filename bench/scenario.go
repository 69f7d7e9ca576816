package main

import (
	"fmt"
	"io"
	"slices"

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
	in2D, in3D  func(*row) measure.Run // nil leaves that dimension out
}

// scenarios is what -frames plays. To add one, write a function that returns a row's run, and list it here.
var scenarios = slices.Concat(frameScenarios, editScenarios, stepScenarios, gameScenarios)

// row is one case of a scenario, and its times.
type row struct {
	*options
	scenario  *scenario
	size      int
	dims      string
	structure work.Structure

	laps measure.Laps // of its frames or calls
	cut  bool         // its run was cut short
}

func (r *row) labels() []string {
	return []string{r.scenario.name, work.Count(r.size), r.dims, string(r.structure)}
}

func (r *row) config() work.Config { return work.Config{Structure: r.structure} }

func (r *row) run() measure.Run {
	if r.dims == "2D" {
		return r.scenario.in2D(r)
	}
	return r.scenario.in3D(r)
}

// groups returns the rows that the filter takes. Those of a group differ only in their structure.
func (s *scenario) groups(o *options) (groups [][]*row) {
	var spaces []string
	if s.in2D != nil {
		spaces = append(spaces, "2D")
	}
	if s.in3D != nil {
		spaces = append(spaces, "3D")
	}
	for _, size := range s.sizes {
		for _, dims := range spaces {
			var group []*row
			for _, structure := range s.on {
				r := &row{options: o, scenario: s, size: size, dims: dims, structure: structure}
				if o.Filter.Takes(r.labels()...) {
					group = append(group, r)
				}
			}
			if len(group) > 0 {
				groups = append(groups, group)
			}
		}
	}
	return groups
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
		for _, group := range s.groups(o) {
			jobs = append(jobs, measure.Job{Labels: group[0].labels()[:3], Run: func() error { return p.play(group) }})
		}
	}
	return p, jobs, nil
}

// play plays some rows in turns, and adds them to the report.
func (p *played) play(rows []*row) error {
	var runs []measure.Run
	for _, r := range rows {
		runs = append(runs, r.run())
	}
	results, err := p.plan.Replay(runs...)
	for i, laps := range results {
		rows[i].laps, rows[i].cut = laps, len(laps) < runs[i].Steps
		p.rows = append(p.rows, rows[i])
	}
	return err
}

const scenarioMethod = `
In float32, on %v, with default options unless a scenario names others. The time of each frame or call
is its least in %d identical runs. A frame is its edits, and then a Broadphase's step. An index ends it
with AppendPairs or, if under a sixteenth of the items changed, with a box query for each of those.
`

func (p *played) writeTables(w io.Writer) {
	legend := measure.NewTable("Scenario", "What happens")
	times := measure.NewTable("Scenario", "Items", "Space", "Structure")
	for _, r := range p.rows {
		legend.Set([]string{r.scenario.name, r.scenario.about}, "", "")
		steps, whole := fmt.Sprint(len(r.laps)), r.laps.Whole()
		if r.cut {
			steps = "cut at " + steps
		}
		times.Set(r.labels(), "Steps", steps)
		times.Set(r.labels(), "Mean", measure.Time(whole.Mean))
		times.Set(r.labels(), "Median", measure.Time(whole.Median))
		times.Set(r.labels(), "99%", measure.Time(whole.P99))
		times.Set(r.labels(), "Worst", measure.Time(whole.Worst))
		times.Set(r.labels(), "Worst at", fmt.Sprint(whole.WorstAt))
		if edits := r.laps.Edits(); edits.Worst > 0 {
			times.Set(r.labels(), "Mean edits", measure.Time(edits.Mean))
			times.Set(r.labels(), "Worst edits", measure.Time(edits.Worst))
		}
	}
	fmt.Fprintf(w, scenarioMethod, kernels.Active(), p.plan.Rounds)
	legend.Write(w, "Scenarios")
	times.Write(w, "Times")
}

func (p *played) writeBenchstat(w io.Writer) {
	for _, r := range p.rows {
		name := measure.Name("Frames", "scenario", r.scenario.name, "items", work.Count(r.size), "dims", r.dims, "structure", string(r.structure))
		measure.WriteLaps(w, name, len(r.laps), r.laps.Whole())
	}
}

// timeFrame times a frame, and its edits.
func timeFrame(edit, find func() error) (lap measure.Lap, err error) {
	start := measure.Now()
	if err := edit(); err != nil {
		return lap, err
	}
	lap.Edits = measure.Now() - start
	err = find()
	lap.Whole = measure.Now() - start
	return lap, err
}

// timeCall times a step that has no parts.
func timeCall(call func() error) (measure.Lap, error) {
	start := measure.Now()
	err := call()
	return measure.Lap{Whole: measure.Now() - start}, err
}
