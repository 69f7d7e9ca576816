package scene

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

type (
	box2 = broadside.Box2[float64]
	box3 = broadside.Box3[float64]
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

const plainTable = "-1.5 0 2 1000.25\n3 4 5 6\n"

var sameTable = map[string]string{
	"plain":                      plainTable,
	"no last newline":            strings.TrimSpace(plainTable),
	"padding and tabs":           "  -1.5\t0   2\t\t1000.25 \n\t3 4 5 6\t\n",
	"commas":                     "-1.5,0,2,1000.25\n3, 4,\t5 , 6\n",
	"semicolons":                 "-1.5;0;2;1000.25\n3; 4; 5; 6;\n",
	"CRLF and BOM":               "\ufeff-1.5 0 2 1000.25\r\n3 4 5 6\r\n\x1a",
	"CR":                         "-1.5 0 2 1000.25\r3 4 5 6\r",
	"UTF-16LE":                   inUTF16(binary.LittleEndian, "Größe\n"+plainTable),
	"UTF-16BE":                   inUTF16(binary.BigEndian, plainTable),
	"Latin-1 title":              "Gr\xf6\xdfe\n" + plainTable,
	"empty rows, columns":        "\n,,,,,\n,-1.5,0,2,1000.25,\n \n,3,4,5,6,\n,,,,,\n",
	"comments":                   "# 1 2 3 4\n####\n-1.5 0 2 1000.25 # floor\n// wall\n3 4 5 6 // 7\n",
	"prose in a comment":         "# not xmin xmax ymin ymax\n" + plainTable,
	"titles":                     "Level 1\nExported 2024-05-01 10:00\n\na b c d\n" + plainTable,
	"quotes":                     `"-1.5","0","2","1,000.25"` + "\n'3' '4' \"5\" \" 6 \"\n",
	"decimal commas":             "sep=;\n-1,5;0;2;1.000,25\n3;4;5;6\n",
	"the same, blanks":           "-1,5\t0\t2\t1000,25\n3 4 5 6\n",
	"the same, quoted":           `"-1,5",0,2,"1000,25"` + "\n3,4,5,6\n",
	"typeset":                    "\u22121.5\u00a00 +2. 1.00025E+03\n3 4 5 6\n",
	"header":                     "Min X (m),Min Y (m),Max X (m),Max Y (m)\n" + plainTable,
	"header repeated":            "x0 y0 x1 y1\n-1.5 0 2 1000.25\n\ufeffx0 y0 x1 y1\n3 4 5 6\n",
	"header reorders":            "x1,x2,y1,y2\n-1.5,2,0,1000.25\n3,5,4,6\n",
	"comment reorders":           "# xmin xmax ymin ymax\n-1.5 2 0 1000.25\n3 5 4 6\n",
	"other columns":              "id,name,minx,miny,maxx,maxy\n1,\"a, #b\",-1.5,0,2,1000.25\n2,c d,3,4,5,6\n",
	"sides, y down":              "top,left,bottom,right\n0,-1.5,1000.25,2\n4,3,6,5\n",
	"sides, y up":                "top,left,bottom,right\n1000.25,-1.5,0,2\n6,3,4,5\n",
	"compass":                    "north;south;east;west\n1000.25;0;2;-1.5\n6;4;5;3\n",
	"fenced":                     "```text\n" + plainTable + "```\n",
	"comment in a word":          "-1.5 0 2 1000.25#floor\n3,4,5,6,#wall\n",
	"colours first":              "color,minx,miny,maxx,maxy\n#ff0000,-1.5,0,2,1000.25\n# red\nred,3,4,5,6\n",
	"colours last":               "minx miny maxx maxy color\n-1.5 0 2 1000.25 #f00\n3 4 5 6 #00f # blue\n",
	"# on every row":             "id;minx;miny;maxx;maxy\n#1;-1.5;0;2;1000.25\n#2;3;4;5;6\n",
	"# and // in names":          "name,minx,miny,maxx,maxy\nRoom #1,-1.5,0,2,1000.25 # a, b\nC# // D,3,4,5,6\n",
	"# in the header":            "Item #,minx,miny,maxx,maxy,# of doors,x\n1,-1.5,0,2,1000.25,1,1\n2,3,4,5,6,1,1\n",
	"# as a column's name":       "#,id,minx,miny,maxx,maxy\n1,7,-1.5,0,2,1000.25\n2,8,3,4,5,6\n",
	"comment names columns":      "# id layer minx miny maxx maxy\n-9 -9 -1.5 0 2 1000.25\n0 0 3 4 5 6\n",
	"corner commented out":       "minx,miny,maxx,maxy,name\n-1.5,0,2,1000.25,a\n#0,0,1,1,b\n3,4,5,6,c\n",
	"failed name":                "name,minx,miny,maxx,maxy\n#N/A,-1.5,0,2,1000.25\nb,3,4,5,6\n",
	"line breaks in cells":       "name,minx,miny,maxx,maxy,text\r\n\"a\r\n\r\n# \"\"b\"\"\",-1.5,0,2,1000.25,\"c\nd\"\nRoom #1,3,4,5,6,\"e\n\"\n",
	"line breaks in header":      "\"minx\n(m)\";\"max\nx\";miny;maxy\n-1.5;2;0;1000.25\n3;5;4;6\n",
	"stray quotes":               "minx,miny,maxx,maxy,name\n-1.5,0,2,1000.25,\"big\n3,4,5,6,a \"b\n",
	"quoted word":                "name,minx,miny,maxx,maxy\n\"Big\" crate,-1.5,0,2,1000.25\n\"a,\"\"b\"\" c\",3,4,5,6\n",
	"commas and spaces":          "-1.5, 0, 2, 1000.25\n3, 4, 5, 6\n",
	"under a commented header":   "# x0 y0 x1 y1\n#0 0 1 1\n" + plainTable,
	"quote in a comment":         "name minx miny maxx maxy\n# a \"b\n3\" -1.5 0 2 1000.25\nc 3 4 5 6\n",
	"inches":                     "name,minx,miny,maxx,maxy\n12\" pipe,-1.5,0,2,1000.25\n3\",3,4,5,6\n",
	"aligned quotes":             "name,minx,miny,maxx,maxy\n\"a\"  , -1.5,0,2,1000.25\n\"b\" ,3,4,5,\"6\" \n",
	"empty cells and tabs":       "id\tname\tminx\tminy\tmaxx\tmaxy\n\t\t-1.5\t0\t2\t1000.25\n2\t\t3\t4\t5\t6\n",
	"spaced thousands":           "-1,5;0;2;1 000,25\n3;4;5;6\n",
	"the same, tabs":             "-1.5\t0\t2\t1 000.25\n3\t4\t5\t6\n",
	"the same, no-break":         "-1,5 0 2 1\u202f000,25\n3 4 5 6\n",
	"the same, apostrophes":      "-1.5,0,2,1'000.25\n3,4,5,6\n",
	"a name like OBJ's":          "name minx miny maxx maxy\nv -1.5 0 2 1000.25\nf 3 4 5 6\n",
	"two more columns":           "minx,miny,maxx,maxy,category,mask\n-1.5,0,2,1000.25,3,2000\n3,4,5,6,7,8\n",
	"the same, commented":        "# minx,miny,maxx,maxy,category,mask\n-1.5 0 2 1000.25 3 2000\n3 4 5 6 7 8\n",
	"the same, around sides":     "fid,left,top,right,bottom,area\n1,-1.5,1000.25,2,0,9\n2,3,6,5,4,9\n",
	"long names":                 "# min_longitude max_longitude min_latitude max_latitude\n-1.5 2 0 1000.25\n3 5 4 6\n",
	"prefixes":                   "bbox_xmin,bbox_xmax,bbox_ymin,bbox_ymax\n-1.5,2,0,1000.25\n3,5,4,6\n",
	"axes in brackets":           "# Columns: min(x) max(x) min[y] max[y]\n-1.5 2 0 1000.25\n3 5 4 6\n",
	"start and end":              "startX startY endX endY\n" + plainTable,
	"one corner numbered":        "x y x2 y2\n" + plainTable,
	"titles that name sides":     "The north wing\n# Level 1 top floor\n# name of the level\n" + plainTable,
	"title that names corners":   "Boxes as minx miny maxx maxy\n" + plainTable,
	"title above a header":       "Top floor of castle\nx0 y0 x1 y1\n" + plainTable,
	"sides in rows and comments": "name,minx,miny,maxx,maxy\n# top floor of the castle\nTop room,-1.5,0,2,1000.25\nx,3,4,5,6\n",
	"unnamed column":             ",minx,miny,maxx,maxy\n0,-1.5,0,2,1000.25\n1,3,4,5,6\n",
}

func TestTableForms(t *testing.T) {
	want := []box2{{Min: [2]float64{-1.5, 0}, Max: [2]float64{2, 1000.25}}, {Min: [2]float64{3, 4}, Max: [2]float64{5, 6}}}
	for name, text := range sameTable {
		t.Run(name, func(t *testing.T) {
			s, err := Parse([]byte(text))
			require.NoError(t, err)
			require.Equal(t, 2, s.Dims)
			assert.Equal(t, want, Boxes[float64, [2]float64](s))
		})
	}
}

func TestTableIn3D(t *testing.T) {
	for _, text := range []string{
		"1 2 -inf 4 5 6", "zmax,zmin,xmin,xmax,ymin,ymax\n6,-Infinity,1,4,2,5", "x1 y1 near x2 y2 far\n1 2 -inf 4 5 6",
		"west,south,min_height,east,north,max_height\n1,2,-inf,4,5,6", "minx miny maxx maxy z_low z_high\n1 2 4 5 -inf 6",
	} {
		s, err := Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, []box3{{Min: [3]float64{1, 2, math.Inf(-1)}, Max: [3]float64{4, 5, 6}}}, Boxes[float64, [3]float64](s))
	}
}

