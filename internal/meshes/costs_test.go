package meshes

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/unwrap"
)

type mesh3 = Mesh[float32, [3]float32]

func inputOf(triangles scene.Mesh) (vertices [][3]float32, indices []int) {
	vertices, _ = triangles.Indexed()
	for i := range vertices {
		indices = append(indices, i)
	}
	return vertices, indices
}

func meshOfTriangles(t *testing.T, triangles scene.Mesh) *mesh3 {
	vertices, indices := inputOf(triangles)
	m, err := New[float32](vertices, indices, nil)
	require.NoError(t, err)
	return m
}

// waiting returns the most entries that a walk below a ref can have on its stack.
func waiting[T broadside.Float, V broadside.Vec[T]](m *Mesh[T, V], ref abi.Ref) (most int) {
	if ref&abi.IsLeaf != 0 {
		return 0
	}
	node, children := abi.NodeAt[T, V](m.slab, ref), 0
	for lane := range abi.Lanes {
		if node.Cats[lane] != 0 {
			most = max(most, waiting(m, abi.Ref(node.Refs[lane])))
			children++
		}
	}
	return most + children - 1
}

func TestNoTreeOutgrowsTheStack(t *testing.T) {
	g := kit.NewGen[float64, [2]float64](1)
	faces := make([]Face[float64, [2]float64], kit.Scale(30_000, 5000))
	for i := range faces {
		size := math.Ldexp(1, i%900-450)
		faces[i] = Face[float64, [2]float64]{Category: 1, Corners: [3][2]float64{g.Vec(size), g.Vec(size)}}
	}
	m := meshOfFaces(t, faces)
	require.LessOrEqual(t, waiting(m, m.root), abi.MaxWaiting)
	q := broadside.Near2([2]float64{})
	require.Len(t, m.AppendHits(nil, unwrap.Query(&q), nil), len(faces))
}

// No tree of a size that a test can build runs out of room, so this gives a part little of it.
func TestAPartWithLittleRoomIsDealtOutEvenly(t *testing.T) {
	vertices, indices := inputOf(scene.Rock(8))
	roomy := meshOfTriangles(t, scene.Rock(8))
	const room = 3 * (abi.Lanes - 1) // three levels hold 4,096 faces
	m, err := newWithRoom[float32](vertices, indices, nil, room)
	require.NoError(t, err)
	require.LessOrEqual(t, waiting(m, m.root), room)
	q := broadside.Near3([3]float32{1, 2, 3})
	require.Equal(t, roomy.AppendHits(nil, unwrap.Query(&q), nil), m.AppendHits(nil, unwrap.Query(&q), nil))
}

// A kernel that finds nothing in a large mesh must still return in time.
func TestAKernelReturnsWhenItsFuelIsSpent(t *testing.T) {
	triangles := make(scene.Mesh, abi.Lanes*abi.BatchFuel)
	for i := range triangles {
		triangles[i] = scene.Triangle{{0, 0, float32(i)}, {4, 0, float32(i)}, {0, 4, float32(i)}}
	}
	m := meshOfTriangles(t, triangles)
	q := broadside.Toward3([3]float32{3, 3, -1}, [3]float32{0, 0, 1})
	walkers := make([]abi.Walker[float32, [3]float32], 2)
	search := m.start(&walkers[0], unwrap.Query(&q), nil, true)
	walkers[1] = walkers[0]
	var batch abi.Batch
	batch.Add(0, m.root)
	dispatch.SeekBatch(search, &batch, walkers, []*abi.Word{m.slab})
	dispatch.Seek(search, &walkers[1], m.slab, nil)
	require.False(t, walkers[0].Ended())
	require.False(t, walkers[1].Ended())
}

func TestMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector and the emulators do not change it")
	}
	g := kit.NewGen[float32, [3]float32](1)
	soup := make(scene.Mesh, 10_000)
	for i := range soup {
		size := float32(math.Ldexp(1, i%12))
		soup[i] = scene.Triangle{g.Vec(size), g.Vec(size), g.Vec(size)}
	}
	for name, triangles := range map[string]scene.Mesh{"rock": scene.Rock(30), "building": scene.Building(), "soup": soup} {
		vertices, indices := inputOf(triangles)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := New[float32](vertices, indices, nil)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		kept, inAll := slabWords(m)*abi.WordSize/m.Len()+4, int(after.TotalAlloc-before.TotalAlloc)/m.Len()+3*8
		t.Logf("%s: %d bytes a triangle, and %d to build", name, kept, inAll)
		require.LessOrEqual(t, kept, 110, name)
		require.LessOrEqual(t, inAll, 4*110, name)
	}
}

// blocksOnRay counts the nodes and leaves below a ref whose boxes a ray meets.
func blocksOnRay(m *mesh3, ref abi.Ref, q *query.Params[float32, [3]float32]) (count int) {
	if ref&abi.IsLeaf != 0 {
		return 1
	}
	node := abi.NodeAt[float32, [3]float32](m.slab, ref)
	for lane := range abi.Lanes {
		var box broadside.Box3[float32]
		node.Box(lane, &box)
		if entry, exit, _ := q.Span(&box.Min, &box.Max); node.Cats[lane] != 0 && query.Meets(entry, exit) {
			count += blocksOnRay(m, abi.Ref(node.Refs[lane]), q)
		}
	}
	return count + 1
}

// costOfRays returns the blocks that some rays meet, and how often a kernel leaves a face of theirs to Go.
func costOfRays(m *mesh3, rays []broadside.Ray3[float32]) (blocks, stops int) {
	for _, r := range rays {
		q := broadside.OnRay(r)
		blocks += blocksOnRay(m, m.root, unwrap.Query(&q))
		var w abi.Walker[float32, [3]float32]
		for search := m.start(&w, unwrap.Query(&q), nil, true); m.advance(search, &w, nil); w.Lanes = 0 {
			stops++
		}
	}
	return blocks, stops
}

func TestAHugeFloorBlursNoDetail(t *testing.T) {
	rock := scene.Rock(12)
	rays := rock.Rays(1000, 2, kit.Inf[float32]())
	blocks, stops := costOfRays(meshOfTriangles(t, rock), rays)
	require.Less(t, stops, 10)
	floor := scene.Triangle{{-5e5, -1.2, -4e5}, {0, -1.2, 6e5}, {5e5, -1.2, -4e5}}
	blocksWithFloor, stops := costOfRays(meshOfTriangles(t, append(rock, floor)), rays)
	require.Less(t, blocksWithFloor, blocks*3/2)
	require.Less(t, stops, 20)
}

// A shadow ray starts on a face, or a rounding error off it, and skips that by its TMin.
func TestRaysFromASurfaceStayInTheKernel(t *testing.T) {
	rock := scene.Rock(12)
	rays := rock.Rays(1000, 1, kit.Inf[float32]())
	for i := range rays {
		a, b, c := geom.Of[float32](&rock[i][0]), geom.Of[float32](&rock[i][1]), geom.Of[float32](&rock[i][2])
		geom.Put[float32](&rays[i].Origin, a.Add(b).Add(c).Over(3))
		rays[i].TMin = 1e-3
	}
	_, stops := costOfRays(meshOfTriangles(t, rock), rays)
	require.Less(t, stops, 20)
}

func TestABatchListsOnlyTheInstancesNearItsHits(t *testing.T) {
	rock := meshOfTriangles(t, scene.Rock(1))
	var s Scene[float32, [3]float32]
	for id := range int32(1000) {
		at := broadside.Translation3([3]float32{3 * float32(id)})
		require.NoError(t, s.Place(id, rock, &at, broadside.All))
	}
	w := new(window[float32, [3]float32])
	qs := make([]broadside.Query3[float32], 100)
	for i := range qs {
		qs[i] = broadside.Toward3([3]float32{float32(i), 0.1, 0.1}, [3]float32{1, 0, 0})
		w.admit(i, i, unwrap.Query(&qs[i]))
	}
	require.Less(t, w.tryRest(&s, len(qs), unwrap.Queries(qs), true), 20*len(qs))
	for i := range qs {
		require.True(t, w.members[i].found)
	}
}
