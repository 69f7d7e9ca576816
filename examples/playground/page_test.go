//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/examples/playground/sim"
)

// These are parts of TestInChromium, since a browser is slow to start.

// intercept runs some JavaScript on the settings and the result of each frame from now on.
func (c *chromium) intercept(statements string) {
	evaluate[bool](c, `{
		const advance = globalThis.plainAdvance ??= broadside.advance;
		broadside.advance = settings => { const frame = advance(settings); `+statements+`; return frame; };
	} true`)
}

func checkTouches(c *chromium) {
	c.do("Emulation.setTouchEmulationEnabled", params{"enabled": true})
	c.intercept(`globalThis.asked = settings`)
	touch := func(event string, points ...params) {
		c.do("Input.dispatchTouchEvent", params{"type": event, "touchPoints": append([]params{}, points...)})
	}
	requireQueryAt := func(x, y float64) {
		c.after(2)
		require.InDeltaSlice(c.t, []float64{x, y}, evaluate[[]float64](c, `[asked.x, asked.y]`), 2)
	}
	touch("touchStart", c.at("#world", 0.25, 0.75))
	touch("touchEnd")
	requireQueryAt(0.25*sim.Width, 0.75*sim.Height)

	touch("touchStart", c.at("#world", 0.5, 0.5))
	touch("touchMove", c.at("#world", 1.1, -0.02))
	touch("touchEnd")
	requireQueryAt(sim.Width, 0)
}

// checkWalls leads the disc into the funnel on the right, and then pulls it toward a point beyond the funnel's end.
func checkWalls(c *chromium) {
	c.intercept(`globalThis.played = frame`)
	c.mouse("mouseMoved", "#world", 720.0/sim.Width, 400.0/sim.Height)
	c.choose("scene", "walls")
	assert.Zero(c.t, c.bounds("[name=index]").Height, "the other scene's controls are gone")
	disc := func() []float64 { return evaluate[[]float64](c, `[...played.disc]`) }
	seen := func() int { return evaluate[int](c, `Number(document.getElementById("seen").textContent)`) }
	c.after(50)
	assert.InDeltaSlice(c.t, []float64{720, 400}, disc(), 2)
	seenBefore := seen()

	c.mouse("mouseMoved", "#world", 940.0/sim.Width, 400.0/sim.Height)
	c.after(50)
	assert.InDeltaSlice(c.t, []float64{832, 420}, disc(), 1, "it rests in the crease")
	assert.Positive(c.t, seen())
	assert.Less(c.t, seen(), seenBefore)
	for name, at := range map[string][2]int{"disc": {832, 420}, "sight": {780, 420}, "floor": {910, 480}, "walls": {810, 170}} {
		assert.Equal(c.t, evaluate[string](c, fmt.Sprintf(`getComputedStyle(document.body).getPropertyValue("--%s")`, name)), c.colorAt(at[0], at[1]), name)
	}
	c.photograph("crease")

	if *screenshots != "" {
		c.mouse("mouseMoved", "#world", 0.5, 0.46)
		c.after(140)
		c.photograph("walls")
	}
	c.choose("scene", "bodies")
	assert.Positive(c.t, c.bounds("[name=index]").Height)
}

// colorAt returns the colour that the canvas has at a point of the world, as in CSS.
func (c *chromium) colorAt(x, y int) string {
	rgba := evaluate[[4]int](c, fmt.Sprintf(`(() => {
		const canvas = document.getElementById("world"), scale = canvas.width / broadside.width;
		const copy = new OffscreenCanvas(1, 1).getContext("2d"); // to read the canvas itself often would log a warning
		copy.drawImage(canvas, -Math.round(%d * scale), -Math.round(%d * scale));
		return [...copy.getImageData(0, 0, 1, 1).data];
	})()`, x, y))
	return fmt.Sprintf("#%02x%02x%02x", rgba[0], rgba[1], rgba[2])
}

func checkTimes(c *chromium) {
	c.intercept(`frame.milliseconds = globalThis.once ?? (settings.backend === "scalar" ? 3 : 1); delete globalThis.once`)
	c.choose("bodies", "300")
	c.after(10)
	c.choose("backend", "scalar")
	assert.Equal(c.t, "3.00 ms", evaluate[string](c, `document.getElementById("time").textContent`), "the mean starts anew")

	evaluate[int](c, `globalThis.once = 5000`)
	c.after(3)
	firstBar := evaluate[int](c, `(() => {
		const plot = document.getElementById("plot");
		const column = plot.getContext("2d").getImageData(0, 0, 1, plot.height).data;
		return column.filter((value, i) => i % 4 === 3 && value > 0).length;
	})()`)
	assert.Greater(c.t, firstBar, 8, "one slow frame leaves the other bars their height")
	c.photograph("slow-frame")
}

func (c *chromium) assertInSight(selector string, width, height int) {
	b := c.bounds(selector)
	inSight := b.Height > 0 && b.X >= 0 && b.Y >= 0 && b.X+b.Width <= float64(width) && b.Y+b.Height <= float64(height)
	assert.True(c.t, inSight, "%s is at %v in a window of %dx%d", selector, b, width, height)
}

func checkWindows(c *chromium) {
	for _, size := range [][2]int{{740, 360}, {2560, 1440}, {360, 740}} {
		c.resize(size[0], size[1])
		c.after(2)
		c.assertInSight("#world", size[0], size[1])
		c.assertInSight("#controls", size[0], size[1])
		assert.InDelta(c.t, c.bounds("#world").Width, evaluate[float64](c, `document.getElementById("world").width`), 1, "the canvas is sharp")
		c.photograph(fmt.Sprintf("%dx%d", size[0], size[1]))
	}
}

func checkFailures(c *chromium, folder, address string) {
	const width, height = 360, 640
	c.resize(width, height)
	c.do("Network.enable", nil)
	c.do("Network.setCacheDisabled", params{"cacheDisabled": true})
	requireNotice := func(url, want string) {
		c.do("Page.navigate", params{"url": url})
		for !strings.Contains(evaluate[string](c, `document.getElementById("notice")?.textContent ?? ""`), want) {
			time.Sleep(50 * time.Millisecond) // until the session's patience ends
		}
		c.assertInSight("#notice", width, height)
	}
	requireNotice("file://"+filepath.Join(folder, pageFile), "Put its folder on a web server")
	c.photograph("from-a-file")
	for _, name := range []string{moduleFile, scriptFile, loaderFile} {
		path := filepath.Join(folder, name)
		require.NoError(c.t, os.Rename(path, path+".lost"))
		requireNotice(address, "Cannot load "+name)
		require.NoError(c.t, os.Rename(path+".lost", path))
	}
}
