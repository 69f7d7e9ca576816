package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

type rationals [3]*big.Rat

func rational(a *Arrow) (r rationals) {
	for k := range r {
		r[k] = new(big.Rat).Sub(new(big.Rat).SetFloat64(a.To.Array()[k]), new(big.Rat).SetFloat64(a.From.Array()[k]))
	}
	return r
}

func cross(a, b rationals) (r rationals) {
	for k := range r {
		i, j := (k+1)%3, (k+2)%3
		r[k] = new(big.Rat).Sub(new(big.Rat).Mul(a[i], b[j]), new(big.Rat).Mul(a[j], b[i]))
	}
	return r
}

func volume(a, b, c *Arrow) *big.Rat {
	sum, u, n := new(big.Rat), rational(a), cross(rational(b), rational(c))
	for k := range u {
		sum.Add(sum, new(big.Rat).Mul(u[k], n[k]))
	}
	return sum
}

// nearlyInLine returns four points of about a size. Mostly the third is on the line of the first two but for rounding,
// and the fourth in their plane.
func nearlyInLine(random *rand.Rand, size float64) (p [4]vec) {
	number := func() float64 { return math.Ldexp(random.NormFloat64(), -random.IntN(3)*random.IntN(20)) }
	if random.IntN(3) == 0 {
		number = func() float64 { return float64(random.IntN(5) - 2) }
	}
	for i := range p {
		p[i] = vec{X: number(), Y: number(), Z: number()}.Scale(size)
	}
	if random.IntN(2) == 0 {
		p[2] = p[0].Add(p[1].Sub(p[0]).Scale(number()))
	}
	if random.IntN(4) > 0 {
		p[3] = p[0].Add(p[1].Sub(p[0]).Scale(number())).Add(p[2].Sub(p[0]).Scale(number()))
	}
	return p
}

func requireClose(t *testing.T, want *big.Rat, got, tolerance float64) {
	rounded, _ := want.Float64()
	require.LessOrEqual(t, math.Abs(got-rounded), math.Abs(rounded)*tolerance)
}

func TestSignsAndRatiosAreThoseOfRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		p := nearlyInLine(random, [...]float64{1, 0x1p-1000, 0x1p-500, 0x1p500, 0x1p1000}[i%5])
		a, b, c := &Arrow{p[0], p[3]}, &Arrow{p[0], p[1]}, &Arrow{p[0], p[2]}
		want := volume(a, b, c)
		require.Equal(t, want.Sign(), Sign(a, b, c), "%v", p)
		require.Equal(t, cross(rational(b), rational(c))[2].Sign(), Sign2(p[0].X, p[0].Y, p[1].X, p[1].Y, p[2].X, p[2].Y), "%v", p)

		other := &Arrow{To: nearlyInLine(random, p[0].Reach())[0]}
		if below := volume(other, b, c); below.Sign() != 0 {
			requireClose(t, want.Quo(want, below), Ratio(a, other, b, c, 0), 0x1p-50)
			requireClose(t, want, Ratio(a, other, b, c, 0x1p-30), 0x1p-28)
		}
	}
}

func TestANormalIsGoodInEachCoordinate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 1500 {
		p := nearlyInLine(random, [...]float64{1, 0x1p-400, 0x1p480}[i%3])
		for k, want := range cross(rational(&Arrow{p[0], p[1]}), rational(&Arrow{p[0], p[2]})) {
			requireClose(t, want, Normal(p[0], p[1], p[2]).Array()[k], 0x1p-42)
		}
	}
}