const mesh = `A title
mtllib C:\materials\
v 0 0 0
v 1 0 0 1
v 1 2 0 0.5 0.5 0.5
vt 0 0
vn 0 0 1
f 1 2/1 3//1 # a triangle
f -1/1/1 -2/1/1 \
  4/1/1 -3/1/1
v -1 0 3
l 1 2
l 2 3
f -1 -2 -3
`

func TestOBJ(t *testing.T) {
	s, err := Parse([]byte(mesh))
	require.NoError(t, err)
	whole := box3{Min: [3]float64{-1, 0, 0}, Max: [3]float64{1, 2, 3}}
	assert.Equal(t, []box3{{Max: [3]float64{1, 2, 0}}, whole, whole}, Boxes[float64, [3]float64](s))
	a, b, c, d := [3]float32{}, [3]float32{1, 0, 0}, [3]float32{1, 2, 0}, [3]float32{-1, 0, 3}
	assert.Equal(t, Mesh{{a, b, c}, {c, b, d}, {c, d, a}, {d, c, b}}, s.Mesh(), "the quad is a fan")
	assert.Equal(t, []string{
		`line 1: passed over "A title" as a title`,
		`line 12: passed over "l 1 2" as not a face (2 such in all)`,
	}, s.Notes)
}

const (
	triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	named    = "name,minx,miny,maxx,maxy\n"
)

