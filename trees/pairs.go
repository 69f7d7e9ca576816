package trees

import "github.com/broadside/broadside"

// AppendPairs appends each pair of boxes that overlap or touch, once, by position and with A < B. It needs no index and
// keeps nothing between calls, so boxes may move, come and go freely. The order is unspecified, but depends only on
// the boxes. Once warm it allocates nothing but what dst needs, and any number of goroutines may call it at once.
//
// It accepts the same boxes as an index, up to 2^27 of them. If one is invalid, it returns dst as it was, and an error
// that names the position of the first such box.
func AppendPairs[T broadside.Float, V broadside.Vec[T]](dst []broadside.Pair, boxes []broadside.Box[T, V]) ([]broadside.Pair, error) {
	return appendPairs(dst, boxes)
}
