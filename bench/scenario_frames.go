package main

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

var (
	frameSizes = []int{1000, 10_000, 100_000}
	players    = []work.Structure{work.Broadphase, work.BVH, work.Loose, work.Grid}
	unbounded  = []work.Structure{work.Broadphase, work.BVH, work.Grid} // they take boxes outside their world
)

var frameScenarios = []scenario{
	{"calm", "all bounce at up to 0.05 of a box a frame", frameSizes, players, calm[vec2], calm[vec3]},
	{"bounce", "all bounce at up to 0.25", frameSizes, players, bounce[vec2], bounce[vec3]},
	{"particles", "boxes of one size bounce at up to 2; CellSize 4", frameSizes, players, particles[vec2], particles[vec3]},
	{"few", "one in 200 bounces at up to 0.25, for four times the steps", frameSizes, players, few[vec2], few[vec3]},
	{"scattered", "each frame another 1% move, by up to half a box for every 100 frames", frameSizes, players, scattered[vec2], scattered[vec3]},
	{"tiles", "static tiles, one in 1,000 replaced each frame, for four times the steps", frameSizes, players, tiles[vec2], tiles[vec3]},
	{"respawn", "calm, and each frame 1% are removed, and added elsewhere", frameSizes, players, respawn[vec2], respawn[vec3]},
	{"fliers", "calm, but 2% fly 10 to 20 boxes a frame", frameSizes, players, fliers[vec2], fliers[vec3]},
	{"teleports", "calm, but each frame 1% jump to anywhere", frameSizes, players, teleports[vec2], teleports[vec3]},
	{"arrive", "added 1,000 apart, moved together in one frame, then calm", []int{1000, 10_000, 50_000, 100_000}, unbounded, arrive[vec2], arrive[vec3]},
	{"crowd", "a crowd closes in tenfold, then bounces at up to 0.5", frameSizes, players, crowd[vec2], crowd[vec3]},
}

// fittingCell is a CellSize that puts four to eight of the usual scene's boxes in a cell.
const fittingCell = 4

// longer is how many times the steps a scenario runs if few items change, so that upkeep falls due.
const longer = 4

func calm[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), r.Steps, bouncing(usual[V](r.size), 1, work.CalmSpeed))
}

func bounce[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), r.Steps, bouncing(usual[V](r.size), 1, 0.25))
}

func particles[V broadside.Vec[float32]](r *row) error {
	config := work.Config{Structure: r.structure, CellSize: fittingCell}
	return playEvenly(r, config, r.Steps, bouncing(ofOneSize(usual[V](r.size)), 1, 2))
}

func few[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), longer*r.Steps, bouncing(usual[V](r.size), 200, 0.25))
}

func scattered[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), r.Steps, takingTurns(usual[V](r.size)))
}

func tiles[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), longer*r.Steps, replacingTiles[V](r.size))
}

func respawn[V broadside.Vec[float32]](r *row) error {
	return playEvenly(r, r.config(), r.Steps, respawning(usual[V](r.size)))
}

func fliers[V broadside.Vec[float32]](r *row) error { return playBesideCalm(r, flying[V]) }

func teleports[V broadside.Vec[float32]](r *row) error { return playBesideCalm(r, teleporting[V]) }

func arrive[V broadside.Vec[float32]](r *row) error {
	return playAndCompare(r, 1+r.Steps, arriving(usual[V](r.size)))
}

func crowd[V broadside.Vec[float32]](r *row) error {
	closing := max(r.Steps/3, 1)
	return playAndCompare(r, closing+r.Steps, crowding(usual[V](r.size), closing))
}

// usual returns uniform boxes with about one neighbour each.
func usual[V broadside.Vec[float32]](n int) *scene.Workload[float32, V] {
	return scene.Uniform[float32, V](n, 0)
}

// playback is a script on a structure.
type playback[V broadside.Vec[float32]] struct {
	config work.Config
	script script[V]
	player work.Player[float32, V] // of the latest run
}

