package scene

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func flat(minX, minY, maxX, maxY float64) box3 {
	return box3{Min: [3]float64{minX, minY}, Max: [3]float64{maxX, maxY}}
}

func TestBoxesAndNotes(t *testing.T) {
	const (
		twoRows  = named + "a,0,0,1,1\nb,2,2,3,3\n"
		nameNote = `line 1: passed over the column "name"`
	)
	inf := math.Inf(1)
	a, b := flat(0, 0, 1, 1), flat(2, 2, 3, 3)
	for name, c := range map[string]struct {
		text  string
		boxes []box3
		notes []string
	}{
		"title":  {"# comment\nlost row 4\n0 0 1 1\n", []box3{a}, []string{`line 2: passed over "lost row 4" as a title`}},
		"column": {"x0,y0,floor,x1,y1\n0,0,3,1,1\n", []box3{a}, []string{`line 1: passed over the column "floor"`}},
		"first row commented out": {
			named + "# c,4,4,5,5\na,0,0,1,1\n", []box3{a}, []string{nameNote, `line 2: passed over "# c,4,4,5,5" as a comment`},
		},
		"row commented out": {
			twoRows + "# c,4,4,5,5\n", []box3{a, b}, []string{nameNote, `line 4: passed over "# c,4,4,5,5" as a comment`},
		},

		"Windows infinity":     {"0 0 1 1.#INF\n-1.#INF00 0 1.#INF00e+000 1\n", []box3{flat(0, 0, 1, inf), flat(-inf, 0, inf, 1)}, nil},
		"the same, with comma": {"0;0;1,5;1,#INF\n", []box3{flat(0, 0, 1.5, inf)}, nil},
		"spaced thousands":     {"0;0;1 200,5;1 000 000\n", []box3{flat(0, 0, 1200.5, 1e6)}, nil},
		"the same, not 3D":     {"0\t0\t1 200\t5 000\n", []box3{flat(0, 0, 1200, 5000)}, nil},
		"not thousands":        {"1,5 200,5 300,5 400\n10 100\t200 300\n", []box3{flat(1.5, 200.5, 300.5, 400), flat(10, 100, 200, 300)}, nil},
		"point in doubt": {
			"0;0;1.125;1\n", []box3{flat(0, 0, 1.125, 1)},
			[]string{`line 1: read "1.125" as 1.125: if it is 1125, remove the points between thousands`},
		},

		"total": {
			"id," + named + "1,a,0,0,1,1\nTotal,,2300.875,0.00,3565.50,11.25\n", []box3{a},
			[]string{`line 1: passed over the column "id"`, nameNote, `line 3: passed over "Total,,2300.875,0.00,3565.50,11.25" as a row of totals`},
		},
		"footer": {
			twoRows + "SUM:,,,4,4\nAverage,1,1,2,2\n", []box3{a, b},
			[]string{nameNote, `line 4: passed over "SUM:,,,4,4" as a row of totals`, `line 5: passed over "Average,1,1,2,2" as a row of totals`},
		},
		"subtotal": {
			twoRows + "Hall total,2,2,4,4\nc,0,0,1,1\n", []box3{a, b, a},
			[]string{nameNote, `line 4: passed over "Hall total,2,2,4,4" as a row of totals`},
		},
		"a box named Total": {
			named + "Total,0,0,1,1\nTotal station,2,2,3,3\n", []box3{a, b},
			[]string{nameNote, `line 2: read "Total,0,0,1,1" as a box: remove it if it is a row of totals`},
		},
		"sums under another name": {
			twoRows + "合計,2,2,4,4\n", []box3{a, b, flat(2, 2, 4, 4)},
			[]string{nameNote, `line 4: read "合計,2,2,4,4" as a box: remove it if it is a row of totals`},
		},

		"OBJ face outline":    {triangle + "fo 1 2 3\n", []box3{a}, nil},
		"OBJ names continued": {triangle + "g wing \\\n left \\\n 2 f\nusemtl a\\\nB.1\nf 1 2 3\n", []box3{a}, nil},
		"OBJ statements not read": {
			"call other.obj\n" + triangle + "csh echo\nt 1 2 3\nf 1 2 3\nvw 1 0 0.5\nvc 1 0 0\nvc 0 1 0\nf 3 2 1\n", []box3{a, a},
			[]string{
				`line 1: passed over "call other.obj" as not a face (1 such in all)`,
				`line 5: passed over "csh echo" as not a face (1 such in all)`,
				`line 6: passed over "t 1 2 3" as not a face (1 such in all)`,
				`line 8: passed over "vw 1 0 0.5" as not a face (1 such in all)`,
				`line 9: passed over "vc 1 0 0" as not a face (2 such in all)`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Parse([]byte(c.text))
			require.NoError(t, err)
			assert.Equal(t, c.boxes, s.boxes)
			assert.Equal(t, c.notes, s.Notes)
		})
	}
}
