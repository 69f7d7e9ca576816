package scene

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/broadside/broadside"
)

// Trace is the boxes of a simulation, frame by frame. A body's id is its position in the first boxes.
//
// A file is little-endian. It has four int32: dimensions, bodies, static bodies and frames. Then
// comes each body's first box, as float32 minima and then maxima. Each frame is an int32 count,
// that many int32 ids, and that many boxes.
type Trace struct {
	Dims   int // 2 or 3
	Static int // the bodies with ids below this are static
	first  []broadside.Box3[float32]
	frames []TraceFrame[float32, [3]float32]
}

// TraceFrame is the bodies that moved in one frame, and their new boxes.
type TraceFrame[T broadside.Float, V broadside.Vec[T]] struct {
	IDs   []int32
	Boxes []broadside.Box[T, V]
}

// Len returns the number of bodies.
func (t *Trace) Len() int { return len(t.first) }

// ReadTrace is [ParseTrace] on the contents of a file.
func ReadTrace(path string) (*Trace, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := ParseTrace(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// ParseTrace reads a trace. It has at least one body and one frame, and every id and box is valid.
func ParseTrace(data []byte) (*Trace, error) {
	r := traceReader{rest: data}
	header, err := r.ints(4)
	if err != nil {
		return nil, fmt.Errorf("not a trace: %w", err)
	}
	r.dims, r.bodies = int(header[0]), int(header[1])
	static, frames := int(header[2]), int(header[3])
	switch {
	case r.dims != 2 && r.dims != 3:
		return nil, fmt.Errorf("not a trace: it begins with %d dimensions, not 2 or 3", r.dims)
	case r.bodies < 1 || frames < 1:
		return nil, fmt.Errorf("%d bodies and %d frames: want at least one of each", r.bodies, frames)
	case static < 0 || static > r.bodies:
		return nil, fmt.Errorf("%d static bodies among %d", static, r.bodies)
	}

	t := &Trace{Dims: r.dims, Static: static}
	t.first, err = r.boxes(r.bodies)
	if err != nil {
		return nil, fmt.Errorf("first boxes: %w", err)
	}
	for i := range frames {
		frame, err := r.frame()
		if err != nil {
			return nil, fmt.Errorf("frame %d of %d: %w", i+1, frames, err)
		}
		t.frames = append(t.frames, frame)
	}
	if len(r.rest) > 0 {
		return nil, fmt.Errorf("%d bytes follow the last frame", len(r.rest))
	}
	return t, nil
}

// Replay returns each body's first box, and the frames. V must have t.Dims elements.
func Replay[T broadside.Float, V broadside.Vec[T]](t *Trace) (first []broadside.Box[T, V], frames []TraceFrame[T, V]) {
	var v V
	if len(v) != t.Dims {
		panic(fmt.Sprintf("scene: %dD boxes asked of a %dD trace", len(v), t.Dims))
	}
	convertAll := func(from []broadside.Box3[float32]) []broadside.Box[T, V] {
		boxes := make([]broadside.Box[T, V], len(from))
		for i, b := range from {
			boxes[i] = convert[T, V](b)
		}
		return boxes
	}
	for _, frame := range t.frames {
		frames = append(frames, TraceFrame[T, V]{IDs: frame.IDs, Boxes: convertAll(frame.Boxes)})
	}
	return convertAll(t.first), frames
}

// LastBoxes returns each body's box after the last frame. V must have t.Dims elements.
func LastBoxes[T broadside.Float, V broadside.Vec[T]](t *Trace) []broadside.Box[T, V] {
	boxes, frames := Replay[T, V](t)
	for _, frame := range frames {
		for i, id := range frame.IDs {
			boxes[id] = frame.Boxes[i]
		}
	}
	return boxes
}

type traceReader struct {
	rest         []byte
	dims, bodies int
}

var errTraceEnds = errors.New("the file ends early")

// ints checks n against what is left before it allocates, so a wrong count costs no memory.
func (r *traceReader) ints(n int64) ([]int32, error) {
	if n > int64(len(r.rest)/4) {
		return nil, errTraceEnds
	}
	ints := make([]int32, n)
	used, err := binary.Decode(r.rest, binary.LittleEndian, ints)
	r.rest = r.rest[used:]
	return ints, err
}

func (r *traceReader) boxes(n int) ([]broadside.Box3[float32], error) {
	bits, err := r.ints(int64(n) * int64(2*r.dims))
	if err != nil {
		return nil, err
	}
	boxes := make([]broadside.Box3[float32], n)
	for i := range boxes {
		corners := bits[2*r.dims*i:]
		for k := range r.dims {
			boxes[i].Min[k] = math.Float32frombits(uint32(corners[k]))
			boxes[i].Max[k] = math.Float32frombits(uint32(corners[r.dims+k]))
		}
		if err := boxes[i].Err(); err != nil {
			return nil, fmt.Errorf("box %d of %d: %w", i+1, n, err)
		}
	}
	return boxes, nil
}

func (r *traceReader) frame() (frame TraceFrame[float32, [3]float32], err error) {
	count, err := r.ints(1)
	if err != nil {
		return frame, err
	}
	if count[0] < 0 {
		return frame, fmt.Errorf("%d bodies move", count[0])
	}
	frame.IDs, err = r.ints(int64(count[0]))
	if err != nil {
		return frame, err
	}
	for _, id := range frame.IDs {
		if id < 0 || int(id) >= r.bodies {
			return frame, fmt.Errorf("id %d is not one of the %d bodies", id, r.bodies)
		}
	}
	frame.Boxes, err = r.boxes(len(frame.IDs))
	return frame, err
}
