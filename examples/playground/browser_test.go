//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "write PNGs of the playground to this `folder`")

// figures are the numbers beside the canvas.
type figures struct {
	Frame, Contacts, Hits, Drawn int
	Running, Notice              string
}

// after returns the figures once the page has played some more frames.
func (c *chromium) after(frames int) figures {
	c.t.Helper()
	read := func() figures {
		return evaluate[figures](c, `(() => {
			const text = id => document.getElementById(id)?.textContent.trim() ?? "";
			const numbers = ["frame", "contacts", "hits", "drawn"].map(id => [id, Number(text(id))]);
			return { ...Object.fromEntries(numbers), running: text("running"), notice: text("notice") };
		})()`)
	}
	first := read().Frame
	for {
		now := read()
		require.Empty(c.t, c.console)
		if now.Frame >= first+frames {
			return now
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (c *chromium) choices(control string) []string {
	return evaluate[[]string](c, fmt.Sprintf(`[...document.forms.controls.elements[%q].options].map(o => o.value)`, control))
}

func (c *chromium) choose(control, value string) figures {
	c.t.Helper()
	require.Contains(c.t, c.choices(control), value)
	evaluate[string](c, fmt.Sprintf(`document.forms.controls.elements[%q].value = %q`, control, value))
	return c.after(2)
}

type rectangle struct{ X, Y, Width, Height float64 }

func (c *chromium) bounds(selector string) rectangle {
	return evaluate[rectangle](c, fmt.Sprintf(`document.querySelector(%q).getBoundingClientRect().toJSON()`, selector))
}

// at returns the point at a fraction of the way across and down an element.
func (c *chromium) at(selector string, across, down float64) params {
	bounds := c.bounds(selector)
	return params{"x": bounds.X + across*bounds.Width, "y": bounds.Y + down*bounds.Height}
}

func (c *chromium) resize(width, height int) {
	c.do("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// photograph writes a PNG of the window, if the flag names a folder for those.
func (c *chromium) photograph(name string) {
	if *screenshots != "" {
		png := call[struct{ Data []byte }](c, "Page.captureScreenshot", nil).Data
		require.NoError(c.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o666))
	}
}

func (c *chromium) mouse(event, selector string, across, down float64) {
	p := c.at(selector, across, down)
	p["type"] = event
	if event != "mouseMoved" {
		p["button"] = "left"
		p["clickCount"] = 1
	}
	c.do("Input.dispatchMouseEvent", p)
}

// openPlayground exports the page, and loads it from a plain file server.
func openPlayground(t *testing.T) (c *chromium, folder, address string) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	toolchain, err := goCommand("env", "GOVERSION")
	require.NoError(t, err)
	if !hasSIMD(toolchain) {
		t.Skip("needs Go 1.27 or later")
	}
	folder = t.TempDir()
	require.NoError(t, export(io.Discard, folder))
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	c = startChromium(t, program)
	c.resize(1280, 672)
	c.do("Page.navigate", params{"url": server.URL})
	return c, folder, server.URL
}

func TestInChromium(t *testing.T) {
	c, folder, address := openPlayground(t)
	start := c.after(5)
	assert.Equal(t, "simd128", start.Running)
	assert.Empty(t, start.Notice)
	assert.Positive(t, start.Contacts)
	if *screenshots != "" {
		c.after(400) // until the browser has optimised the module, and the plot shows only that
		c.photograph("playground")
	}

	c.mouse("mouseMoved", "#world", 0.002, 0.002)
	inCorner := c.after(2).Hits
	assert.Positive(t, inCorner)
	assert.Less(t, inCorner, start.Hits/2, "only a quarter of the circle is in the world")

	for _, shape := range c.choices("shape") {
		assert.Positive(t, c.choose("shape", shape).Hits, shape)
	}
	assert.Equal(t, 16, c.choose("shape", "nearest").Hits)
	assert.Less(t, c.choose("bodies", "1000").Contacts, start.Contacts/2)

	shapesOfTree := map[int]bool{}
	for _, index := range c.choices("index") {
		now := c.choose("index", index)
		assert.Positive(t, now.Contacts, index)
		assert.Positive(t, now.Drawn, index)
		shapesOfTree[now.Drawn] = true
	}
	assert.Greater(t, len(shapesOfTree), 2, "the indexes have different numbers of nodes")

	for _, backend := range []string{"scalar", "simd128"} {
		assert.Equal(t, backend, c.choose("backend", backend).Running)
	}
	c.mouse("mousePressed", "[name=nodes]", 0.5, 0.5)
	c.mouse("mouseReleased", "[name=nodes]", 0.5, 0.5)
	assert.Zero(t, c.after(2).Drawn)

	checkTouches(c)
	checkWalls(c)
	checkTimes(c)
	checkWindows(c)

	evaluate[bool](c, `console.error("seen") ?? true`)
	assert.Len(t, c.console, 1, "the console has that error, and no other")
	checkFailures(c, folder, address)
}
