package kit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// A generator whose shapes hit nothing, or everything, would let every other test pass in vain.
func TestShapesHitAndMiss(t *testing.T) {
	kit.Spaces(t, shapesHitAndMiss, shapesHitAndMiss, shapesHitAndMiss, shapesHitAndMiss)
}

func shapesHitAndMiss[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const shapes = 40
	for g.Style = range kit.Styles {
		items := g.Items(300)
		for _, item := range items {
			require.True(t, oracle.Storable(item.Box), "%v", item)
		}
		for typ := range oracle.Types {
			telling := 0
			for range shapes {
				if n := len(g.Shape(typ).Hits(items)); 0 < n && n < len(items) {
					telling++
				}
			}
			assert.Greater(t, telling, shapes/3, "%v %v", g.Style, typ)
		}
	}
}

// recorder notes a failure instead of failing.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

var kept *int

func TestNoAllocsSeesASingleAllocation(t *testing.T) {
	for run := range 8 {
		r := &recorder{TB: t}
		runs := 0
		kit.NoAllocs(r, "f", func() {
			if runs == run {
				kept = new(int)
			}
			runs++
		})
		require.NotNil(t, kept)
		assert.Equal(t, run >= 4, r.failed, "an allocation in run %d", run)
	}
}
