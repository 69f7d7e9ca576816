package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var small = image.Pt(96, 54)

// table is a top in the shape of an L, at the height 0.5, and one leg. Its coordinates need no scaling.
// The L starts at a corner from which a fan would cover part of its notch.
var table = [][]vec{
	{{1, 0.5, -1}, {1, 0.5, 0}, {0, 0.5, 0}, {0, 0.5, 1}, {-1, 0.5, 1}, {-1, 0.5, -1}},
	{{-1, 0.5, -1}, {-0.9, 0.5, -1}, {-1, -0.5, -1}},
}

// asOBJ writes faces with each corner put in another place.
func asOBJ(faces [][]vec, place func(vec) vec) string {
	var text strings.Builder
	for _, face := range faces {
		indices := ""
		for i, corner := range face {
			p := place(corner)
			fmt.Fprintln(&text, "v", p[0], p[1], p[2])
			indices += fmt.Sprint(" ", i-len(face))
		}
		fmt.Fprintln(&text, "f"+indices)
	}
	return text.String()
}

func unmoved(p vec) vec { return p }

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "model.obj")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func render(t *testing.T, o options) (picture image.Image, printed string) {
	o.size = small
	o.output = filepath.Join(t.TempDir(), "picture.png")
	var out strings.Builder
	require.NoError(t, run(o, &out, &out))
	data, err := os.ReadFile(o.output)
	require.NoError(t, err)
	picture, err = png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return picture, out.String()
}

// shows names what has a colour.
func shows(c color.Color) string {
	switch r, _, b, _ := c.RGBA(); {
	case r > b:
		return "model"
	case r < 0xb000:
		return "shadow"
	default:
		return "floor"
	}
}

// Each pixel is checked by meeting its ray with two level planes, which needs no triangles.
func TestTheTableAndItsShadowAreInTheirPlaces(t *testing.T) {
	picture, printed := render(t, options{input: fileWith(t, asOBJ(table, unmoved))})
	assert.Regexp(t, `^5 triangles, .*\n93312 rays on one core with \w+: [\d.]+ million a second\nwrote .*picture.png\n$`, printed)

	c := frame(slices.Concat(table...), small)
	atHeight := func(y float64, from, dir vec) vec { return from.add(dir.times((y - from[1]) / dir[1])) }
	onTop := func(p vec) bool { return max(math.Abs(p[0]), math.Abs(p[2])) < 1 && min(p[0], p[2]) < 0 }
	want := func(x, y int) string {
		dir := c.toward(float64(x), float64(y))
		switch {
		case onTop(atHeight(0.5, c.eye, dir)):
			return "model"
		case onTop(atHeight(0.5, atHeight(-0.505, c.eye, dir), sun)):
			return "shadow"
		default:
			return "floor"
		}
	}
	counts, wrong := map[string]int{}, 0
	for y := range small.Y {
		for x := range small.X {
			w := want(x, y)
			if w != want(x+1, y) || w != want(x, y+1) || w != want(x+1, y+1) {
				continue // an edge crosses this pixel
			}
			counts[w]++
			if shows(picture.At(x, y)) != w {
				wrong++
			}
		}
	}
	assert.Greater(t, min(counts["model"], counts["shadow"], counts["floor"]), 300, counts)
	assert.Less(t, wrong, 25, "only the thin leg and its shadow may differ")
}

func TestThePictureDoesNotDependOnUnitsOrOrigin(t *testing.T) {
	want, _ := render(t, options{input: fileWith(t, asOBJ(table, unmoved))})
	for name, c := range map[string]struct {
		options
		place func(vec) vec
	}{
		"map coordinates": {place: func(p vec) vec { return p.add(vec{5e8, 300, -4e9}) }},
		"huge":            {place: func(p vec) vec { return p.times(1.5e308) }},
		"tiny":            {place: func(p vec) vec { return p.times(1e-300) }},
		"z up":            {options{zUp: true}, func(p vec) vec { return vec{p[0], -p[2], p[1]} }},
		"turned":          {options{turn: 90}, func(p vec) vec { return vec{-p[2], p[1], p[0]} }},
	} {
		c.input = fileWith(t, asOBJ(table, c.place))
		got, _ := render(t, c.options)
		assert.True(t, assert.ObjectsAreEqual(want, got), name)
	}
}

func TestModelsFillThePicture(t *testing.T) {
	inputs := []string{"", fileWith(t, asOBJ(table[:1], unmoved))} // the knot, and a flat one
	if folder := os.Getenv("BROADSIDE_TESTDATA"); folder != "" {
		more, err := filepath.Glob(filepath.Join(folder, "*.obj"))
		require.NoError(t, err)
		inputs = append(inputs, more...)
	}
	for _, input := range inputs {
		picture, _ := render(t, options{input: input})
		var covered image.Rectangle
		for y := range small.Y {
			for x := range small.X {
				if shows(picture.At(x, y)) == "model" {
					covered = covered.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		assert.True(t, covered.In(picture.Bounds().Inset(3)), "%q covers %v", input, covered)
		assert.True(t, covered.Dx() > small.X*2/3 || covered.Dy() > small.Y*2/3, "%q covers %v", input, covered)
	}
}

func TestBadInputSaysWhyAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, o := range map[string]options{
		"missing.obj":                {input: "missing.obj"},
		"line 2: there is no vertex": {input: fileWith(t, "v 0 0 0\nf 1 2 3\n")},
		"is a table of numbers":      {input: fileWith(t, "0 0 1 1\n")},
		"cannot read a Wavefront":    {input: fileWith(t, "glTF\x02\x00\x00\x00")},
		"nothing to see":             {input: fileWith(t, "v 1 1 1\nf 1 1 1\n")},
		"the faces have no area":     {input: fileWith(t, "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n")},
		"ends in .png":               {output: "model.obj"},
		"-turn is NaN":               {turn: math.NaN()},
	} {
		o.size = small
		require.ErrorContains(t, run(o, io.Discard, io.Discard), want)
	}
	written, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, written)
}

func TestOnlyANamedFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("render.png", []byte("mine"), 0o600))
	picture := image.NewGray(image.Rect(0, 0, 1, 1))
	for _, c := range []struct{ given, written, contents string }{
		{"", "render-2.png", "mine"},
		{"", "render-3.png", "mine"},
		{"render.png", "render.png", "PNG"},
	} {
		path, err := save(picture, c.given)
		require.NoError(t, err)
		assert.Equal(t, c.written, path)
		data, err := os.ReadFile("render.png")
		require.NoError(t, err)
		assert.Contains(t, string(data), c.contents)
	}
}
