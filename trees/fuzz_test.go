package trees_test

import (
	"slices"
	"testing"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/trees"
)

func FuzzBVH(f *testing.F)        { fuzz(f, "BVH") }
func FuzzLoose(f *testing.F)      { fuzz(f, "Loose") }
func FuzzGrid(f *testing.F)       { fuzz(f, "Grid") }
func FuzzRTree(f *testing.F)      { fuzz(f, "RTree") }
func FuzzLocked(f *testing.F)     { fuzz(f, "Locked") }
func FuzzBroadphase(f *testing.F) { fuzz(f, "Broadphase") }

// fuzz lets a script make every choice of a session or history: options, edits, boxes and queries.
func fuzz(f *testing.F, typ string) {
	spaces := []func(*testing.T, string, []byte){
		play[float32, [2]float32], play[float32, [3]float32], play[float64, [2]float64], play[float64, [3]float64],
	}
	g := kit.NewGen[float32, [2]float32](1)
	for space := range kit.Scale(12, 4) {
		script := make([]byte, 100+250*space)
		for i := range script {
			script[i] = byte(g.Intn(256))
		}
		f.Add(uint8(space), script)
	}
	f.Fuzz(func(t *testing.T, space uint8, script []byte) { spaces[int(space)%len(spaces)](t, typ, script) })
}

func play[T broadside.Float, V broadside.Vec[T]](t *testing.T, typ string, script []byte) {
	const mostRounds = 200 // keeps a long script from looking like a hang
	var logs []kit.Digest
	kit.OnBackends(t, func(kernels.Backend) {
		g := kit.NewGen[T, V](1)
		g.Follow(script)
		g.Style, g.Span = kit.Style(g.Intn(int(kit.Styles))), 1+g.Intn(16)
		sparse, crowd := g.OneIn(2), 8+g.Intn(120)

		var run func(rounds int)
		var finish func()
		if typ == "Broadphase" {
			h := newHistory(t, g, trees.BVHOptions{Margin: float64(g.Intn(3)) / 4})
			h.sparse, h.crowd, run, finish = sparse, crowd, h.run, func() { h.everyVerb() }
		} else {
			variants := subjectsOf[T, V](typ)
			s := newSession(t, g, variants[g.Intn(len(variants))], arena(g))
			s.sparse, s.crowd, run, finish = sparse, crowd, s.run, func() { s.everyVerb() }
		}
		for round := 0; g.Following() && round < mostRounds; round += 5 {
			run(5)
		}
		finish()
		logs = append(logs, g.Log)
	})
	if len(slices.Compact(logs)) > 1 {
		t.Fatal("back ends differ in the order of their results")
	}
}
