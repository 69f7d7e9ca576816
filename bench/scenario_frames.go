package main

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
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
	{"arrive", "added 1,000 apart, moved together in one frame, then calm", frameSizes, unbounded, arrive[vec2], arrive[vec3]},
	{"crowd", "a crowd closes in tenfold, then bounces at up to 0.5", frameSizes, players, crowd[vec2], crowd[vec3]},
}

// fittingCell is a CellSize that puts four to eight of the usual scene's boxes in a cell.
const fittingCell = 4

// longer is how many times the steps a scenario runs if few items change, so that upkeep falls due.
const longer = 4

func calm[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, bouncing(usual[V](r.size), 1, work.CalmSpeed))
}

func bounce[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, bouncing(usual[V](r.size), 1, 0.25))
}

func particles[V broadside.Vec[float32]](r *row) measure.Run {
	config := work.Config{Structure: r.structure, CellSize: fittingCell}
	return playing(r, config, r.Steps, bouncing(ofOneSize(usual[V](r.size)), 1, 2))
}

func few[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), longer*r.Steps, bouncing(usual[V](r.size), 200, 0.25))
}

func scattered[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, takingTurns(usual[V](r.size)))
}

func tiles[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), longer*r.Steps, replacingTiles[V](r.size))
}

func respawn[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, respawning(usual[V](r.size)))
}

func fliers[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, flying(usual[V](r.size)))
}

func teleports[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), r.Steps, teleporting(usual[V](r.size)))
}

func arrive[V broadside.Vec[float32]](r *row) measure.Run {
	return playing(r, r.config(), 1+r.Steps, arriving(usual[V](r.size)))
}

func crowd[V broadside.Vec[float32]](r *row) measure.Run {
	closing := max(r.Steps/3, 1)
	return playing(r, r.config(), closing+r.Steps, crowding(usual[V](r.size), closing))
}

// usual returns uniform boxes with about one neighbour each.
func usual[V broadside.Vec[float32]](n int) *scene.Workload[float32, V] {
	return scene.Uniform[float32, V](n, 0)
}

// playing returns the run of a script on a structure.
func playing[V broadside.Vec[float32]](r *row, c work.Config, steps int, start script[V]) measure.Run {
	return measure.Run{Steps: steps, Limit: r.Limit, Start: func() (measure.Step, error) {
		script := start()
		player, err := work.NewPlayer(c, script)
		return func() (measure.Lap, error) {
			lap, _, err := work.Play(player, script.Next())
			return lap, err
		}, err
	}}
}
