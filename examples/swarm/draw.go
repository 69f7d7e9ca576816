package main

import (
	"image"
	"image/color"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

const frameDelay = 5 // hundredths of a second

// Positions in the palette.
const (
	background uint8 = iota
	leafInk
	branchInk
	obstacleInk
	freeInk
	touchingInk
	contactInk
)

var palette = color.Palette{
	background:  color.RGBA{13, 17, 23, 255},
	leafInk:     color.RGBA{58, 72, 92, 255},
	branchInk:   color.RGBA{52, 120, 90, 255},
	obstacleInk: color.RGBA{110, 118, 129, 255},
	freeInk:     color.RGBA{88, 166, 255, 255},
	touchingInk: color.RGBA{255, 140, 60, 255},
	contactInk:  color.RGBA{255, 244, 214, 255},
}

// draw paints the tree's nodes, the discs over them, and a line between each two that touch.
func (w *world) draw() *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for node := range w.broad.Nodes() {
		ink := branchInk
		if node.Leaf {
			ink = leafInk
		}
		r := pixels(node.Box)
		for x := r.Min.X; x < r.Max.X; x++ {
			underlay(img, x, r.Min.Y, ink)
			underlay(img, x, r.Max.Y-1, ink)
		}
		for y := r.Min.Y; y < r.Max.Y; y++ {
			underlay(img, r.Min.X, y, ink)
			underlay(img, r.Max.X-1, y, ink)
		}
	}
	touching := make([]bool, len(w.discs))
	var links []trees.Contact
	for c := range w.broad.Contacts() {
		if w.manifolds[c.Slot].touching {
			touching[c.A], touching[c.B] = true, true
			links = append(links, c)
		}
	}
	for id, d := range w.discs {
		switch {
		case d.invMass == 0:
			fill(img, d, obstacleInk)
		case touching[id]:
			fill(img, d, touchingInk)
		default:
			fill(img, d, freeInk)
		}
	}
	for _, c := range links {
		link(img, w.discs[c.A].at, w.discs[c.B].at)
	}
	return img
}

func pixels(b broadside.Box2[float32]) image.Rectangle {
	return image.Rect(int(b.Min[0]), int(b.Min[1]), int(b.Max[0])+1, int(b.Max[1])+1)
}

// underlay paints only the background, so that a node does not hide its parent.
func underlay(img *image.Paletted, x, y int, ink uint8) {
	if img.ColorIndexAt(x, y) == background {
		img.SetColorIndex(x, y, ink)
	}
}

func link(img *image.Paletted, a, b vec) {
	dx, dy := b[0]-a[0], b[1]-a[1]
	steps := int(max(dx, -dx, dy, -dy)) + 1
	for i := range steps + 1 {
		t := float32(i) / float32(steps)
		img.SetColorIndex(int(a[0]+t*dx), int(a[1]+t*dy), contactInk)
	}
}

// fill snaps the disc to a pixel's centre, so that it keeps its shape as it moves.
func fill(img *image.Paletted, d disc, ink uint8) {
	reach := int(d.radius)
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			if float32(x*x+y*y) <= d.radius*d.radius {
				img.SetColorIndex(int(d.at[0])+x, int(d.at[1])+y, ink)
			}
		}
	}
}
