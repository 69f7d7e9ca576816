package main

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
)

// The measures of a chart, in pixels.
const (
	margin     = 16
	titleWidth = 240
	panelWidth = 360
	longestBar = 220
	barPitch   = 14
	rowGap     = 12
	keyTop     = 60
)

// colours can be told apart without red or green.
var colours = []string{"#0072b2", "#e69f00", "#8c8c8c", "#56b4e9", "#cc79a7", "#009e73", "#d55e00", "#000000"}

// chart is rows of bars, with a panel for each dimension. Each row of a panel has its own scale.
type chart struct {
	title, subtitle string
	series          []string
	rows            []chartRow
}

type chartRow struct {
	title  string
	panels [2][]bar // by series
}

// bar is a time, or 0 for none.
type bar struct {
	label string
	ns    float64
}

func (c *chart) add(title string, barOf func(series int, dims string) bar) {
	row := chartRow{title: strings.ReplaceAll(title, "`", "")}
	for panel, dims := range spaces {
		for series := range c.series {
			row.panels[panel] = append(row.panels[panel], barOf(series, dims))
		}
	}
	c.rows = append(c.rows, row)
}

func (c *chart) svg() string {
	top := keyTop + len(c.series)*(barPitch+2) + 34
	rowPitch := len(c.series)*barPitch + rowGap
	width, height := 2*margin+titleWidth+2*panelWidth, top+len(c.rows)*rowPitch+margin

	var s canvas
	fmt.Fprintf(&s, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Helvetica, Arial, sans-serif">`+"\n", width, height)
	s.rect(0, 0, width, height, "#fff")
	s.text(margin, 28, 16, "bold", c.title)
	s.text(margin, 48, 12, "normal", c.subtitle)
	for i, name := range c.series {
		y := keyTop + i*(barPitch+2)
		s.rect(margin, y, 11, 11, colours[i%len(colours)])
		s.text(margin+16, y+10, 12, "normal", name)
	}
	for panel, dims := range spaces {
		s.text(margin+titleWidth+panel*panelWidth, top-14, 13, "bold", dims)
	}
	for i, row := range c.rows {
		y := top + i*rowPitch
		s.rect(margin, y-7, width-2*margin, 1, "#e4e4e4")
		s.text(margin, y+10, 12, "normal", row.title)
		for panel, bars := range row.panels {
			s.bars(margin+titleWidth+panel*panelWidth, y, bars)
		}
	}
	return s.String() + "</svg>\n"
}

type canvas struct{ strings.Builder }

func (s *canvas) text(x, y, size int, weight, text string) {
	fmt.Fprintf(s, `<text x="%d" y="%d" font-size="%d" font-weight="%s" fill="#222">%s</text>`+"\n", x, y, size, weight, html.EscapeString(text))
}

func (s *canvas) rect(x, y, width, height int, colour string) {
	fmt.Fprintf(s, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, width, height, colour)
}

// bars draws the quickest at full length.
func (s *canvas) bars(x, y int, bars []bar) {
	least := math.Inf(1)
	for _, b := range bars {
		if b.ns > 0 {
			least = min(least, b.ns)
		}
	}
	for i, b := range bars {
		if b.ns > 0 {
			length := max(1, int(longestBar*(least/b.ns)))
			s.rect(x, y+i*barPitch, length, barPitch-2, colours[i%len(colours)])
			s.text(x+length+5, y+i*barPitch+10, 11, "normal", strings.TrimSpace(b.label+" "+measure.Time(b.ns)))
		}
	}
}
