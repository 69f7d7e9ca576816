package trees_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/trees"
)

type body = trees.Body2[float32]

// stage is a Broadphase whose steps are counted.
type stage struct {
	t     *testing.T
	g     *kit.Gen[float32, [2]float32]
	phase *trees.Broadphase2[float32]
	homes []broadside.Box2[float32] // by id
}

func newStage(t *testing.T, o trees.BVHOptions) *stage {
	return &stage{t: t, g: kit.NewGen[float32, [2]float32](1), phase: must(trees.NewBroadphase2[float32](o))}
}

// usualReach is how far from the origin n bodies lie, if each has about one neighbour.
func usualReach(n int) float32 { return float32(math.Sqrt(float64(n))) }

// scatter adds unit boxes within some reach of the origin, which take the filters in turn.
func (s *stage) scatter(n int, reach float32, filters ...body) (ids []int32) {
	var bodies []body
	for i := range n {
		b := filters[i%len(filters)]
		b.Box = kit.Shifted(s.g.Cube(0, 1), s.g.Vec(reach))
		bodies = append(bodies, b)
	}
	return s.add(bodies...)
}

func (s *stage) add(bodies ...body) (ids []int32) {
	for _, b := range bodies {
		ids = append(ids, int32(len(s.homes)))
		s.homes = append(s.homes, b.Box)
	}
	require.NoError(s.t, s.phase.AddAll(ids, bodies))
	return ids
}

func (s *stage) step() engine.StepWork {
	mustStep(s.phase)
	return trees.StepWork(s.phase)
}

// jitter moves some bodies a little for some steps, and returns the work of the last.
func (s *stage) jitter(ids []int32, steps int) (work engine.StepWork) {
	boxes := make([]broadside.Box2[float32], len(ids))
	for range steps {
		for i, id := range ids {
			boxes[i] = kit.Shifted(s.homes[id], s.g.Vec(0.02))
		}
		require.NoError(s.t, s.phase.MoveAll(ids, boxes))
		work = s.step()
	}
	return work
}

func every(nth int, ids []int32) (some []int32) {
	for run := range slices.Chunk(ids, nth) {
		some = append(some, run[0])
	}
	return some
}

func requireWithin(t *testing.T, times float64, base, got int64) {
	t.Helper()
	require.Positive(t, base)
	require.LessOrEqual(t, float64(got), times*float64(base))
}

func TestHeapsThatCannotTouchCostLittle(t *testing.T) {
	const n = 4000
	debris, grouped := body{Category: 4, Ignore: ^uint32(1)}, body{Category: 2, Group: 1}
	for name, filters := range map[string][]body{
		"ignore": {debris},
		"group":  {grouped},
		"static": {{Category: 1, Static: true}},
		"mixed":  {debris, grouped, {Category: 2, Group: 1, Static: true}, {Category: 4, Ignore: 2, Static: true}},
	} {
		t.Run(name, func(t *testing.T) {
			kit.OnBackends(t, func(kernels.Backend) {
				heap, spread := newStage(t, trees.BVHOptions{}), newStage(t, trees.BVHOptions{})
				plain := spread.jitter(spread.scatter(n, usualReach(n), body{Category: 1}), 1)
				heap.add(body{Box: heap.g.Cube(500, 501), Category: 1})
				requireWithin(t, 1, plain.Visits, heap.jitter(heap.scatter(n, 0.4, filters...), 2).Visits)
				require.Empty(t, contactPairs(heap.phase))
				requireWithin(t, 2, int64(spread.phase.Stats().Bytes), int64(heap.phase.Stats().Bytes))
			})
		})
	}
}

func TestHeapIsNotRebuiltAsItMixes(t *testing.T) {
	s := newStage(t, trees.BVHOptions{})
	ids := s.scatter(4000, 0.4, body{Category: 1, Group: 1})
	before := s.step().Placed
	for range 20 {
		for _, id := range ids {
			s.homes[id] = kit.Shifted(s.g.Cube(0, 1), s.g.Vec(0.4))
		}
		require.Equal(t, before, s.jitter(ids, 1).Placed)
	}
}

func TestBulletsCostByTheirTargets(t *testing.T) {
	const n = 5000
	dense, usual := newStage(t, trees.BVHOptions{}), newStage(t, trees.BVHOptions{})
	reach := usualReach(n / 50)
	ids := slices.Concat(dense.scatter(n, reach, body{Category: 4, Ignore: 4}), dense.scatter(n/100, reach, body{Category: 2}))
	plain := usual.jitter(usual.scatter(n, usualReach(n), body{Category: 1}), 1)
	requireWithin(t, 2, plain.Visits, dense.jitter(ids, 2).Visits)
}

