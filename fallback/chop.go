package fallback

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Chop cuts boxes into a piece for each strip that they meet.
func Chop[T broadside.Float, V broadside.Vec[T]](s *abi.Chop[T, V], boxes []broadside.Box[T, V], pieces []uint32) {
	p := pieceColumns{pieces, pieces[abi.PieceFirst*s.Stride:], pieces[abi.PieceLast*s.Stride:], pieces[abi.PieceMore*s.Stride:]}
	start, made := s.Made, s.Made
	for i := s.From; i < s.To; i++ {
		box := &boxes[i]
		if !block.Storable(box) {
			s.Faulty = true
			return
		}
		var first, length, more T
		for k := range len(box.Min) {
			low := faceLevel(box.Min[k], s.Origin[k], s.Scale[k], s.Top[k])
			span := faceLevel(box.Max[k], s.Origin[k], s.Scale[k], s.Top[k]) - low
			first += T(low * s.Step[k])
			length += T(span * s.Along[k])
			more += T(span * s.Across[k])
		}
		p.set(made, uint32(i), uint32(first), uint32(first+length), uint32(more))
		made++
	}
	for across := range len(s.Origin) - 1 {
		made = p.extend(start, made, s.Limit, across, s.StripSteps[across])
	}
	s.Made = made
}

// faceLevel returns the strip or cell in which a face lies on one axis.
func faceLevel[T broadside.Float](face, origin, scale, top T) T {
	integral := T(abi.Integral(int(unsafe.Sizeof(face))))
	return T(query.Min(query.Max(T((face-origin)*scale), 0), top)+integral) - integral
}

type pieceColumns struct{ names, firsts, lasts, mores []uint32 }

func (p *pieceColumns) set(i int, name, first, last, more uint32) {
	p.names[i], p.firsts[i], p.lasts[i], p.mores[i] = name, first, last, more
}

// extend appends the next piece for each piece from i on that reaches farther on an axis, the new ones included.
func (p *pieceColumns) extend(i, made, limit, across int, step uint32) int {
	one := uint32(1) << (across * abi.StripBits)
	count := (1<<abi.StripBits - 1) * one
	for ; i < made && made <= limit; i++ {
		// Writing a piece in any case is quicker than a branch that cannot be predicted.
		p.set(made, p.names[i]|abi.Continues<<across, p.firsts[i]+step, p.lasts[i]+step, p.mores[i]-one)
		made += query.Bit(p.mores[i]&count != 0)
	}
	return made
}
