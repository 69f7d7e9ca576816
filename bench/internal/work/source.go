// Package work holds what bench and bench/peers time, in the words that both use.
//
// A [Source] names a scene: boxes, their velocities, and queries. A [Fixture] is a scene with its
// loaded indexes. A [Verb] is a kind of work on it, a [Pass] does that work once, and a [Tally] sums
// up the answers. An operation is a row of a report. A [Script] gives the changes of one frame after
// another, and a [Player] makes them on a [Structure].
package work

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
)

// Distribution is a way to generate boxes.
type Distribution string

// The distributions are those of package scene.
const (
	Uniform   Distribution = "uniform"
	Clustered Distribution = "clustered"
	Mixed     Distribution = "mixed"
)

// Source names a scene, which is made only when it is needed.
type Source struct {
	Name         string
	Distribution Distribution // empty for a file
	Size         int
	file         *scene.Scene
}

// Sized returns the source of n boxes of this distribution.
func (d Distribution) Sized(n int) Source {
	return Source{Name: string(d) + "-" + Count(n), Distribution: d, Size: n}
}

// Count writes a round number briefly, as in 100k.
func Count(n int) string {
	switch {
	case n%1e6 == 0:
		return fmt.Sprint(n/1e6, "m")
	case n%1e3 == 0:
		return fmt.Sprint(n/1e3, "k")
	}
	return fmt.Sprint(n)
}

// Has reports whether the scene comes in the vector type V.
func Has[T broadside.Float, V broadside.Vec[T]](s Source) bool {
	var v V
	return s.file == nil || s.file.Dims == len(v)
}

// Make returns the scene, with the given number of queries of each shape.
func Make[T broadside.Float, V broadside.Vec[T]](s Source, queries int) *scene.Workload[T, V] {
	switch s.Distribution {
	case Uniform:
		return scene.Uniform[T, V](s.Size, queries)
	case Clustered:
		return scene.Clustered[T, V](s.Size, queries)
	case Mixed:
		return scene.Mixed[T, V](s.Size, queries)
	}
	return scene.Around(scene.Boxes[T, V](s.file), queries)
}

// Mesh returns the triangles of a file, which may have none, or else those of a generated building.
func (s Source) Mesh() scene.Mesh {
	if s.file == nil {
		return scene.Building()
	}
	return s.file.Mesh()
}

// Labels returns the names of a dimension and a width, such as 3D and float32.
func Labels[T broadside.Float, V broadside.Vec[T]]() (dims, width string) {
	var v V
	return fmt.Sprint(len(v), "D"), fmt.Sprint("float", 8*unsafe.Sizeof(v[0]))
}

// Files is the scenes named on a command line. It is a [flag.Value].
type Files []Source

// FilesUsage explains the flag.
const FilesUsage = "measure the scene in this `file`, or each .obj, .txt and .csv in this folder, in place of\n" +
	"the generated scenes, or with -full beside them; may be repeated"

func (f *Files) String() string { return "" }

// Set reads a file, or the scene files of a folder.
func (f *Files) Set(path string) error {
	files, err := FilesAt(path, ".obj", ".txt", ".csv")
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := f.read(file); err != nil {
			return err
		}
	}
	return nil
}

// FilesAt returns path if it is a file, or else the files in it that have one of the extensions.
func FilesAt(path string, extensions ...string) (files []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if slices.Contains(extensions, strings.ToLower(filepath.Ext(e.Name()))) {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no %s file", path, strings.Join(extensions, " or "))
	}
	return files, nil
}

// FileLabel returns a file's name without blanks, at which filters and benchstat both split.
func FileLabel(path string) string { return strings.Join(strings.Fields(filepath.Base(path)), "_") }

func (f *Files) read(path string) error {
	s, err := scene.ReadFile(path)
	if err != nil {
		return err
	}
	for _, note := range s.Notes {
		fmt.Fprintf(os.Stderr, "%s: %s\n", path, note)
	}
	name := FileLabel(path)
	if slices.ContainsFunc(*f, func(s Source) bool { return s.Name == name }) {
		return fmt.Errorf("two scenes are named %s", name)
	}
	*f = append(*f, Source{Name: name, Size: s.Len(), file: s})
	return nil
}

// Or returns the scenes of a run: the files take the place of the generated ones, unless it is full.
func (f *Files) Or(generated []Source, full bool) []Source {
	if len(*f) > 0 && !full {
		return *f
	}
	return slices.Concat(generated, *f)
}
