package broadside_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

func cross[T broadside.Float, V broadside.Vec[T]](s *oracle.Shape[T, V], b broadside.Box[T, V]) (broadside.Crossing[T, V], bool) {
	if s.Type == oracle.Ray {
		return s.Ray.Cross(b)
	}
	return s.Sweep.Cross(b)
}

func TestCrossEachFace(t *testing.T) {
	kit.Spaces(t, crossFaces, crossFaces, crossFaces, crossFaces)
}

func crossFaces[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type ray = broadside.Ray[T, V]
	type crossing = broadside.Crossing[T, V]
	target := g.Cube(-1, 1)
	expect := func(want broadside.Crossing[T, V], mover interface {
		Cross(broadside.Box[T, V]) (crossing, bool)
	}) {
		t.Helper()
		got, ok := mover.Cross(target)
		assert.True(t, ok, "%+v", mover)
		assert.Equal(t, want, got, "%+v", mover)
	}
	for a := range g.Dim() {
		for _, side := range []T{-1, 1} {
			along := func(x T) (v V) {
				v[a] = x * side
				return v
			}
			expect(crossing{Entry: 2, Exit: 3, Normal: along(1)}, ray{Origin: along(5), Dir: along(-2), TMax: kit.Inf[T]()})
			expect(crossing{Entry: 2, Exit: 2.5, Normal: along(1)}, ray{Origin: along(5), Dir: along(-2), TMax: 2.5})
			expect(crossing{Entry: 2.25, Exit: 3}, ray{Origin: along(5), Dir: along(-2), TMin: 2.25, TMax: 9})
			expect(crossing{Entry: 0, Exit: 0.5}, ray{Dir: along(2), TMax: 9})
			expect(crossing{Entry: 0.25, Exit: 0.75, Normal: along(1)},
				broadside.Sweep[T, V]{Box: kit.Shifted(target, along(4)), Delta: along(-8)})
		}
	}
	expect(crossing{Entry: 0, Exit: 1}, broadside.Sweep[T, V]{Box: target})

	for _, bad := range g.BadVecs() {
		_, ok := ray{Origin: bad, Dir: g.At(1), TMax: 9}.Cross(target)
		assert.False(t, ok, "origin %v", bad)
		_, ok = broadside.Sweep[T, V]{Delta: bad}.Cross(target)
		assert.False(t, ok, "delta %v", bad)
	}
}

func TestCrossAgreesWithQueries(t *testing.T) {
	kit.Spaces(t, crossAgrees, crossAgrees, crossAgrees, crossAgrees)
}

func crossAgrees[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 2
	tries, hits := kit.Scale(20000, 2000), 0
	for i := range tries {
		g.Style = kit.Style(i) % kit.Styles
		s, b := g.Shape([]oracle.Type{oracle.Ray, oracle.Sweep}[g.Intn(2)]), g.Box()
		entry, want := s.Test(b)
		c, ok := cross(s, b)
		require.Equal(t, want, ok, "%v at %v", s, b)
		if !ok {
			continue
		}
		hits++
		require.Equal(t, kit.Bits(entry), kit.Bits(c.Entry), "%v at %v", s, b)
		require.True(t, c.Entry <= c.Exit && c.Exit <= s.Reach(), "%v at %v: %+v", s, b, c)

		dir, faces := s.Ray.Dir, 0
		if s.Type == oracle.Sweep {
			dir = s.Sweep.Delta
		}
		for a := range g.Dim() {
			if n := float64(c.Normal[a]); n != 0 {
				faces++
				require.Equal(t, -math.Copysign(1, float64(dir[a])), n, "%v at %v: the normal must face the mover", s, b)
			}
		}
		require.LessOrEqual(t, faces, 1, "%v at %v", s, b)
		require.True(t, faces == 1 || c.Entry == s.Ray.TMin, "%v at %v starts outside, yet has no normal", s, b)
	}
	require.Greater(t, hits, tries/20, "too few hits to judge by")
}

func TestCrossIsWatertight(t *testing.T) {
	kit.Spaces(t, watertight, watertight, watertight, watertight)
}

func watertight[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, scale := range g.WatertightScales() {
		items, touching := g.ScaledItems(kit.Scale(1000, 100), scale), 0
		for _, item := range items {
			s := g.Graze(item.Box, scale)
			touches := s.Touches(item.Box, 0)
			if touches {
				touching++
			}
			if _, ok := cross(s, item.Box); ok {
				require.True(t, s.Touches(item.Box, 10*oracle.Epsilon[T]()), "%v matches the distant %v", s, item.Box)
			} else {
				require.False(t, touches, "%v misses %v", s, item.Box)
			}
		}
		require.Positive(t, min(touching, len(items)-touching), "at scale %v the shapes are no close calls", scale)
	}
}
