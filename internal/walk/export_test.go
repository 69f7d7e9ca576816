package walk

import "testing"

// Shrink gives the kernels n more than the least room that they can work in, until the test ends.
func Shrink(t *testing.T, n int) {
	usual := sizes
	t.Cleanup(func() { sizes = usual })
	sizes.limit, sizes.want, sizes.frames, sizes.heap, sizes.steps = 2+n, 1+n, 1+n%smallFrames, 2+n, 1+n
}
