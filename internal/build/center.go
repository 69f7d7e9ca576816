package build

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Center sets at to the scaled centre of a box. An endless face counts as 0.
func Center[T broadside.Float, V broadside.Vec[T]](at *V, b *broadside.Box[T, V]) {
	last := len(b.Min) - 1
	x := T((b.Min[0] + b.Max[0]) * abi.CenterScale)
	y := T((b.Min[1] + b.Max[1]) * abi.CenterScale)
	z := T((b.Min[last] + b.Max[last]) * abi.CenterScale)
	(*at)[0], (*at)[1], (*at)[last] = x, y, z
	if query.Finite(x + y + z) {
		return
	}
	for k := range len(b.Min) {
		(*at)[k] = T(finitePart(b.Min[k])*abi.CenterScale) + T(finitePart(b.Max[k])*abi.CenterScale)
	}
}

func finitePart[T broadside.Float](x T) T {
	if query.Finite(x) {
		return x
	}
	return 0
}
