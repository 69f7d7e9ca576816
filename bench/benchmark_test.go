package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
)

// BenchmarkOperations is the matrix on 100,000 uniform boxes and the building, in float32, as in Operations/box/2D/BVH.
// An op is a unit of the operation: a query, an item or a frame.
func BenchmarkOperations(b *testing.B) {
	benchmarkOperations(b, "2D", operations[float32, vec2](), uniformFixture[vec2]())
	benchmarkOperations(b, "3D", operations[float32, vec3](), uniformFixture[vec3]())
	building, err := newLevel[float32](scene.Building())
	require.NoError(b, err)
	benchmarkOperations(b, "3D", meshOperations[float32](), building)
}

func uniformFixture[V broadside.Vec[float32]]() *work.Fixture[float32, V] {
	return work.NewFixture(scene.Uniform[float32, V](100_000, queryCount))
}

func benchmarkOperations[F any](b *testing.B, dims string, ops []operation[F], fixture F) {
	for _, op := range ops {
		for _, s := range op.on {
			b.Run(fmt.Sprintf("%s/%s/%s", op.name, dims, s), func(b *testing.B) {
				trial, err := op.setup(fixture, s)
				require.NoError(b, err)
				var sum measure.Sample
				for b.Loop() {
					sample, err := trial()
					require.NoError(b, err)
					sum.Elapsed += sample.Elapsed
					sum.Units += sample.Units
				}
				b.ReportMetric(sum.PerUnit(), "ns/op")
			})
		}
	}
}

// BenchmarkScenarios is the rows of -frames, as in Scenarios/bounce/100k/2D/Broadphase.
// An op is a frame or a call. Each run is played once, so noise stays in its worst frame.
func BenchmarkScenarios(b *testing.B) {
	o, err := parsed("-frames", "-rounds", "1")
	require.NoError(b, err)
	traces, err := traceScenarios(o.traces)
	require.NoError(b, err)
	for _, s := range append(traces, scenarios...) {
		for _, r := range slices.Concat(s.groups(o)...) {
			b.Run(strings.Join(r.labels(), "/"), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, (&played{options: o}).play([]*row{r}))
				}
				b.ReportMetric(r.laps.Whole().Mean, "ns/op")
				b.ReportMetric(r.laps.Whole().Worst, "worst-ns/op")
			})
		}
	}
}
