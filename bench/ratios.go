package main

import (
	"errors"
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// named is the matrix's operation of that name, on the usual scene.
func (s *suite[V]) named(name string, of work.Structure) lazyTrial {
	return on(s.usual, of, operationNamed[float32, V](name).setup)
}

func (s *suite[V]) searching(how search[float32, V]) lazyTrial {
	return on(s.usual, work.BVH, how.setup)
}

func (s *suite[V]) addQueries() {
	plain := func() (measure.Trial, error) {
		f := s.usual()
		boxes := f.FlatBoxes()
		queries := f.QueryBoxes[:f.Units(work.Scan)]
		return timed(len(boxes)*len(queries), func() work.Tally { return work.PlainScan(boxes, queries) }), nil
	}
	s.add(target{"flat", "a plain Go loop over the flat box kernel", atLeast(10)}, s.ratio(plain, s.named("scan-count", work.Flat)))

	each := s.searching(func(f *work.Fixture[float32, V], a *work.Asker[float32, V]) measure.Trial {
		q := broadside.InBox(most(f))
		return repeated(1, func(int) { a.Of.Each(q, func(broadside.Hit[float32, V]) bool { return true }) })
	})
	s.add(target{"count", "Each over Count, on most of the items", atLeast(30)}, s.ratio(each, s.named("count", work.BVH)))

	s.addEarlyStop("any", func(of trees.Searcher[float32, V], q broadside.Query[float32, V]) { of.Any(q) })
	s.addEarlyStop("break", func(of trees.Searcher[float32, V], q broadside.Query[float32, V]) {
		for range of.Hits(q) {
			break
		}
	})

	for _, name := range []string{"box", "sphere"} {
		for _, index := range indexes[1:] {
			s.add(target{"index", "an index's queries over the BVH's", atMost(2)},
				s.ratio(s.named(name, index), s.named(name, work.BVH)), name, string(index))
		}
	}
}

// addEarlyStop repeats one query on either side, so that caches help both alike.
func (s *suite[V]) addEarlyStop(verb string, ask func(trees.Searcher[float32, V], broadside.Query[float32, V])) {
	matching := func(count int) lazyTrial {
		return func() (measure.Trial, error) {
			f := s.usual()
			index, err := f.Shared(work.BVH)
			if err != nil {
				return nil, err
			}
			for _, b := range append([]broadside.Box[float32, V]{f.World}, f.QueryBoxes...) {
				q := broadside.InBox(b)
				if index.Count(q) == count {
					return repeated(1000, func(int) { ask(index, q) }), nil
				}
			}
			return nil, fmt.Errorf("no query has %d matches", count)
		}
	}
	s.add(target{"early-stop", "stopping at the first hit when all items match, over when 10 do", atMost(1.5)},
		s.ratio(matching(s.size), matching(10)), verb)
}

func (s *suite[V]) addAgeing() {
	type (
		tree   = *trees.BVH[float32, V]
		motion = *work.Motion[float32, V]
	)
	s.addAged("update", func(t tree, m motion) error { return work.UpdateEach(t, m.IDs, m.Boxes) })
	s.addAged("update-all", func(t tree, m motion) error { return t.UpdateAll(m.IDs, m.Boxes) })
	s.addAged("move", func(t tree, m motion) error {
		for i, id := range m.IDs {
			if _, err := t.Move(id, m.Boxes[i], m.Velocities[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *suite[V]) addAged(verb string, apply func(*trees.BVH[float32, V], *work.Motion[float32, V]) error) {
	s.add(target{"aged", "box queries after 1,000 bouncing frames, over those on a fresh Load", atMost(1.5)}, func() (quotient, error) {
		f := s.usual()
		var aged, fresh trees.BVH[float32, V]
		m := work.NewMotion(f.Workload, 1)
		err := aged.Load(f.Items)
		for frame := 0; frame < 1000 && err == nil; frame++ {
			m.Bounce()
			err = apply(&aged, m)
		}
		if err := errors.Join(err, fresh.Load(scene.Items(m.Boxes))); err != nil {
			return quotient{}, err
		}
		return s.timeRatio(boxQueries(f, &aged), boxQueries(f, &fresh))
	}, verb)
}

func (s *suite[V]) addBroadphase() {
	s.add(target{"step", "MoveAll and Step over a BVH's UpdateAll and AppendPairs", atMost(1.5)},
		s.ratio(s.named("step", work.Broadphase), s.named("frame", work.BVH)))

	resting := target{"resting", "MoveAll and Step when 1% move, over a frame or a step in which all do", atMost(0.2)}
	s.add(resting, s.ratio(s.named("step-1%", work.Broadphase), s.named("frame", work.BVH)), "frame")
	s.add(resting, s.ratio(s.named("step-1%", work.Broadphase), s.named("step", work.Broadphase)), "step")

	large := uniformFixture[float32, V](10 * s.size)
	s.add(target{"workers", "MoveAll and Step with one worker, over two", atLeast(1.5)},
		s.ratio(on(large, work.Broadphase, step[float32, V](1, 1)), on(large, work.Broadphase, step[float32, V](1, 2))), work.Count(10*s.size))
}

func addWidths[V broadside.Vec[float32], Wide broadside.Vec[float64]](s *suite[V], wide func() *work.Fixture[float64, Wide]) {
	for _, name := range []string{"scan-count", "box", "box-batch", "sphere", "ray", "nearest", "pairs", "frame", "load", "insert"} {
		op := operationNamed[float64, Wide](name)
		s.add(target{"width", "float64's time over float32's", atMost(1.7)},
			s.ratio(on(wide, op.on[0], op.setup), s.named(name, op.on[0])), name)
	}
}

func (s *suite[V]) addScaling() {
	perItem := map[string]float64{"2D": 48, "3D": 60}[s.dims]
	s.add(target{"bytes", "live heap of a loaded BVH, per item", atMost(perItem)}, func() (quotient, error) {
		bytes, err := loadedBytes(s.usual())
		return bytesPer(bytes, s.size), err
	})
	for _, n := range []int{s.size / 10, s.size} {
		small, large := uniformFixture[float32, V](n), uniformFixture[float32, V](10*n)
		sizes := work.Count(10*n) + "/" + work.Count(n)
		scaling := target{"scaling", "the cost of ten times the items, over that of the items", atMost(20)}
		for _, name := range []string{"load", "pairs"} {
			setup := operationNamed[float32, V](name).setup
			s.add(scaling, s.ratio(on(large, work.BVH, setup).whole, on(small, work.BVH, setup).whole), name, sizes)
		}
		scaling.limit = atMost(12)
		s.add(scaling, func() (quotient, error) { return heapRatio(large(), small(), loadedBytes) }, "memory", sizes)
	}
}

func loadedBytes[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V]) (float64, error) {
	return measure.HeapBytes(func() (trees.Index[T, V], error) { return f.Loaded(work.BVH) })
}

func heapRatio[F any](over, under F, heap func(F) (float64, error)) (quotient, error) {
	a, errOver := heap(over)
	b, errUnder := heap(under)
	return byteRatio(a, b), errors.Join(errOver, errUnder)
}
