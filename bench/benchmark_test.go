package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
)

// BenchmarkOperations is the matrix on 100,000 uniform boxes in float32, as in Operations/box/2D/BVH.
// An op is a unit of the operation: a query, an item or a frame.
func BenchmarkOperations(b *testing.B) {
	benchmarkOperations[vec2](b, "2D")
	benchmarkOperations[vec3](b, "3D")
}

func benchmarkOperations[V broadside.Vec[float32]](b *testing.B, dims string) {
	fixture := uniformFixture[float32, V](100_000)
	for _, op := range operations[float32, V]() {
		for _, s := range op.on {
			b.Run(fmt.Sprintf("%s/%s/%s", op.name, dims, s), func(b *testing.B) {
				trial, err := op.setup(fixture(), s)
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
// Each run is played once, so noise stays in its worst frame.
func BenchmarkScenarios(b *testing.B) {
	o, err := parsed("-frames", "-rounds", "1")
	require.NoError(b, err)
	traces, err := traceScenarios(o.traces)
	require.NoError(b, err)
	for _, s := range append(traces, scenarios...) {
		for _, empty := range s.rows(o) {
			b.Run(strings.Join(empty.labels(), "/"), func(b *testing.B) {
				var r row
				for b.Loop() {
					r = *empty
					require.NoError(b, r.fill())
				}
				b.ReportMetric(0, "ns/op") // leaves it out, as it has the setup in it
				for _, f := range r.figures() {
					name := strings.NewReplacer(" / ", "/", " ", "-").Replace(strings.ToLower(f.Name))
					b.ReportMetric(f.Value, name+"-"+string(f.Unit))
				}
			})
		}
	}
}
