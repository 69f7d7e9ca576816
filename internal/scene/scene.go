// Package scene reads boxes from files, and makes seeded scenes with queries to suit them.
package scene

import (
	"errors"
	"fmt"
	"os"

	"github.com/broadside/broadside"
)

// Scene is the boxes of one file, in the file's order. There is at least one, and all are valid.
type Scene struct {
	Dims  int      // 2 or 3
	Notes []string // what was passed over or in doubt; a program must show these
	// Faces has the corners of each polygon of an OBJ file. A table has none.
	Faces [][][3]float64
	boxes []broadside.Box3[float64]
}

// Len returns the number of boxes.
func (s *Scene) Len() int { return len(s.boxes) }

// ReadFile is [Parse] on the contents of a file.
func ReadFile(path string) (*Scene, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Parse reads Wavefront OBJ, one box a face, or a table with one box a row: 4 or 6 numbers, minima
// then maxima unless a header names them in another order. The contents decide which it is.
func Parse(data []byte) (*Scene, error) {
	lines, err := decode(data)
	if err != nil {
		return nil, err
	}
	if isOBJ(lines) {
		return parseOBJ(lines)
	}
	return parseTable(lines)
}

// Boxes returns the boxes of s, rounded outward if T is float32. V must have s.Dims elements.
func Boxes[T broadside.Float, V broadside.Vec[T]](s *Scene) []broadside.Box[T, V] {
	if dims[T, V]() != s.Dims {
		panic(fmt.Sprintf("scene: %dD boxes asked of a %dD scene", dims[T, V](), s.Dims))
	}
	_, narrow := any(T(0)).(float32)
	boxes := make([]broadside.Box[T, V], len(s.boxes))
	for i, b := range s.boxes {
		if narrow {
			boxes[i] = convert[T, V](broadside.Narrow3(b))
		} else {
			boxes[i] = convert[T, V](b)
		}
	}
	return boxes
}

// Items gives each box its position as id, and every category.
func Items[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], len(boxes))
	for i, b := range boxes {
		items[i] = broadside.Item[T, V]{ID: int32(i), Box: b, Category: broadside.All}
	}
	return items
}

func dims[T broadside.Float, V broadside.Vec[T]]() int {
	var v V
	return len(v)
}

func convert[T broadside.Float, V broadside.Vec[T], F broadside.Float](from broadside.Box[F, [3]F]) (b broadside.Box[T, V]) {
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = T(from.Min[k]), T(from.Max[k])
	}
	return b
}

var errNoBoxes = errors.New("no boxes: want OBJ faces, or 4 or 6 numbers a line")
