package main

import (
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/kernels"
)

// The chart's measures, in pixels.
const (
	margin      = 16
	titleWidth  = 180
	panelWidth  = 370
	longestBar  = 230
	barPitch    = 14
	rowPitch    = 3*barPitch + 12
	headerDepth = 104
)

// series is a bar of each row. The colours can be told apart without red or green.
var series = []struct {
	label, colour string
	pick          func(*result) (timing, bool)
}{
	{"Broadside", "#0072b2", func(r *result) (timing, bool) { return r.times[0], true }},
	{"Fastest C++ peer", "#e69f00", func(r *result) (timing, bool) { return r.fastest(nativeOnly) }},
	{"Fastest Go peer", "#8c8c8c", func(r *result) (timing, bool) { return r.fastest(goOnly) }},
}

type canvas struct{ bytes.Buffer }

func (c *canvas) text(x, y, size int, weight, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" font-size="%d" font-weight="%s" fill="#222">%s</text>`+"\n", x, y, size, weight, html.EscapeString(text))
}

func (c *canvas) rect(x, y, width, height int, colour string) {
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, width, height, colour)
}

// chart draws the first scene and width of the run as SVG, with a panel for each dimension.
func (r *report) chart() []byte {
	first := r.results[0]
	panels := slices.DeleteFunc(r.groups(), func(g []result) bool { return g[0].scene != first.scene || g[0].width != first.width })
	var rows []string
	for _, res := range slices.Concat(panels...) {
		if !slices.Contains(rows, res.title) {
			rows = append(rows, res.title)
		}
	}
	width := 2*margin + titleWidth + 2*panelWidth
	height := headerDepth + len(rows)*rowPitch + margin

	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Helvetica, Arial, sans-serif">`+"\n", width, height)
	c.rect(0, 0, width, height, "#fff")
	c.text(margin, 28, 16, "bold", "Work done per second, beside the fastest peers: longer is faster")
	subtitle := fmt.Sprintf("%s, %s, one thread of %s, %v", first.scene, first.width, measure.CPU(), kernels.Active())
	if len(r.missing) > 0 {
		subtitle += "; not measured: " + strings.Join(slices.Sorted(maps.Keys(r.missing)), ", ")
	}
	c.text(margin, 48, 12, "normal", subtitle)
	for i, s := range series {
		c.rect(margin+i*140, 60, 11, 11, s.colour)
		c.text(margin+i*140+16, 70, 12, "normal", s.label)
	}
	for i, title := range rows {
		c.rect(margin, headerDepth+i*rowPitch-7, width-2*margin, 1, "#e4e4e4")
		c.text(margin, headerDepth+i*rowPitch+barPitch+10, 12, "normal", title)
	}
	for i, panel := range panels {
		x := margin + titleWidth + i*panelWidth
		c.text(x, headerDepth-14, 13, "bold", panel[0].dims)
		for _, res := range panel {
			c.bars(x, headerDepth+slices.Index(rows, res.title)*rowPitch, &res)
		}
	}
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func (c *canvas) bars(x, y int, r *result) {
	least := r.times[0].ns
	if best, ok := r.fastest(anyPeer); ok {
		least = min(least, best.ns)
	}
	for _, s := range series {
		if t, ok := s.pick(r); ok {
			length := max(1, int(longestBar*least/t.ns))
			c.rect(x, y, length, barPitch-2, s.colour)
			c.text(x+length+5, y+10, 11, "normal", t.library+" "+measure.Time(t.ns))
			y += barPitch
		}
	}
}
