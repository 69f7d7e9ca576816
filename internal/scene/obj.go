package scene

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/broadside/broadside"
)

var (
	// objAttributes are the statements that add no geometry, and need no note.
	objAttributes = strings.Fields(`vt vn vp o g s mg mtllib usemtl maplib usemap bevel c_interp d_interp lod
		shadow_obj trace_obj ctech stech cstype deg bmat step parm trim hole scrv sp end con`)
	// objOthers are the geometry that is not a face, and the statements that would open a file or run a command.
	objOthers = strings.Fields("p l curv curv2 surf call csh")

	// Exporters add statements of their own, so any word may be a keyword.
	objKeyword = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// A mistyped vertex or face is not one: passing over a vertex would renumber all that follow.
	objTypo = regexp.MustCompile(`(?i)^(v|fo?)\d*$`)
)

// isGeometry reports whether some words are a vertex or a face, with its numbers.
func isGeometry(words []string) bool {
	return len(words) > 1 && slices.Contains([]string{"v", "f", "fo"}, words[0]) && count(words[1:], isValue) > 0
}

// isOBJ reports whether a vertex or face comes before any header or row of numbers.
func isOBJ(lines []line) bool {
	for _, l := range lines {
		words := strings.Fields(l.content())
		switch {
		case len(words) == 0:
		case isGeometry(words):
			return true
		case slices.Contains(objAttributes, words[0]):
		case isValue(words[0]) && hasBox(l.content()), headersIn(l) != nil:
			return false
		}
	}
	return false
}

// face is the corners of a polygon, and how many vertices came before it.
type face struct {
	row
	seen int
}

// objFile sorts the statements of an OBJ file.
type objFile struct {
	vertices []row
	faces    []face
	notes    []string
	unread   []row          // the first statement of each kind that is passed over
	counts   map[string]int // of those statements, by keyword
}

func parseOBJ(lines []line) (*Scene, error) {
	o := objFile{counts: map[string]int{}}
	for _, r := range statements(lines) {
		if err := o.add(r); err != nil {
			return nil, err
		}
	}
	for _, r := range o.unread {
		o.notes = append(o.notes, r.note(fmt.Sprintf("not a face (%d such in all)", o.counts[r.label])))
	}
	points, err := positions(o.vertices)
	if err != nil {
		return nil, err
	}
	if len(o.faces) == 0 {
		return nil, errNoBoxes
	}
	s := &Scene{Dims: 3, Notes: o.notes, boxes: make([]broadside.Box3[float64], len(o.faces))}
	for i, f := range o.faces {
		corners, err := f.corners(points)
		if err != nil {
			return nil, err
		}
		s.boxes[i] = boundsOf(corners)
		s.Faces = append(s.Faces, corners)
	}
	return s, nil
}

func (o *objFile) add(r row) error {
	switch keyword := r.label; {
	case keyword == "v":
		// A weight, or a colour with or without alpha, may follow the position.
		if !slices.Contains([]int{3, 4, 6, 7}, len(r.fields)) {
			return r.errorf("a vertex needs x, y and z, but has %d values", len(r.fields))
		}
		o.vertices = append(o.vertices, r)
	case keyword == "f" || keyword == "fo":
		o.faces = append(o.faces, face{r, len(o.vertices)})
	case slices.Contains(objAttributes, keyword):
	case len(o.vertices)+len(o.faces) == 0 && !slices.Contains(objOthers, keyword) && !isData(r.content()):
		o.notes = append(o.notes, r.note("a title"))
	case !objKeyword.MatchString(keyword) || objTypo.MatchString(keyword):
		return r.errorf("%.40q is not an OBJ statement: start a vertex with \"v \", a face with \"f \", or a comment with #", keyword)
	default:
		if o.counts[keyword] == 0 {
			o.unread = append(o.unread, r)
		}
		o.counts[keyword]++
	}
	return nil
}

// statements labels each line with its keyword, and joins one that ends in a backslash to the next.
func statements(lines []line) []row {
	var rows []row
	continued := false
	for _, l := range lines {
		text, continues := strings.CutSuffix(strings.TrimSpace(l.content()), `\`)
		words := strings.Fields(text)
		switch {
		// The backslash that ends a Windows path must not swallow a vertex or face.
		case continued && !isGeometry(words):
			last := &rows[len(rows)-1]
			last.fields = append(last.fields, words...)
		case len(words) == 0:
			continue
		default:
			rows = append(rows, row{line: l, label: words[0], fields: words[1:]})
		}
		continued = continues
	}
	return rows
}

func positions(vertices []row) ([][3]float64, error) {
	style, _, err := notationOf(vertices)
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

func (f face) corners(points []point) (corners []point, err error) {
	if len(f.fields) < 3 {
		return nil, f.errorf("a face needs at least 3 corners, but has %d", len(f.fields))
	}
	for _, corner := range f.fields {
		vertex, rest, _ := strings.Cut(corner, "/")
		index, err := strconv.Atoi(vertex)
		switch {
		case err != nil || strings.Trim(rest, "-/0123456789") != "":
			return nil, f.errorf("%.40q is not a corner: want v, v/vt, v//vn or v/vt/vn", corner)
		case index == 0:
			return nil, f.errorf("there is no vertex 0: OBJ counts from 1")
		case index > len(points):
			return nil, f.errorf("there is no vertex %d: the file has %d", index, len(points))
		case index < -f.seen:
			return nil, f.errorf("there is no vertex %d: %d come before this face", index, f.seen)
		case index < 0:
			index += f.seen + 1
		}
		corners = append(corners, points[index-1])
	}
	return corners, nil
}

func boundsOf(corners []point) broadside.Box3[float64] {
	box := broadside.Box3[float64]{Min: corners[0], Max: corners[0]}
	for _, at := range corners {
		box = box.Union(broadside.Box3[float64]{Min: at, Max: at})
	}
	return box
}
