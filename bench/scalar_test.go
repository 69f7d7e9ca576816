package main_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// scalarQueries is enough queries that the branch predictor cannot learn them.
const scalarQueries = 4096

func useScalar(b *testing.B) {
	before := kernels.Active()
	require.NoError(b, kernels.Use(kernels.Scalar))
	b.Cleanup(func() { require.NoError(b, kernels.Use(before)) })
}

// inTurn times ask on each of the queries in turn.
func inTurn(b *testing.B, name string, ask func(i int)) {
	b.Run(name, func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			ask(i % scalarQueries)
		}
	})
}

// BenchmarkScalarScans is a flat scan of 768 boxes on the scalar back end, beside a plain loop, as in
// ScalarScans/2D/ray/by=loop. A wrapped scan is one of the caller's own columns, which have no sketch.
func BenchmarkScalarScans(b *testing.B) {
	useScalar(b)
	b.Run("2D", scalarScans[[2]float32])
	b.Run("3D", scalarScans[[3]float32])
}

func scalarScans[V broadside.Vec[float32]](b *testing.B) {
	w := scene.Uniform[float32, V](768, scalarQueries)
	var owned, wrapped soa.Boxes[float32, V]
	minima, maxima := make([][]float32, len(w.World.Min)), make([][]float32, len(w.World.Min))
	for _, box := range w.Boxes {
		require.NoError(b, owned.Append(box, broadside.All))
		for k := range minima {
			minima[k], maxima[k] = append(minima[k], box.Min[k]), append(maxima[k], box.Max[k])
		}
	}
	require.NoError(b, wrapped.Wrap(minima, maxima, nil))

	var ids []int32
	inTurn(b, "box/by=loop", func(i int) { ids = loopOverBox(ids[:0], w.Boxes, w.QueryBoxes[i]) })
	inTurn(b, "box/by=scan", func(i int) { ids = kernels.AppendIDs(ids[:0], &owned, broadside.InBox(w.QueryBoxes[i])) })
	inTurn(b, "box/by=wrapped", func(i int) { ids = kernels.AppendIDs(ids[:0], &wrapped, broadside.InBox(w.QueryBoxes[i])) })
	inTurn(b, "sphere/by=loop", func(i int) { ids = loopOverSphere(ids[:0], w.Boxes, w.Spheres[i]) })
	inTurn(b, "sphere/by=scan", func(i int) { ids = kernels.AppendIDs(ids[:0], &owned, broadside.InSphere(w.Spheres[i])) })
	inTurn(b, "ray/by=loop", func(i int) { ids = loopOverRay(ids[:0], w.Boxes, w.Rays[i]) })
	inTurn(b, "ray/by=scan", func(i int) { ids = kernels.AppendIDs(ids[:0], &owned, broadside.OnRay(w.Rays[i])) })
}

func loopOverBox[V broadside.Vec[float32]](ids []int32, boxes []broadside.Box[float32, V], q broadside.Box[float32, V]) []int32 {
	z := len(q.Min) - 1
	for i := range boxes {
		b := &boxes[i]
		if b.Min[0] <= q.Max[0] && b.Max[0] >= q.Min[0] && b.Min[1] <= q.Max[1] && b.Max[1] >= q.Min[1] &&
			(z == 1 || b.Min[z] <= q.Max[z] && b.Max[z] >= q.Min[z]) {
			ids = append(ids, int32(i))
		}
	}
	return ids
}

func loopOverSphere[V broadside.Vec[float32]](ids []int32, boxes []broadside.Box[float32, V], s broadside.Sphere[float32, V]) []int32 {
	for i := range boxes {
		b := &boxes[i]
		var distSq float32
		for k := range len(s.Center) {
			gap := max(b.Min[k]-s.Center[k], s.Center[k]-b.Max[k], 0)
			distSq += gap * gap
		}
		if distSq <= s.Radius*s.Radius {
			ids = append(ids, int32(i))
		}
	}
	return ids
}

func loopOverRay[V broadside.Vec[float32]](ids []int32, boxes []broadside.Box[float32, V], r broadside.Ray[float32, V]) []int32 {
	var inverse V
	for k := range len(inverse) {
		inverse[k] = 1 / r.Dir[k]
	}
	for i := range boxes {
		b := &boxes[i]
		entry, exit := r.TMin, r.TMax
		for k := range len(inverse) {
			near, far := (b.Min[k]-r.Origin[k])*inverse[k], (b.Max[k]-r.Origin[k])*inverse[k]
			if inverse[k] < 0 {
				near, far = far, near
			}
			entry, exit = max(entry, near), min(exit, far)
		}
		if entry <= exit {
			ids = append(ids, int32(i))
		}
	}
	return ids
}
