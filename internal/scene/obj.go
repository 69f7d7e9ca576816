package scene

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/broadside/broadside"
)

var (
	// objAttributes are the statements that add no geometry.
	objAttributes = strings.Fields(`vt vn vp o g s mg mtllib usemtl maplib usemap bevel c_interp d_interp lod
		shadow_obj trace_obj ctech stech cstype deg bmat step parm trim hole scrv sp end con`)
	// objOtherElements are the geometry that is not a face.
	objOtherElements = strings.Fields("p l curv curv2 surf")
)

// isOBJ reports whether a vertex or face comes before any row of numbers.
func isOBJ(lines []line) bool {
	for _, l := range lines {
		words := strings.Fields(l.text)
		if len(words) > 1 && (words[0] == "v" || words[0] == "f") && countValues(words[1:]) > 0 {
			return true
		}
		if len(words) > 3 && countValues(words) == len(words) {
			break
		}
	}
	return false
}

// face is the corners of a polygon, and how many vertices came before it.
type face struct {
	row
	seen int
}

func parseOBJ(lines []line) (*Scene, error) {
	s := &Scene{Dims: 3}
	var vertices []row
	var faces []face
	var others []line
	for _, r := range statements(lines) {
		keyword := r.fields[0]
		switch args := r.fields[1:]; {
		case keyword == "v":
			// A weight, or a colour with or without alpha, may follow the position.
			if !slices.Contains([]int{3, 4, 6, 7}, len(args)) {
				return nil, r.errorf("a vertex needs x, y and z, but has %d values", len(args))
			}
			vertices = append(vertices, row{r.line, args})
		case keyword == "f":
			faces = append(faces, face{row{r.line, args}, len(vertices)})
		case slices.Contains(objOtherElements, keyword):
			others = append(others, r.line)
		case slices.Contains(objAttributes, keyword):
		case len(vertices)+len(faces) == 0 && !isData(r.text):
			s.Notes = append(s.Notes, r.note("a title"))
		default:
			return nil, r.errorf("%.40q is not an OBJ statement", keyword)
		}
	}
	if len(others) > 0 {
		s.Notes = append(s.Notes, others[0].note(fmt.Sprintf("not a face (%d such in all)", len(others))))
	}
	points, err := positions(vertices)
	if err != nil {
		return nil, err
	}
	if len(faces) == 0 {
		return nil, errNoBoxes
	}
	s.boxes = make([]broadside.Box3[float64], len(faces))
	for i, f := range faces {
		if s.boxes[i], err = f.bounds(points); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// statements splits lines into words, and joins a line that ends in a backslash to the next.
func statements(lines []line) []row {
	var rows []row
	open := false
	for _, l := range lines {
		text, continues := strings.CutSuffix(strings.TrimSpace(l.text), `\`)
		words := strings.Fields(text)
		switch {
		case open:
			last := &rows[len(rows)-1]
			last.fields = append(last.fields, words...)
		case len(words) == 0:
			continue
		default:
			rows = append(rows, row{l, words})
		}
		// A name may be a Windows path, whose last backslash must not swallow the next statement.
		open = continues && !slices.Contains([]string{"o", "g", "mtllib", "usemtl"}, rows[len(rows)-1].fields[0])
	}
	return rows
}

func positions(vertices []row) ([][3]float64, error) {
	style, err := notationOf(vertices)
	if err != nil {
		return nil, err
	}
	points := make([][3]float64, len(vertices))
	for i, r := range vertices {
		var values [7]float64
		if err := style.numbers(values[:], r); err != nil {
			return nil, err
		}
		points[i] = [3]float64(values[:3])
		if slices.ContainsFunc(values[:3], func(x float64) bool { return math.IsInf(x, 0) }) {
			return nil, r.errorf("a vertex is infinite")
		}
	}
	return points, nil
}

func (f face) bounds(points [][3]float64) (box broadside.Box3[float64], err error) {
	if len(f.fields) < 3 {
		return box, f.errorf("a face needs at least 3 corners, but has %d", len(f.fields))
	}
	for i, corner := range f.fields {
		vertex, rest, _ := strings.Cut(corner, "/")
		index, err := strconv.Atoi(vertex)
		switch {
		case err != nil || strings.Trim(rest, "-/0123456789") != "":
			return box, f.errorf("%.40q is not a corner: want v, v/vt, v//vn or v/vt/vn", corner)
		case index == 0:
			return box, f.errorf("there is no vertex 0: OBJ counts from 1")
		case index > len(points):
			return box, f.errorf("there is no vertex %d: the file has %d", index, len(points))
		case index < -f.seen:
			return box, f.errorf("there is no vertex %d: %d come before this face", index, f.seen)
		case index < 0:
			index += f.seen + 1
		}
		at := broadside.Box3[float64]{Min: points[index-1], Max: points[index-1]}
		if i == 0 {
			box = at
		}
		box = box.Union(at)
	}
	return box, nil
}
