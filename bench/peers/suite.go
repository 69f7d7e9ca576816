package main

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
)

// suite is the operations on one scene, in one dimension and width.
type suite[T broadside.Float, V broadside.Vec[T]] struct {
	*options
	source    work.Source
	report    *report
	lineups   map[bool]*lineup[T, V] // by whether it holds points; each is made when first needed
	processes []*process
}

// lineup is a fixture, and the libraries that are bound to it. Broadside is the first.
type lineup[T broadside.Float, V broadside.Vec[T]] struct {
	*fixture[T, V]
	libraries []library
}

// suiteJobs returns a job for each operation, in which the libraries take turns.
func suiteJobs[T broadside.Float, V broadside.Vec[T]](o *options, source work.Source, r *report) (jobs []measure.Job) {
	if !work.Has[T, V](source) {
		return nil
	}
	s := &suite[T, V]{options: o, source: source, report: r, lineups: map[bool]*lineup[T, V]{}}
	dims, width := work.Labels[T, V]()
	chosen := slices.DeleteFunc(slices.Clone(operations), func(op operation) bool {
		return op.scalar && dims != "2D" || !o.Filter.Takes(op.name, source.Name, dims, width)
	})
	for i, op := range chosen {
		jobs = append(jobs, measure.Job{Labels: []string{op.name, source.Name, dims, width}, Run: func() error {
			err := s.measure(result{operation: op, scene: source.Name, dims: dims, width: width})
			if err != nil || i == len(chosen)-1 {
				for _, p := range s.processes {
					p.stop()
				}
			}
			return err
		}})
	}
	return jobs
}

func (s *suite[T, V]) lineup(points bool) (*lineup[T, V], error) {
	if l := s.lineups[points]; l != nil {
		return l, nil
	}
	w := work.Make[T, V](s.source, s.queries)
	if points {
		w = centres(*w)
	}
	f, err := newFixture(w)
	if err != nil {
		return nil, err
	}
	l := &lineup[T, V]{f, append([]library{ours(f)}, goPeers(f, points)...)}
	if !points {
		l.libraries = append(l.libraries, s.nativePeers(f)...)
	}
	s.lineups[points] = l
	return l, nil
}

// nativePeers returns those that can be built, and reports the others.
func (s *suite[T, V]) nativePeers(f *fixture[T, V]) (libraries []library) {
	for _, peer := range s.builder.peers {
		program, err := s.builder.build(peer, f.space())
		if err != nil {
			s.report.noteMissing(peer.name, err)
			continue
		}
		p := &process{program: program}
		s.processes = append(s.processes, p)
		libraries = append(libraries, nativeLibrary(f, peer, p))
	}
	return libraries
}

// measure fills in the result of one operation, and adds it to the report.
func (s *suite[T, V]) measure(res result) error {
	l, err := s.lineup(res.points)
	if err != nil {
		return err
	}
	if res.verb == work.Frame {
		results, err := timeFrames(s.options, l.libraries, res)
		s.report.add(results...)
		return err
	}
	backend := kernels.Active()
	libraries := l.libraries
	if res.scalar {
		backend = kernels.Scalar
		tidwall := slices.IndexFunc(libraries, func(l library) bool { return l.name == tidwallName })
		libraries = []library{libraries[0], libraries[tidwall]}
	}
	return work.On(backend, func() (err error) {
		res.times, err = timePasses(l.fixture, libraries, res.verb, s.plan)
		if err != nil {
			return err
		}
		res.hits = l.answers[question{res.verb, l.Units(res.verb)}].Hits
		s.report.add(res)
		return nil
	})
}
