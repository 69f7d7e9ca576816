package main

import (
	"encoding/xml"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var repository = os.DirFS("../..")

func TestManualIsNotStale(t *testing.T) {
	files, err := render(repository)
	require.NoError(t, err)
	all := ""
	for path, want := range files {
		got, err := fs.ReadFile(repository, path)
		require.NoError(t, err)
		unix := strings.NewReplacer("\r\n", "\n") // as git may check a file out on Windows
		assert.Equal(t, unix.Replace(want), unix.Replace(string(got)), "%s is stale: run go run ./bench/render", path)
		all += want
	}
	for name := range tables {
		assert.Equal(t, 1, strings.Count(all, "<!-- table "+name+" -->"), name)
	}
}

func stored(cpu, backend string, lines ...string) *fstest.MapFile {
	header := "goarch: arm64\ncpu: " + cpu + "\ngo: go1.24\ncommit: 0\nbackend: " + backend + "\n"
	return &fstest.MapFile{Data: []byte(header + strings.Join(lines, "\n"))}
}

func TestEachFileIsAColumn(t *testing.T) {
	const box = "BenchmarkMatrix/op=box/dims="
	files := fstest.MapFS{folder + "/a.txt": stored("<M|1>", "scalar",
		box+"2D/width=float32 10 900 ns/op", box+"2D/width=float32 10 500 ns/op\r", box+"2D/width=float32 10 700 ns/op",
		box+"2D/width=float64 10 750 ns/op", box+"3D/width=float32 10 1200 ns/op")}
	r, err := readResults(files)
	require.NoError(t, err)
	assert.Contains(t, matrixTable(r), "NEON is untimed")

	files[folder+"/b.txt"] = stored("<M|1>", "neon", box+"2D/width=float32 10 100 ns/op")
	r, err = readResults(files)
	require.NoError(t, err)
	assert.Subset(t, strings.Split(matrixTable(r), "\n"), []string{
		`| float32, 2D / 3D | &lt;M\|1&gt;, neon | &lt;M\|1&gt;, scalar |`,
		"| Box query | 100 ns | 500 ns / 1.20 µs |",
		"| Closest ray |  |  |",
		"| float64 over float32, the median row |  | 1.5 |",
	})
	assert.NotContains(t, matrixTable(r), "untimed")

	var chart struct {
		Texts []string `xml:"text"`
		Bars  []struct {
			Width int `xml:"width,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(matrixChart(r)), &chart))
	assert.Subset(t, chart.Texts, []string{"<M|1>, neon", "100 ns", "1.20 µs"})
	var widths []int
	for _, b := range chart.Bars {
		widths = append(widths, b.Width)
	}
	assert.Subset(t, widths, []int{longestBar, longestBar / 5})
}

func TestEachStudyShowsItsCPU(t *testing.T) {
	r, err := readResults(fstest.MapFS{
		folder + "/a.txt":              stored("A", "neon"),
		folder + "/b.txt":              stored("B", "neon"),
		folder + "/studies/games.txt":  stored("A", "neon"),
		folder + "/studies/meshes.txt": stored("<C>", "neon"),
		folder + "/studies/peers.txt":  stored("A", "neon"),
	})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"| A | arm64 | 1.24 | neon | games, peers |",
		"| B | arm64 | 1.24 | neon |  |",
		"| &lt;C&gt; | arm64 | 1.24 |  | meshes |",
		"",
	}, strings.Split(machinesTable(r), "\n")[2:])
	assert.Equal(t, "Timed on one core: &lt;C&gt; and A.\n", hardwareLine(r))
}

func TestALeadIsOverTheFastestPeer(t *testing.T) {
	const ray = "BenchmarkPeers/op=ray/scene=small/dims=2D/by="
	r, err := readResults(fstest.MapFS{
		folder + "/a.txt":              stored("x", "neon"),
		folder + "/studies/losses.txt": stored("x", "neon", ray+"Broadside 1 100 ns/op", ray+"Boost 1 300 ns/op", ray+"tidwall_rtree 1 80 ns/op"),
	})
	require.NoError(t, err)
	assert.Equal(t, 0.8, r.study("losses").lead("ray"))
	assert.Equal(t, []string{"| Closest ray | small | tidwall/rtree | 0.80 |", ""}, strings.Split(lossesTable(r), "\n")[2:])
}

func TestFaultsNameTheirFile(t *testing.T) {
	for want, f := range map[string]*fstest.MapFile{
		`a.txt has no line for "cpu"`:     {Data: []byte("BenchmarkMatrix/op=box 1 5 ns/op")},
		"a.txt:6: the line has no time":   stored("x", "neon", "BenchmarkMatrix/op=box 1 fast ns/op"),
		"studies/peers.txt has 0 results": stored("x", "neon"),
	} {
		files := fstest.MapFS{folder + "/a.txt": f}
		for _, page := range pages {
			files[page] = &fstest.MapFile{Data: []byte("<!-- table peers --><!-- end -->")}
		}
		_, err := render(files)
		assert.ErrorContains(t, err, want)
	}
}