var refused = map[string]string{
	"":                             "no boxes",
	"# nothing\n":                  "no boxes",
	"some prose\n":                 `line 1: "some prose" is followed by no boxes`,
	"1 2 3\n":                      "line 1: 3 values",
	"288\n1 2 3 4\n":               "line 1: 1 values",
	"wall 1 2 3 4\n1 2 3 4\n":      "line 1: 5 values",
	"1 2 3 4\r\n\r\n1 2 3 4 5 6\n": `line 3: 6 values in "1 2 3 4 5 6", but line 1 has 4`,
	"1 2 3 4\ntotal\n":             "line 2: 1 values",
	"1 2 3 4\na b c d\n":           `line 2: "a" is not a number`,
	"l 2 3 4\n1 2 3 4\n":           `line 1: "l" is not a number`,
	"a b 3 4\n1 2 3 4\n":           `line 1: "a" is not a number`,
	"1m 2m 3m 4m\n1 2 3 4\n":       `line 1: "1m" is not a number`,
	"NA,NA,NA,NA\n1,2,3,4\n":       `line 1: "NA" is not a number`,
	"1,2,3,4\n#REF!,2,3,4\n":       `line 2: "#REF!" is not a number`,
	"1,2,3,4\n####,2,3,4\n":        `line 2: "####" is not a number`,
	"about 1,2,3,4\n1,2,3,4\n":     `line 1: "about 1" is not a number`,
	"1\t2\t3\t4\n1\t2 m\t3\t4\n":   `line 2: "2 m" is not a number`,
	",2,3,4\n":                     "line 1: a value is missing in column 1",
	"1;2;3;4;5;6\n1;2,5;3;4;5;\n":  "line 2: a value is missing in column 6",
	"1,5 2,5 3,5\n":                "line 1: 3 values",
	"1,,3,4\n":                     "line 1: a value is missing",
	"1 2 3 NaN\n":                  `line 1: "NaN" is not a number`,
	"1 2 3 1e999\n":                `line 1: "1e999" is too large`,
	"1 2 3 4\"\n":                  `line 1: "4\"" is not a number`,
	"1 5 3 4\n":                    "line 1: min y 5 is above max y 4",
	"inf 2 inf 4\n":                "line 1: the box lies wholly at infinity in x",
	"0;0;1;1\n0;0;1,234;5\n":       `line 2: "1,234" could be 1234 or 1.234`,
	"0;0;1.5;1\n0;0;1,5;5\n":       `line 2: "1,5" is not a number with "." as the decimal mark`,
	"x,y,width,height\n1,2,3,4\n":  `line 1: "x,y,width,height" looks like a header, but names no two corners`,
	"# x y w h\n1 2 3 4\n":         `line 1: "# x y w h" looks like a header`,
	"// Format: cx, cy, dx, dy\nA title\n1 2 3 4\n":        `line 1: "// Format: cx, cy, dx, dy" looks like a header`,
	"# firstX lastX firstY lastY\n1 2 3 4\n":               "line 1: \"# firstX lastX firstY lastY\" looks like a header",
	"id;x;y;radius\n1;2;3;4\n":                             `line 1: "id;x;y;radius" looks like a header`,
	"x0 x1 y0 y1 note\n1 2 3 4\n":                          "line 2: 4 values, but the header on line 1 has 5 columns",
	"id,x0,y0,x1,y1\n1,2,3,4\n":                            "line 2: 4 values, but the header on line 1 has 5 columns",
	"x0,y0,x1,y1,x1\n1,2,3,4,5\n":                          `line 1: two columns are named "x1"`,
	"minx,miny,minz,maxx,maxy\n1,2,3,4,5":                  `line 1: column "minz" has no column for the other end`,
	"1\x00 \x002\x00":                                      "line 1: a NUL byte",
	inUTF16(binary.LittleEndian, "1 2 3 4") + "5":          "line 1: \"4\ufffd\" is not a number",
	"0 -2 1 1.#QNAN\n":                                     `line 1: "1.#QNAN" is not a number: it stands for NaN`,
	"-1.#IND00 0 1 1\n":                                    `line 1: "-1.#IND00" is not a number: it stands for NaN`,
	"# x0 y0 x1 y1\n0 0 1 1 5\n":                           "line 2: 5 values, but the header",
	"id,color,x0,y0,x1,y1\n,#f00,0,0,1,x\n1,red,0,0,1,1\n": `line 2: "x" is not a number`,
	"0 0 1 1.#J\n":                                         `line 1: "1.#J" is not a number`,
	"1;2;3;4\n#WERT!;2;3;4\n":                              `line 2: "#WERT!" is not a number`,
	"0;0;1 20,5;1\n":                                       `line 1: "1 20,5" is not a number`,
	named + "a,0,0,1,1\n#2,0,0,1,1\n":                      `line 3: "#2" may be a value or start a comment: put it in quotes, or`,
	"color,x0,y0,x1,y1\n#f00,0,0,1\n":                      "line 2: 4 values, but the header",
	"color,x0,y0,x1,y1\n#f00,0,0,1,x\n":                    `line 2: "x" is not a number`,
	named + "\"a\nb\",0,0,1,1\nc,0,0,1,x\n":                `line 4: "x" is not a number`,
	named + "\"a,0,0,1,1\nb\",0,0,1,1\n":                   `line 2: "a,0,0,1,1" may be a box, but is in quotes that end on line 3`,
	triangle + "v1 2 3\nf 1 2 3\n":                         `line 4: "v1" is not an OBJ statement`,
	triangle + "1 2 3\nf 1 2 3\n":                          `line 4: "1" is not an OBJ statement`,
	triangle + "v 1 2 1.#INF\nf 1 2 3\n":                   "line 4: a vertex is infinite",
	triangle:                                               "no boxes",
	triangle + "f 1 2\n":                                   "line 4: a face needs at least 3 corners",
	triangle + "f 0 1 2\n":                                 "line 4: there is no vertex 0",
	triangle + "f 1 2 4\n":                                 "line 4: there is no vertex 4",
	triangle + "f 1 2 -4\nv 0 0 0\n":                       "line 4: there is no vertex -4",
	triangle + "f 1 2 3.5\n":                               `line 4: "3.5" is not a corner`,
	triangle + "f 1 2 3\nF 1 2 3\n":                        `line 5: "F" is not an OBJ statement`,
	"V 0 0 0\n" + triangle + "f 1 2 3\n":                   `line 1: "V" is not an OBJ statement`,
	triangle + "v 1 2\n":                                   "line 4: a vertex needs x, y and z",
	triangle + "v 1 2 inf\n" + "f 1 2 3\n":                 "line 4: a vertex is infinite",
}