func TestRestingTriggerCostsLittle(t *testing.T) {
	const n = 10_000
	s := newStage(t, trees.BVHOptions{})
	s.scatter(n, usualReach(n), body{Category: 1, Static: true})
	mover := s.scatter(1, 1, body{Category: 2})
	without := s.jitter(mover, 2)
	s.add(body{Box: s.g.Cube(-2*usualReach(n), 2*usualReach(n)), Category: 2})
	with := s.jitter(mover, 2)
	requireWithin(t, 3, without.Visits, with.Visits)
	require.Less(t, with.Looked, int64(20))
}

func TestRestingBodiesCostAsStaticOnes(t *testing.T) {
	const n = 5000
	for _, oneIn := range []int{2, 10, 50} {
		filters := slices.Repeat([]body{{Category: 1, Static: true}}, oneIn)
		filters[0].Static = false
		static, resting := newStage(t, trees.BVHOptions{}), newStage(t, trees.BVHOptions{})
		want := static.jitter(every(oneIn, static.scatter(n, usualReach(n), filters...)), 120)
		got := resting.jitter(every(oneIn, resting.scatter(n, usualReach(n), filters[0])), 120)
		requireWithin(t, 1.5, want.Visits, got.Visits)
		requireWithin(t, 1.1, want.Looked, got.Looked)
	}
}

func TestMovingPlatformLeavesTheTilesAlone(t *testing.T) {
	const n = 2000
	var work [2]engine.StepWork
	for platforms := range work {
		s := newStage(t, trees.BVHOptions{})
		s.scatter(10*n, usualReach(10*n), body{Category: 1, Static: true})
		ids := slices.Concat(s.scatter(n, usualReach(n), body{Category: 1}), s.scatter(platforms, 1, body{Category: 1, Static: true}))
		work[platforms] = s.jitter(ids, 20)
	}
	requireWithin(t, 1.2, work[0].Visits, work[1].Visits)
	requireWithin(t, 1.2, work[0].Placed, work[1].Placed)
}

func TestSmallStepAfterLargeOne(t *testing.T) {
	const n = 10_000
	s := newStage(t, trees.BVHOptions{})
	ids := s.scatter(n, usualReach(n), body{Category: 1})
	large, small := s.jitter(ids, 2), s.jitter(ids[:1], 1)
	requireWithin(t, 0.01, large.Visits, small.Visits)
	requireWithin(t, 0.01, large.Looked, small.Looked)
}

func TestScatteredMoversCostByTheirNumber(t *testing.T) {
	const movers = 100
	var work [2]engine.StepWork
	for i, n := range []int{5000, 40_000} {
		s := newStage(t, trees.BVHOptions{})
		ids := s.scatter(n, usualReach(n), body{Category: 1}, body{Category: 1, Group: 1}, body{Category: 1, Static: true})
		s.step()
		work[i] = s.jitter(every(n/movers, ids), 1)
	}
	// Eight times the bodies add a level to the tree, and leave the movers fewer blocks to share.
	requireWithin(t, 2.5, work[0].Visits, work[1].Visits)
	require.Less(t, work[1].Looked, int64(10*movers))
}

// The movers take turns, or they would get a layer of their own and no longer be scattered.
func TestScatteredMoversDoNotAllocate(t *testing.T) {
	const n, movers, turns = 4000, 40, 4
	s := newStage(t, trees.BVHOptions{})
	ids := s.scatter(n, usualReach(n), body{Category: 1})
	s.step()
	var err error
	kit.NoAllocs(t, "MoveAll and Step", func() {
		for from := 0; from < turns*movers && err == nil; from += movers {
			err = s.phase.MoveAll(ids[from:from+movers], s.homes[from:from+movers])
			mustStep(s.phase)
		}
	})
	require.NoError(t, err)
}

func TestFewMoversInAHeapThatCannotTouchCostLittle(t *testing.T) {
	const n = 4000
	s := newStage(t, trees.BVHOptions{})
	ids := s.scatter(n, 0.4, body{Category: 1, Group: 1})
	s.step()
	movers := every(100, ids)
	requireWithin(t, 2, int64(len(movers)), s.jitter(movers, 1).Visits)
}

func TestWorkersShareMoversAmongStaticBodies(t *testing.T) {
	const n = 40_000
	s := newStage(t, trees.BVHOptions{Workers: 2})
	s.scatter(n, usualReach(n), body{Category: 1, Static: true})
	s.scatter(n/16, usualReach(n), body{Category: 1})
	before := par.Started()
	s.step()
	require.Greater(t, par.Started(), before)
}
