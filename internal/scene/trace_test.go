package scene

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

func traceFloats(values ...float32) (words []int32) {
	for _, v := range values {
		words = append(words, int32(math.Float32bits(v)))
	}
	return words
}

// smallTrace has two bodies in 2D, of which one is static, and two frames, of which one is empty.
var smallTrace = slices.Concat(
	[]int32{2, 2, 1, 2}, traceFloats(0, 1, 2, 3, 4, 5, 6, 7),
	[]int32{1, 1}, traceFloats(5, 6, 7, 8),
	[]int32{0})

func traceBytes(t *testing.T, words []int32) []byte {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, words)
	require.NoError(t, err)
	return data
}

func TestTraceIsRead(t *testing.T) {
	trace, err := ParseTrace(traceBytes(t, smallTrace))
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2, 1}, []int{trace.Dims, trace.Len(), trace.Static})

	type boxes = []broadside.Box2[float64]
	first, frames := Replay[float64, [2]float64](trace)
	assert.Equal(t, boxes{{Min: [2]float64{0, 1}, Max: [2]float64{2, 3}}, {Min: [2]float64{4, 5}, Max: [2]float64{6, 7}}}, first)
	require.Len(t, frames, 2)
	assert.Equal(t, []int32{1}, frames[0].IDs)
	assert.Equal(t, boxes{{Min: [2]float64{5, 6}, Max: [2]float64{7, 8}}}, frames[0].Boxes)
	assert.Empty(t, frames[1].IDs)
	assert.Panics(t, func() { Replay[float32, [3]float32](trace) })
}

func TestBadTracesAreRefused(t *testing.T) {
	nan := traceFloats(float32(math.NaN()))[0]
	for _, c := range []struct {
		at    int
		value int32
		want  string
	}{
		{0, 4, "4 dimensions"},
		{1, 0, "0 bodies"},
		{1, math.MaxInt32, "first boxes: the file ends early"},
		{2, 3, "3 static bodies among 2"},
		{2, -1, "-1 static bodies"},
		{3, 0, "0 frames"},
		{3, 1, "4 bytes follow the last frame"},
		{3, math.MaxInt32, "frame 3 of 2147483647: the file ends early"},
		{8, nan, "first boxes: box 2 of 2"},
		{12, -1, "frame 1 of 2: -1 bodies move"},
		{12, math.MaxInt32, "frame 1 of 2: the file ends early"},
		{13, 2, "id 2 is not one of the 2 bodies"},
		{13, -1, "id -1"},
		{16, 0, "frame 1 of 2: box 1 of 1"},
	} {
		words := slices.Clone(smallTrace)
		words[c.at] = c.value
		_, err := ParseTrace(traceBytes(t, words))
		require.ErrorContains(t, err, c.want)
	}
	whole := traceBytes(t, smallTrace)
	for length := range len(whole) {
		_, err := ParseTrace(whole[:length])
		require.ErrorIs(t, err, errTraceEnds, length)
	}
}