func TestRefusals(t *testing.T) {
	for text, want := range refused {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, "%q", text)
	}
}

func TestReadFileNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "boxes.txt")
	_, err := ReadFile(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, os.WriteFile(path, []byte("1 2 3"), 0o600))
	_, err = ReadFile(path)
	assert.ErrorContains(t, err, path+": line 1: ")
}

func TestFloat32BoxesAreRoundedOutward(t *testing.T) {
	s, err := Parse([]byte("0.1 0 100000.003 1e300"))
	require.NoError(t, err)
	b := Boxes[float32, [2]float32](s)[0]
	assert.Less(t, float64(b.Min[0]), 0.1)
	assert.Greater(t, float64(b.Max[0]), 100000.003)
	assert.True(t, math.IsInf(float64(b.Max[1]), 1))
	assert.PanicsWithValue(t, "scene: 3D boxes asked of a 2D scene", func() { Boxes[float32, [3]float32](s) })
}

// FuzzRead checks that whatever is accepted can be stored, and reads the same when written plainly.
func FuzzRead(f *testing.F) {
	f.Add([]byte(mesh))
	for _, text := range sameTable {
		f.Add([]byte(text))
	}
	for text := range refused {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			require.Regexp(t, `^(line \d+: |no boxes)`, err.Error())
			return
		}
		require.NotZero(t, s.Len())
		var text strings.Builder
		for _, b := range s.boxes {
			require.NoError(t, b.Err())
			fmt.Fprintln(&text, strings.Trim(fmt.Sprint(slices.Concat(b.Min[:s.Dims], b.Max[:s.Dims])), "[]"))
		}
		again, err := Parse([]byte(text.String()))
		require.NoError(t, err)
		require.Equal(t, s.Dims, again.Dims)
		require.Equal(t, s.boxes, again.boxes)
	})
}
