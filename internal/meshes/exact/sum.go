package exact

import (
	"math"
	"math/bits"
)

const (
	limbBits = 32
	// A float64 is an integer of 53 bits, times 2^(position-bias) for a position under 2048.
	bias = 1075
	// limbs has room for a product of three, and for carries.
	limbs = (3*2048+3*64)/limbBits + 2
)

// sum is a fixed-point number that is wide enough for any product of three floats.
// A limb has 64 bits for its 32, so that carries can wait until the end.
type sum struct {
	limb      [limbs]int64
	low, high int // the limbs in use are low to high-1
}

// split returns the integer and the position of x, and its sign.
func split(x float64) (integer uint64, position int, sign int64) {
	b := math.Float64bits(x)
	integer, position = b&(1<<52-1), int(b>>52&2047)
	if position > 0 {
		integer |= 1 << 52
	}
	return integer, max(position, 1), int64(b)>>63 | 1
}

// addProducts adds sign * (xs[0]+xs[1]) * (ys[0]+ys[1]) * (zs[0]+zs[1]).
func (s *sum) addProducts(xs, ys, zs *[2]float64, sign int64) {
	for _, x := range xs {
		if x == 0 {
			continue
		}
		for _, y := range ys {
			for _, z := range zs {
				if y != 0 && z != 0 {
					s.addProduct(x, y, z, sign)
				}
			}
		}
	}
}

func (s *sum) addProduct(x, y, z float64, sign int64) {
	xInteger, xPosition, xSign := split(x)
	yInteger, yPosition, ySign := split(y)
	zInteger, zPosition, zSign := split(z)
	sign *= xSign * ySign * zSign
	position := xPosition + yPosition + zPosition

	high, low := bits.Mul64(xInteger, yInteger)
	carry, first := bits.Mul64(low, zInteger)
	third, second := bits.Mul64(high, zInteger)
	second, carry = bits.Add64(second, carry, 0)
	third += carry

	at, shift := position/limbBits, uint(position%limbBits)
	for i, word := range [3]uint64{first, second, third} {
		to := s.limb[at+2*i:][:3]
		to[0] += sign * int64(uint32(word<<shift))
		to[1] += sign * int64(word<<shift>>limbBits)
		to[2] += sign * int64(word>>limbBits>>(limbBits-shift))
	}
	s.low, s.high = min(s.low, at), max(s.high, at+7)
}

// number rounds the sum. It first brings each limb to within 2^31 of zero, so that the highest
// limb which is not zero has the sign of the whole.
func (s *sum) number() (n Number) {
	var carry int64
	top := -1
	for i := s.low; i < s.high; i++ {
		limb := s.limb[i] + carry
		s.limb[i] = int64(int32(limb))
		carry = (limb - s.limb[i]) >> limbBits
		if s.limb[i] != 0 {
			top = i
		}
	}
	for i := max(top-2, 0); i <= top; i++ {
		n.fraction = float64(n.fraction/(1<<limbBits)) + float64(s.limb[i])
	}
	n.exponent = top*limbBits - 3*bias
	return n
}
