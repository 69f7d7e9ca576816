package main

import (
	"fmt"
	"io"
	"slices"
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
		for _, distribution := range []work.Distribution{work.Uniform, work.Clustered, work.Mixed} {
			for n := 100; n <= 10_000_000; n *= 10 {
				generated = append(generated, distribution.Sized(n))
			}
		}
	}
	var jobs []measure.Job
	for _, s := range o.Files.Or(generated, o.Full) {
		jobs = slices.Concat(jobs,
			boxJobs[float32, [2]float32](m, s), boxJobs[float64, [2]float64](m, s),
			boxJobs[float32, [3]float32](m, s), boxJobs[float64, [3]float64](m, s))
	}
	for _, s := range o.Files.Or([]work.Source{{Name: "building"}}, o.Full) {
		jobs = slices.Concat(jobs, meshJobs[float32](m, s), meshJobs[float64](m, s))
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

func boxJobs[T broadside.Float, V broadside.Vec[T]](m *matrix, source work.Source) []measure.Job {
	if !work.Has[T, V](source) {
		return nil
	}
	dims, width := work.Labels[T, V]()
	return jobsOf(m, operations[T, V](), source, dims, width, func() (*work.Fixture[T, V], error) {
		return work.NewFixture(work.Make[T, V](source, queryCount)), nil
	})
}

func meshJobs[T broadside.Float](m *matrix, source work.Source) []measure.Job {
	triangles := source.Mesh()
	if len(triangles) == 0 {
		return nil
	}
	dims, width := work.Labels[T, [3]T]()
	return jobsOf(m, meshOperations[T](), source, dims, width, func() (*level[T], error) { return newLevel[T](triangles) })
}

// jobsOf returns a job for each operation, in which its structures and back ends alternate. They share one fixture.
func jobsOf[F any](m *matrix, ops []operation[F], source work.Source, dims, width string, newFixture func() (F, error)) (jobs []measure.Job) {
	fixture := sync.OnceValues(newFixture)
	for _, op := range ops {
		var cells []cell
		for _, s := range op.on {
			for _, backend := range kernels.Available() {
				c := cell{op.name, op.unit, op.about, source.Name, dims, width, s, backend, nil}
				if m.takes(&c, source.Size) {
					cells = append(cells, c)
				}
			}
		}
		if len(cells) == 0 {
			continue
		}
		jobs = append(jobs, measure.Job{Labels: []string{op.name, source.Name, dims, width}, Run: func() error {
			f, err := fixture()
			if err != nil {
				return err
			}
			return m.fill(cells, func(s work.Structure) (measure.Trial, error) { return op.setup(f, s) })
		}})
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

func (m *matrix) writeTables(w io.Writer) {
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
	for _, c := range m.cells {
		name := measure.Name("Matrix", "op", c.operation, "scene", c.scene, "dims", c.dims, "width", c.width,
			"structure", string(c.structure), "backend", c.backend.String())
		for _, s := range c.samples {
			measure.WriteTime(w, name, s.Units, s.PerUnit())
		}
	}
}