func (p *playback[V]) start() (measure.Step, error) {
	script := p.script()
	player, err := work.NewPlayer(p.config, script)
	p.player = player
	return func() (measure.Lap, error) {
		lap, _, err := work.Play(player, script.Next())
		return lap, err
	}, err
}

// play gives the row the frames of the first playback, and returns those of all.
func play[V broadside.Vec[float32]](r *row, steps int, playbacks ...*playback[V]) ([]measure.Laps, error) {
	var runs []measure.Run
	for _, p := range playbacks {
		runs = append(runs, measure.Run{Steps: steps, Limit: r.Limit, Start: p.start})
	}
	results, err := r.plan.Replay(runs...)
	if err != nil {
		return nil, err
	}
	r.laps = results[0]
	r.cut = slices.ContainsFunc(results, func(laps measure.Laps) bool { return len(laps) < steps })
	return results, nil
}

// playEvenly checks that no frame stands out.
func playEvenly[V broadside.Vec[float32]](r *row, c work.Config, steps int, s script[V]) error {
	if _, err := play(r, steps, &playback[V]{config: c, script: s}); err != nil {
		return err
	}
	allowance, err := loadTime(r, usual[V](4000))
	r.check("even", evenness(r.laps.Whole(), allowance), atMost(1))
	return err
}

// evenness = worst / (2.5 * median + allowance)
//
// The allowance is for one piece of upkeep, which even the shortest frame may have to do.
func evenness(frames measure.Spread, allowance float64) quotient {
	return timeRatio(frames.Worst, 2.5*frames.Median+allowance)
}

// loadTime returns the nanoseconds in which a new BVH loads a scene.
func loadTime[V broadside.Vec[float32]](r *row, w *scene.Workload[float32, V]) (float64, error) {
	trial, err := doing[float32, V](work.Load)(work.NewFixture(w), work.BVH)
	if err != nil {
		return 0, err
	}
	results, err := r.plan.Alternate(trial)
	if err != nil {
		return 0, err
	}
	return results[0].Best() * float64(len(w.Boxes)), nil
}

// playBesideCalm checks that a few wild bodies do not slow the frames of all.
func playBesideCalm[V broadside.Vec[float32]](r *row, wild func(*scene.Workload[float32, V]) script[V]) error {
	w := usual[V](r.size)
	results, err := play(r, r.Steps,
		&playback[V]{config: r.config(), script: wild(w)},
		&playback[V]{config: r.config(), script: bouncing(w, 1, work.CalmSpeed)})
	if err != nil {
		return err
	}
	r.check("mean / calm", timeRatio(results[0].Whole().Mean, results[1].Whole().Mean), atMost(2.5))
	return nil
}

// playAndCompare checks that the frames leave a tree about as good as a new one.
func playAndCompare[V broadside.Vec[float32]](r *row, steps int, s script[V]) error {
	aged := &playback[V]{config: r.config(), script: s}
	if _, err := play(r, steps, aged); err != nil {
		return err
	}
	now := work.Script[float32, V]{World: s().World, Items: contents(aged.player.Searcher())}
	fresh, err := work.NewPlayer(r.config(), now)
	if err != nil {
		return err
	}
	pairs := func(p work.Player[float32, V]) measure.Trial {
		a := &work.Asker[float32, V]{Of: p.Searcher()}
		return timed(1, a.Pairs)
	}
	q, err := r.timeRatio(pairs(aged.player), pairs(fresh))
	r.check("pairs / loaded", q, atMost(1.5))
	return err
}

// contents returns all that a structure holds, by rising id.
func contents[V broadside.Vec[float32]](of trees.Searcher[float32, V]) (items []broadside.Item[float32, V]) {
	everywhere := broadside.Box[float32, V]{}.Expand(float32(math.Inf(1)))
	for hit := range of.Hits(broadside.InBox(everywhere)) {
		items = append(items, hit.Item)
	}
	slices.SortFunc(items, func(a, b broadside.Item[float32, V]) int { return int(a.ID - b.ID) })
	return items
}
