package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// cell is one figure of the matrix.
type cell struct {
	operation, unit, about string
	scene, dims, width     string
	structure              work.Structure
	backend                kernels.Backend
	samples                measure.Samples
}

func (c *cell) labels() []string {
	return []string{c.operation, c.scene, c.dims, c.width, string(c.structure), c.backend.String()}
}

type matrix struct {
	*options
	active kernels.Backend
	cells  []cell
}

func planMatrix(o *options) (*matrix, []measure.Job) {
	m := &matrix{options: o, active: kernels.Active()}
	generated := []work.Source{work.Uniform.Sized(100_000)}
	if o.Full {
		generated = nil
		for _, kind := range []work.Kind{work.Uniform, work.Clustered, work.Mixed} {
			for n := 100; n <= 10_000_000; n *= 10 {
				generated = append(generated, kind.Sized(n))
			}
		}
	}
	var jobs []measure.Job
	for _, s := range o.Files.Or(generated, o.Full) {
		jobs = slices.Concat(jobs,
			matrixJobs[float32, [2]float32](m, s), matrixJobs[float64, [2]float64](m, s),
			matrixJobs[float32, [3]float32](m, s), matrixJobs[float64, [3]float64](m, s))
	}
	return m, jobs
}

// takes leaves out what would add much time and little news: all indexes share their kernels, so
// the BVH stands for the others on slower back ends, and in the largest scenes.
func (m *matrix) takes(c *cell, size int) bool {
	other := slices.Contains(indexes[1:], c.structure)
	switch {
	case c.backend != m.active && (size >= 1_000_000 || other && !m.Full):
		return false
	case other && (size >= 10_000_000 || c.width == "float64" && !m.Full):
		return false
	}
	return m.Filter.Takes(c.labels()...)
}

// matrixJobs returns a job for each operation, in which its structures and back ends alternate.
func matrixJobs[T broadside.Float, V broadside.Vec[T]](m *matrix, source work.Source) (jobs []measure.Job) {
	if !work.Has[T, V](source) {
		return nil
	}
	dims, width := work.Labels[T, V]()
	fixture := sync.OnceValue(func() *work.Fixture[T, V] { return work.NewFixture(work.Make[T, V](source, queryCount)) })
	for _, op := range operations[T, V]() {
		var cells []cell
		for _, s := range op.on {
			for _, backend := range kernels.Available() {
				c := cell{op.name, op.unit, op.about, source.Name, dims, width, s, backend, nil}
				if m.takes(&c, source.Size) {
					cells = append(cells, c)
				}
			}
		}
		if len(cells) > 0 {
			jobs = append(jobs, measure.Job{Labels: []string{op.name, source.Name, dims, width}, Run: func() error {
				return m.fill(cells, func(s work.Structure) (measure.Trial, error) { return op.setup(fixture(), s) })
			}})
		}
	}
	return jobs
}

func (m *matrix) fill(cells []cell, setup func(work.Structure) (measure.Trial, error)) error {
	trials := make([]measure.Trial, len(cells))
	for i, c := range cells {
		trial, err := setup(c.structure)
		if err != nil {
			return fmt.Errorf("%s: %w", c.structure, err)
		}
		trials[i] = func() (sample measure.Sample, _ error) {
			err := work.On(c.backend, func() (err error) {
				sample, err = trial()
				return err
			})
			return sample, err
		}
	}
	results, err := m.plan.Alternate(trials...)
	for i, samples := range results {
		cells[i].samples = samples
		m.cells = append(m.cells, cells[i])
	}
	return err
}

func (m *matrix) figures() (figures []figure) {
	for _, c := range m.cells {
		f := figure{Row: strings.Join(c.labels(), " "), Name: "Per " + c.unit, Value: c.samples.Best(), Unit: nanoseconds}
		for _, s := range c.samples {
			f.Rounds = append(f.Rounds, s.PerUnit())
		}
		figures = append(figures, f)
	}
	return figures
}

func (m *matrix) write(w io.Writer) {
	if m.benchstat {
		m.writeBenchstat(w)
		return
	}
	measure.WriteMachine(w)
	fmt.Fprintf(w, "\nDefault back end: %v. Each time is the best of up to %d rounds, with default options.\n", m.active, m.plan.Rounds)
	byBackend := measure.NewTable("Operation", "Per", "Scene", "Structure")
	byIndex := measure.NewTable("Operation", "Per", "Scene", "Space")
	legend := measure.NewTable("Operation", "What is timed")
	compared := slices.ContainsFunc(m.cells, func(c cell) bool { return slices.Contains(indexes[1:], c.structure) })
	for _, c := range m.cells {
		time := measure.Time(c.samples.Best())
		space := c.dims + " " + c.width
		if m.Full || !slices.Contains(indexes[1:], c.structure) {
			byBackend.Set([]string{c.operation, c.unit, c.scene, string(c.structure)}, space+" "+c.backend.String(), time)
		}
		if compared && c.backend == m.active && slices.Contains(indexes, c.structure) && (m.Full || c.width == "float32") {
			byIndex.Set([]string{c.operation, c.unit, c.scene, space}, string(c.structure), time)
		}
		legend.Set([]string{c.operation, c.about}, "", "")
	}
	byBackend.Write(w, "By dimension, width and back end")
	byIndex.Write(w, "By index, on "+m.active.String())
	legend.Write(w, "Operations")
}

func (m *matrix) writeBenchstat(w io.Writer) {
	fmt.Fprintf(w, "goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, measure.CPU())
	for _, c := range m.cells {
		for _, s := range c.samples {
			fmt.Fprintf(w, "BenchmarkMatrix/op=%s/scene=%s/dims=%s/width=%s/structure=%s/backend=%v %d %s ns/op\n",
				c.operation, c.scene, c.dims, c.width, c.structure, c.backend, s.Units, measure.Number(s.PerUnit()))
		}
	}
}
