package trees_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// bulletsAndSparks returns filters in some groups, none of which can touch another.
func bulletsAndSparks(groups int32) (filters []body) {
	const bullet, spark = 2, 4
	for group := range groups {
		filters = append(filters, body{Category: bullet, Ignore: bullet, Group: 1 + group})
		filters = append(filters, body{Category: spark, Ignore: bullet | spark, Group: 1 + group})
	}
	return filters
}

func TestHeapInManyGroupsCostsLittle(t *testing.T) {
	const n = 10_000
	spread := newStage(t, trees.BVHOptions{})
	plain := spread.jitter(spread.scatter(n, usualReach(n), body{Category: 1}), 1)
	for _, groups := range []int32{12, 20, 500} {
		heap := newStage(t, trees.BVHOptions{})
		requireWithin(t, 0.1, plain.Visits, heap.jitter(heap.scatter(n, 0.4, bulletsAndSparks(groups)...), 1).Visits)
	}
}

// The first filters take every bit, and some of them go on to hold theirs with bodies that are still there.
func TestLateHeapTakesOverKinds(t *testing.T) {
	const n = 4000
	s := newStage(t, trees.BVHOptions{})
	for category := range uint32(40) {
		s.scatter(70, 1e4, body{Category: 8 * (category + 1), Ignore: 1})
	}
	s.step()
	ids := s.scatter(n, 0.4, bulletsAndSparks(20)...)
	// Without kinds, each of the heap's 500 leaves would meet every other.
	require.Less(t, s.jitter(ids, 1).Visits, int64(2*n))
	require.NoError(t, s.phase.Validate())
}

func TestLayersSettleWhenOthersMoveInEachStep(t *testing.T) {
	const n = 3000
	for _, percent := range []int{10, 40, 50, 60} {
		s := newStage(t, trees.BVHOptions{})
		ids := s.scatter(n, usualReach(n), body{Category: 1})
		play := func(steps int) (placed int64) {
			for range steps {
				movers := slices.DeleteFunc(slices.Clone(ids), func(int32) bool { return s.g.Intn(100) >= percent })
				placed = s.jitter(movers, 1).Placed
			}
			return placed
		}
		settled := play(60)
		require.Less(t, play(40)-settled, int64(n/10), "when %d%% move", percent)
	}
}

func TestShiftOfStaticBodiesVisitsNone(t *testing.T) {
	const n = 5000
	s := newStage(t, trees.BVHOptions{})
	s.scatter(n, usualReach(n), body{Category: 1, Static: true})
	before := s.step()
	require.NoError(t, s.phase.Shift([2]float32{100, 0}))
	after := s.step()
	require.EqualValues(t, 1, after.Visits)
	require.Equal(t, before.Placed, after.Placed)
}

func TestPairsOfAStaticLevel(t *testing.T) {
	const n = 50_000 // all on one spot, which makes over a billion overlaps
	s := newStage(t, trees.BVHOptions{})
	s.scatter(n, 0.4, body{Category: 1, Static: true})
	s.scatter(1, 0.4, body{Category: 1})
	// Queries may run at once, though the first has to bring the tree's summary up to date.
	var readers sync.WaitGroup
	for range 3 {
		readers.Add(1)
		go func() {
			defer readers.Done()
			assert.Len(t, s.phase.AppendPairs(nil), n)
			assert.Equal(t, n+1, s.phase.Clone().Len())
		}()
	}
	readers.Wait()
	require.Empty(t, contactPairs(s.phase), "a query changes no contact")
}

func TestFollowAllServesAnyIDs(t *testing.T) {
	const n = 300
	for name, idOf := range map[string]func(int32) int32{
		"from a million": func(i int32) int32 { return 1_000_000 + i },
		"generations":    func(i int32) int32 { return i%7<<24 | i },
	} {
		g := kit.NewGen[float32, [2]float32](1)
		var plain, other trees.Broadphase2[float32]
		ids, otherIDs := firstIDs(n), make([]int32, n)
		boxes := make([]broadside.Box2[float32], n)
		for i, id := range ids {
			otherIDs[i] = idOf(id)
			boxes[i] = kit.Shifted(g.Cube(0, 1), g.Vec(usualReach(n)))
			require.NoError(t, plain.Add(id, body{Box: boxes[i], Category: 1}))
			require.NoError(t, other.Add(otherIDs[i], body{Box: boxes[i], Category: 1}))
		}
		for step := range 20 {
			// A body that takes the place of another must not inherit its stored box.
			require.True(t, plain.Remove(ids[step]) && other.Remove(otherIDs[step]))
			mustStep(&plain)
			mustStep(&other)
			otherIDs[step] = idOf(int32(n + step))
			require.NoError(t, plain.Add(ids[step], body{Box: g.Cube(0, 1), Category: 1}))
			require.NoError(t, other.Add(otherIDs[step], body{Box: g.Cube(0, 1), Category: 1}))
			for i := range boxes {
				boxes[i] = kit.Shifted(boxes[i], g.Vec(0.05))
			}
			for i, id := range ids {
				must(plain.Follow(id, boxes[i], [2]float32{}, 0.1))
			}
			require.NoError(t, other.FollowAll(otherIDs, boxes, nil, 0.1))
			for i := range ids {
				want, _ := plain.Get(ids[i])
				got, _ := other.Get(otherIDs[i])
				require.Equal(t, want, got, name)
			}
		}
	}
}
