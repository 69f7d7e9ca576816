package trees_test

import (
	"fmt"
	"image"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

const solidTile, coinTile = 1 << 0, 1 << 1

// tileMap has the pixel rectangles of a level as its keys.
type tileMap = trees.Map2[image.Rectangle, float32]

// edges returns the box around a rectangle's pixels. The boxes of rectangles side by side touch.
func edges(r image.Rectangle) broadside.Box2[float32] {
	return broadside.Box2[float32]{
		Min: [2]float32{float32(r.Min.X), float32(r.Min.Y)},
		Max: [2]float32{float32(r.Max.X), float32(r.Max.Y)},
	}
}

// sharingPixels matches what image.Rectangle.Overlaps would, for a rectangle that is not empty.
func sharingPixels(r image.Rectangle) broadside.Query2[float32] {
	return broadside.InBox(edges(r).Expand(-0.5))
}

// slide moves a body as far as the tiles let it. The y axis points down.
func slide(level *tileMap, body image.Rectangle, by image.Point) (to image.Rectangle, atWall, onFloor bool) {
	const skin = 0 // whole pixels have no rounding
	sweep := broadside.Sweep2[float32]{Box: edges(body), Delta: [2]float32{float32(by.X), float32(by.Y)}}
	moved, normal, err := trees.Slide(level.Index(), broadside.OnSweep(sweep).Only(solidTile), skin)
	if err != nil {
		log.Fatal(err)
	}
	return body.Add(image.Pt(int(moved[0]), int(moved[1]))), normal[0] != 0, normal[1] < 0
}

// A hero drops onto a floor of tiles, runs over its seams, picks up a coin and stops at a wall.
func ExampleSlide_platformer() {
	level, err := trees.NewMap[image.Rectangle](trees.Index2[float32](new(trees.BVH2[float32])))
	if err != nil {
		log.Fatal(err)
	}
	categories := map[rune]uint32{'#': solidTile, 'o': coinTile}
	for y, row := range []string{
		"     #",
		"   o #",
		"######",
	} {
		for x, letter := range row {
			if letter == ' ' {
				continue
			}
			tile := image.Rect(0, 0, 16, 16).Add(image.Pt(x, y).Mul(16))
			if _, err := level.Set(tile, edges(tile), categories[letter]); err != nil {
				log.Fatal(err)
			}
		}
	}

	hero := image.Rect(0, 0, 12, 14)
	var coins []image.Rectangle
	for range 6 {
		var atWall, onFloor bool
		hero, atWall, onFloor = slide(level, hero, image.Pt(12, 10))
		coins = level.AppendKeys(coins[:0], sharingPixels(hero).Only(coinTile))
		for _, coin := range coins {
			level.Delete(coin)
		}
		fmt.Println(hero, "floor:", onFloor, "wall:", atWall, "coins:", len(coins))
	}
	// Output:
	// (12,10)-(24,24) floor: false wall: false coins: 0
	// (24,18)-(36,32) floor: true wall: false coins: 0
	// (36,18)-(48,32) floor: true wall: false coins: 0
	// (48,18)-(60,32) floor: true wall: false coins: 1
	// (60,18)-(72,32) floor: true wall: false coins: 0
	// (68,18)-(80,32) floor: true wall: true coins: 0
}
