package kernels_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// raceLen is enough boxes for a sketch and for several calls of the kernel, and leaves a tail.
const raceLen = 16*columns.LeastSketched + 3

// raceScene is the same boxes twice: in a caller's columns, and in a soa.Boxes of their own.
type raceScene struct {
	*kit.Columns[float32, [3]float32]
	view, owned *soa.Boxes3[float32]
}

var (
	unitBox   = broadside.Box3[float32]{Max: [3]float32{1, 1, 1}}
	raceQuery = broadside.InBox(unitBox)
)

func newRaceScene(t *testing.T) raceScene {
	s := raceScene{owned: new(soa.Boxes3[float32])}
	s.owned.Grow(raceLen + 1)
	items := make([]broadside.Item[float32, [3]float32], raceLen)
	for i := range items {
		items[i].Box = unitBox.Expand(float32(i + 1))
		items[i].Category = 1
		require.NoError(t, s.owned.Append(items[i].Box, 1))
	}
	s.Columns = kit.NewColumns(items)
	s.view = s.Wrap(t)
	return s
}

func TestRaceOnWrappedColumnsIsReported(t *testing.T) {
	for name, write := range map[string]func(raceScene){
		"first minimum": func(s raceScene) { s.Min[0][0]-- },
		"last maximum":  func(s raceScene) { s.Max[2][raceLen-1]++ },
		"category":      func(s raceScene) { s.Categories[raceLen/2] = 2 },
	} {
		t.Run(name, func(t *testing.T) {
			kit.RaceReported(t, func(t *testing.T) (scan, edit func()) {
				s := newRaceScene(t)
				return func() { kernels.Count(s.view, raceQuery) }, func() { write(s) }
			})
		})
	}
}

func TestRaceWithAnEditIsReported(t *testing.T) {
	for name, edit := range map[string]func(raceScene){
		"Set":        func(s raceScene) { _ = s.owned.Set(100, unitBox, 1) },
		"Append":     func(s raceScene) { _ = s.owned.Append(unitBox, 1) },
		"SwapRemove": func(s raceScene) { s.owned.SwapRemove(100) },
		"Grow":       func(s raceScene) { s.owned.Grow(raceLen) },
		"Reset":      func(s raceScene) { s.owned.Reset() },
		"Wrap":       func(s raceScene) { _ = s.owned.Wrap(s.Min, s.Max, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			kit.RaceReported(t, func(t *testing.T) (scan, write func()) {
				s := newRaceScene(t)
				return func() { kernels.AppendIDs(nil, s.owned, raceQuery) }, func() { edit(s) }
			})
		})
	}
}

func TestRaceOnTheOutputIsReported(t *testing.T) {
	t.Run("bits", func(t *testing.T) {
		kit.RaceReported(t, func(t *testing.T) (scan, write func()) {
			s := newRaceScene(t)
			dst := make([]uint64, raceLen)
			return func() { kernels.AppendBits(dst[:0], s.view, raceQuery) }, func() { dst[1]++ }
		})
	})
	t.Run("distances", func(t *testing.T) {
		kit.RaceReported(t, func(t *testing.T) (scan, write func()) {
			s := newRaceScene(t)
			dst := make([]float32, raceLen)
			return func() { kernels.AppendDistances(dst[:0], s.view, raceQuery) }, func() { dst[1]++ }
		})
	})
}

func TestNoRaceWithScansOrBeyondAView(t *testing.T) {
	kit.RaceNotReported(t, func(t *testing.T) (scan, others func()) {
		s := newRaceScene(t)
		s.view.SwapRemove(raceLen - 1)
		scan = func() {
			kernels.Count(s.view, raceQuery)
			kernels.AppendDistances(nil, s.owned, raceQuery)
		}
		return scan, func() {
			scan()
			s.Min[0][raceLen-1]--
			s.Categories[raceLen-1] = 2
		}
	})
}
