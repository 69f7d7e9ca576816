package oracle

import (
	"math"
	"math/big"

	"github.com/broadside/broadside"
)

// Touches reports, with no rounding at all, whether the ray or sweep s enters the finite box b no
// later than 1+slack times the moment at which it leaves. With no slack, that is plain touching.
func (s *Shape[T, V]) Touches(b broadside.Box[T, V], slack T) bool {
	exact := func(x T) *big.Rat { return new(big.Rat).SetFloat64(float64(x)) }
	minus := func(x, y T) *big.Rat { return new(big.Rat).Sub(exact(x), exact(y)) }

	p := s.path()
	entry := exact(p.tMin)
	var exits []*big.Rat
	if !math.IsInf(float64(p.tMax), 1) {
		exits = append(exits, exact(p.tMax))
	}
	for a := range len(p.dir) {
		near, far := minus(b.Min[a], p.from.Max[a]), minus(b.Max[a], p.from.Min[a])
		if p.dir[a] == 0 {
			if near.Sign() > 0 || far.Sign() < 0 {
				return false
			}
			continue
		}
		if p.dir[a] < 0 {
			near, far = far, near
		}
		if near.Quo(near, exact(p.dir[a])).Cmp(entry) > 0 {
			entry = near
		}
		exits = append(exits, far.Quo(far, exact(p.dir[a])))
	}
	for _, exit := range exits {
		if entry.Cmp(exit.Mul(exit, minus(1, -slack))) > 0 {
			return false
		}
	}
	return true
}
