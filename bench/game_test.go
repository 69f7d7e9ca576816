package main_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/mesh"
)

// The measures of a game, in metres.
const (
	gameProps, gameWalkers, gameShots, gameSights = 300, 64, 256, 512

	walkerRadius, walkerHeight, walkerSkin = 0.35, 1.8, 0.01
	gameFrames                             = 120 // enough that no CPU learns their branches
)

type (
	capsule   = broadside.Capsule3[float32]
	ray       = broadside.Ray3[float32]
	transform = broadside.Transform3[float32]
)

// gameFrame is all that a frame asks.
type gameFrame struct {
	places  [gameProps]transform
	walkers [gameWalkers]capsule
	steps   [gameWalkers]vector
	shots   [gameShots]ray
	sights  [gameSights]ray
}

// gameAnswers is all that a frame learns.
type gameAnswers struct {
	moved   [gameWalkers]vector
	entries [gameShots]float32 // or -1 for a miss
	normals [gameShots]vector
	blocked [gameSights]bool
}

// player answers a frame.
type player interface {
	play(f *gameFrame, a *gameAnswers) error
}

// BenchmarkGameFrame is all the collision work of a frame, with package mesh and with BVHs and tests in Go.
// In the generated building, 300 props turn, 64 walkers slide, and they fire 256 shots and look along 512 lines.
func BenchmarkGameFrame(b *testing.B) {
	frames, players := newGame(b, gameFrames)
	compareGame(b, frames, players)
	for i, name := range []string{"by=mesh", "by=bvh"} {
		b.Run(name, func(b *testing.B) {
			var answers gameAnswers
			for n := range b.N {
				if err := players[i].play(&frames[n%len(frames)], &answers); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkMoveInstances is Scene.MoveAll of the game's props, beside their bounds in Go and UpdateAll on a BVH.
func BenchmarkMoveInstances(b *testing.B) {
	frames, players := newGame(b, gameFrames)
	byMesh, byBVH := players[0].(*meshPlayer), players[1].(*bvhPlayer)
	b.Run("by=mesh", func(b *testing.B) {
		for n := range b.N {
			require.NoError(b, byMesh.world.MoveAll(byMesh.ids, frames[n%len(frames)].places[:]))
		}
	})
	b.Run("by=bvh", func(b *testing.B) {
		for n := range b.N {
			require.NoError(b, byBVH.moveProps(&frames[n%len(frames)]))
		}
	})
}

func TestGameFramesAgree(t *testing.T) {
	frames, players := newGame(t, kit.Scale(gameFrames, 10))
	compareGame(t, frames, players)
}

// compareGame allows a few answers to differ. A ray that grazes an edge can slip through the test in Go,
// and two ways to slide need not round a corner alike.
func compareGame(tb testing.TB, frames []gameFrame, players [2]player) {
	var walkers, shots, sights, hit, blocked, turned int
	count := func(n *int, ok bool) {
		if ok {
			*n++
		}
	}
	for i := range frames {
		var a, b gameAnswers
		require.NoError(tb, players[0].play(&frames[i], &a))
		require.NoError(tb, players[1].play(&frames[i], &b))
		for j, moved := range a.moved {
			count(&walkers, moved.minus(b.moved[j]).length() > 2*walkerSkin)
			count(&turned, math.Abs(float64(moved.x-frames[i].steps[j].x)) > walkerSkin)
		}
		for j, entry := range a.entries {
			count(&shots, math.Abs(float64(entry-b.entries[j])) > 1e-3 || a.normals[j].minus(b.normals[j]).length() > 1e-2)
			count(&hit, entry >= 0)
		}
		for j := range a.blocked {
			count(&sights, a.blocked[j] != b.blocked[j])
			count(&blocked, a.blocked[j])
		}
	}
	n := len(frames)
	tb.Logf("in %d frames, %d steps, %d shots and %d sight lines differ; walls turn %d steps, %d shots hit and %d lines are blocked",
		n, walkers, shots, sights, turned, hit, blocked)
	require.LessOrEqual(tb, walkers, n*gameWalkers/100)
	require.LessOrEqual(tb, shots, n*gameShots/1000)
	require.LessOrEqual(tb, sights, n*gameSights/1000)
	require.Positive(tb, min(turned, hit, blocked, n*gameSights-blocked), "the frames prove too little")
}

// newGame records frames, so that both players get the same questions.
func newGame(tb testing.TB, n int) ([]gameFrame, [2]player) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi float32) float32 { return lo + (hi-lo)*random.Float32() }
	const storeys = 4
	onFloor := func(i int) vector { return vector{between(1, 29), 3 * float32(i%storeys), between(1, 29)} }
	heading := func(speed float32) vector {
		sin, cos := math.Sincos(float64(between(0, 2*math.Pi)))
		return vector{float32(cos), 0, float32(sin)}.times(speed)
	}

	level, props := scene.Building(), []scene.Mesh{scene.Rock(1), scene.Rock(3), scene.Rock(8)}
	frames := make([]gameFrame, n)
	for id := range gameProps {
		scale, angle, spin := between(0.2, 0.6), between(0, 7), between(-0.02, 0.02)
		origin := onFloor(id).plus(vector{y: scale / 2})
		for i := range frames {
			sin, cos := math.Sincos(float64(angle + spin*float32(i)))
			s, c := scale*float32(sin), scale*float32(cos)
			frames[i].places[id] = transform{X: [3]float32{c, 0, s}, Y: [3]float32{1: scale}, Z: [3]float32{-s, 0, c}, Origin: origin.array()}
		}
	}
	byMesh := newMeshPlayer(tb, level, props, &frames[0])

	var feet, paces [gameWalkers]vector
	standing := func(feet vector) capsule {
		return capsule{A: feet.plus(vector{y: walkerRadius}).array(), B: feet.plus(vector{y: walkerHeight - walkerRadius}).array(), Radius: walkerRadius}
	}
	for i := range feet {
		for free := false; !free; free = len(byMesh.world.AppendOverlaps(nil, standing(feet[i]), broadside.All)) == 0 {
			feet[i] = onFloor(i).plus(vector{y: 2 * walkerSkin})
		}
	}
	eye := func(walker int) vector { return feet[walker%gameWalkers].plus(vector{y: 1.6}) }
	for i := range frames {
		f := &frames[i]
		for j := range feet {
			if i == 0 || random.IntN(60) == 0 {
				paces[j] = heading(between(0.03, 0.1))
			}
			f.walkers[j], f.steps[j] = standing(feet[j]), paces[j].plus(vector{y: -0.02})
		}
		for j := range f.shots {
			f.shots[j] = ray{Origin: eye(j).array(), Dir: heading(1).plus(vector{y: between(-0.5, 0.2)}).array(), TMax: 100}
		}
		for j := range f.sights {
			other := j + storeys*(1+random.IntN(gameWalkers/storeys-1)) // on the same floor
			f.sights[j] = ray{Origin: eye(j).array(), Dir: eye(other).minus(eye(j)).array(), TMax: 1}
		}
		var answers gameAnswers
		require.NoError(tb, byMesh.play(f, &answers))
		for j, moved := range answers.moved {
			feet[j] = feet[j].plus(moved)
		}
	}
	return frames, [2]player{byMesh, newBVHPlayer(tb, level, props, &frames[0])}
}

// meshPlayer has the level and the props in one Scene.
type meshPlayer struct {
	world   mesh.Scene3[float32]
	ids     []int32
	queries [max(gameShots, gameSights)]broadside.Query3[float32]
	hits    [gameShots]mesh.Hit3[float32]
	stops   []mesh.Hit3[float32]
}

func newMeshPlayer(tb testing.TB, level scene.Mesh, props []scene.Mesh, first *gameFrame) *meshPlayer {
	var meshes []*mesh.Mesh3[float32]
	for _, triangles := range append(props, level) {
		vertices, indices := triangles.Indexed()
		m, err := mesh.New3(vertices, indices, nil)
		require.NoError(tb, err)
		meshes = append(meshes, m)
	}
	p := new(meshPlayer)
	require.NoError(tb, p.world.Place(gameProps, meshes[len(props)], broadside.Translation3([3]float32{}), broadside.All))
	for id, at := range first.places {
		require.NoError(tb, p.world.Place(int32(id), meshes[id%len(props)], at, broadside.All))
		p.ids = append(p.ids, int32(id))
	}
	return p
}

func (p *meshPlayer) play(f *gameFrame, a *gameAnswers) error {
	if err := p.world.MoveAll(p.ids, f.places[:]); err != nil {
		return err
	}
	for i, c := range &f.walkers {
		moved, stops, err := p.world.Slide(p.stops[:0], c, f.steps[i].array(), walkerSkin, broadside.All)
		if err != nil {
			return err
		}
		a.moved[i], p.stops = vectorOf(&moved), stops
	}
	if err := p.world.FirstBatch(p.hits[:], onRays(p.queries[:], f.shots[:])); err != nil {
		return err
	}
	for i := range p.hits {
		a.entries[i], a.normals[i] = -1, vector{}
		if h := &p.hits[i]; h.Face >= 0 {
			a.entries[i], a.normals[i] = h.Entry, vectorOf(&h.Normal)
		}
	}
	return p.world.AnyBatch(a.blocked[:], onRays(p.queries[:], f.sights[:]))
}

func onRays(room []broadside.Query3[float32], rays []ray) []broadside.Query3[float32] {
	for i := range rays {
		room[i] = broadside.OnRay(rays[i])
	}
	return room[:len(rays)]
}
