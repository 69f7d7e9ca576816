package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const lanes = block.Lanes

// boxes is eight boxes: per axis, a row of minima and one of maxima.
type boxes[T broadside.Float] struct{ lo, hi [3]*[lanes]T }

// view points r at the rows of a block.
func view[T broadside.Float, V broadside.Vec[T]](r *boxes[T], b *block.Block[T, V]) {
	var v V
	dims := len(v)
	r.lo[0], r.lo[1], r.lo[dims-1] = b.Row(0), b.Row(1), b.Row(dims-1)
	r.hi[0], r.hi[1], r.hi[dims-1] = b.Row(dims), b.Row(dims+1), b.Row(2*dims-1)
}

func bit(b bool) uint { return uint(query.Bit(b)) }

// unless returns hit, or 0 if missed. It compiles without a branch.
func unless(missed bool, hit uint) uint {
	if missed {
		return 0
	}
	return hit
}

// top returns the top 32 bits of x. Unless x is negative, they sort as it does.
func top[T broadside.Float](x T) uint32 {
	if query.Wide[T]() {
		return uint32(math.Float64bits(float64(x)) >> 32)
	}
	return math.Float32bits(float32(x))
}

// sortKey puts a lane in the low bits of a cost, so that the least key names the cheapest lane.
func sortKey(cost uint32, lane int) uint32 { return cost&^(lanes-1) | uint32(lane) }
