package walk_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/internal/walk"
)

// A histogram suits distances that are spread evenly, and these are not.
func TestManyNearestAtUnevenDistances(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, coordinate := range map[string]func() float32{
		"in steps":    func() float32 { return float32(random.IntN(5)) },
		"ulps apart":  func() float32 { return 4096 + float32(random.IntN(16))/2048 },
		"all scales":  func() float32 { return float32(math.Ldexp(random.Float64(), random.IntN(140)-80)) },
		"overflowing": func() float32 { return 4e19 * random.Float32() },
		"subnormal":   func() float32 { return 3e-22 * random.Float32() },
	} {
		boxes := make([]broadside.Box3[float32], 1500)
		for i := range boxes {
			boxes[i] = broadside.BoxAt3(vec{coordinate(), coordinate(), coordinate()}, vec{})
		}
		items := scene.Items(boxes)
		f := loaded(items)
		for _, center := range []vec{{}, boxes[0].Min, boxes[1].Min, {-1000, 0, 0}} {
			s := &oracle.Shape[float32, vec]{Type: oracle.Sphere, Sphere: broadside.Sphere3[float32]{Center: center, Radius: float32(math.Inf(1))}}
			q, want := kit.Query(s), oracle.Ordered(s.Hits(items))
			for _, k := range []int{33, 64, 150, 1100} {
				got := walk.AppendNearest(nil, &f.Tree, unwrap.Query(&q), k)
				kit.EqualHits(t, want[:k], got, "%s: the %d nearest of %v", name, k, s)
			}
		}
	}
}
