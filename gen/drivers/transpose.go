package drivers

import "github.com/broadside/broadside/gen/vm"

// pieceSize is the bytes within which a CPU shuffles cheaply.
const pieceSize = 16

// boxAt returns the address of the box for one of eight lanes. It may be asked for a lane more than once.
type boxAt func(lane int) vm.Mem

// corners is part of eight boxes: a vector for each side and axis.
type corners [2][]vm.Vec

// eachPart turns eight boxes that lie anywhere into rows, and gives visit one part of those at a time.
func (k *emitter) eachPart(box boxAt, visit func(p int, c corners)) {
	perVector, perPiece := k.VecSize()/k.FloatSize, pieceSize/k.FloatSize
	for p := range lanes / perVector {
		k.Comment("Transpose boxes into rows.")
		var faces []vm.Vec
		for len(faces) < 2*k.Dims {
			// The last piece may overlap the one before, so that nothing beyond the box is read.
			start := min(len(faces), 2*k.Dims-perPiece)
			piece := func(lane int) vm.Mem { return box(p*perVector + lane).Plus(start * k.FloatSize) }
			faces = append(faces, k.transpose(piece, len(faces)-start)...)
		}
		visit(p, corners{faces[:k.Dims], faces[k.Dims:]})
	}
}

// transpose loads a piece for each float of a vector. It returns a vector of the pieces' first floats, one
// of their second floats, and so on, but for an even number that it skips.
func (k *emitter) transpose(piece func(lane int) vm.Mem, skip int) (columns []vm.Vec) {
	perPiece := pieceSize / k.FloatSize
	var v []vm.Vec
	for i := range perPiece {
		var pieces []vm.Mem
		for lane := i; lane < k.VecSize()/k.FloatSize; lane += perPiece {
			pieces = append(pieces, piece(lane))
		}
		v = append(v, k.LoadPieces(pieces))
	}
	if perPiece == 2 {
		return []vm.Vec{k.Zip(8, 0, v[0], v[1]), k.Zip(8, 1, v[0], v[1])}
	}
	for half := skip / 2; half < 2; half++ {
		first, second := k.Zip(4, half, v[0], v[1]), k.Zip(4, half, v[2], v[3])
		columns = append(columns, k.Zip(8, 0, first, second), k.Zip(8, 1, first, second))
	}
	return columns
}

// eachFace visits the vectors of part p of a block's rows, with their addresses.
func (k *emitter) eachFace(blk vm.Reg, p int, c corners, visit func(at vm.Mem, v vm.Vec)) {
	for side := range c {
		for axis, v := range c[side] {
			visit(k.faceAt(blk.At(p*k.VecSize()), side, axis), v)
		}
	}
}
