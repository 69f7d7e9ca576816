package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
)

const folder = "bench/results"

// results is all that is stored, and what the tables have found wrong with it.
type results struct {
	matrices []*file // one for each CPU and back end
	studies  map[string]*file
	err      error
}

// file is a file in benchstat's format.
type file struct {
	path       string
	config     map[string]string
	benchmarks []benchmark
	of         *results
}

// benchmark is the best of the samples that share a name. Noise only ever adds time.
type benchmark struct {
	name        string
	labels      []string // the parts of the name, without their keys
	mean, worst float64  // in nanoseconds; only a run of steps has a worst
}

// label returns the value that a key has in the name.
func (b benchmark) label(key string) string {
	_, rest, _ := strings.Cut(b.name, "/"+key+"=")
	value, _, _ := strings.Cut(rest, "/")
	return value
}

func readResults(root fs.FS) (*results, error) {
	r := &results{studies: map[string]*file{}}
	matrices, _ := fs.Glob(root, folder+"/*.txt")
	studies, _ := fs.Glob(root, folder+"/studies/*.txt")
	if len(matrices) == 0 {
		return nil, fmt.Errorf("%s has no results: run this from the repository's root", folder)
	}
	for _, path := range slices.Concat(matrices, studies) {
		text, err := fs.ReadFile(root, path)
		if err != nil {
			return nil, err
		}
		f := &file{path: path, config: map[string]string{}, of: r}
		if err := f.parse(string(text)); err != nil {
			return nil, err
		}
		if slices.Contains(matrices, path) {
			r.matrices = append(r.matrices, f)
		} else {
			r.studies[path] = f
		}
	}
	// A CPU's columns lie together, with native code before WebAssembly, and SIMD before plain Go.
	order := func(f *file) string {
		return fmt.Sprint(f.config["cpu"], "\n", f.config["goarch"] == "wasm", f.config["backend"] == "scalar")
	}
	slices.SortStableFunc(r.matrices, func(a, b *file) int { return cmp.Compare(order(a), order(b)) })
	return r, nil
}

func (f *file) parse(text string) error {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if strings.HasPrefix(line, "Benchmark") {
			if err := f.add(strings.Fields(line)); err != nil {
				return fmt.Errorf("%s:%d: %w", f.path, i+1, err)
			}
		} else if key, value, ok := strings.Cut(line, ":"); ok {
			f.config[key] = strings.TrimSpace(value)
		}
	}
	for _, key := range []string{"cpu", "goarch", "go", "backend", "commit"} {
		if f.config[key] == "" {
			return fmt.Errorf("%s has no line for %q: bench/record writes one", f.path, key)
		}
	}
	return nil
}

// add takes in a sample: a name, a count, and then values and their units in turn.
func (f *file) add(fields []string) error {
	values := map[string]float64{}
	for i := 2; i+1 < len(fields); i += 2 {
		values[fields[i+1]], _ = strconv.ParseFloat(fields[i], 64) // what is no number stays 0
	}
	b := benchmark{name: fields[0], mean: values["ns/op"], worst: values["worst-ns/op"]}
	if valid := b.mean > 0 && b.mean < math.Inf(1); !valid {
		return errors.New("the line has no time in ns/op")
	}
	if i := slices.IndexFunc(f.benchmarks, func(other benchmark) bool { return other.name == b.name }); i >= 0 {
		best := &f.benchmarks[i]
		best.mean, best.worst = min(best.mean, b.mean), min(best.worst, b.worst)
		return nil
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(b.name, "Benchmark"), "/") {
		b.labels = append(b.labels, part[strings.Index(part, "=")+1:])
	}
	f.benchmarks = append(f.benchmarks, b)
	return nil
}

// study returns the file of a study, which is empty if there is none.
func (r *results) study(name string) *file {
	path := folder + "/studies/" + name + ".txt"
	return cmp.Or(r.studies[path], &file{path: path, of: r})
}

// find returns the benchmarks that have each of the words as a label. A phrase may hold several words.
func (f *file) find(phrases ...string) (found []benchmark) {
	words := strings.Fields(strings.Join(phrases, " "))
	for _, b := range f.benchmarks {
		if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(b.labels, word) }) {
			found = append(found, b)
		}
	}
	return found
}

// one is find for a benchmark that must be there.
func (f *file) one(phrases ...string) benchmark {
	found := f.find(phrases...)
	if len(found) != 1 {
		f.fail("has %d results for %q, and needs one", len(found), strings.Join(phrases, " "))
		return benchmark{mean: 1, worst: 1}
	}
	return found[0]
}

// fail keeps the first fault, so that the makers of tables need no errors of their own.
func (f *file) fail(format string, args ...any) {
	f.of.err = cmp.Or(f.of.err, fmt.Errorf("%s %s", f.path, fmt.Sprintf(format, args...)))
}

// values returns what a key is in some benchmarks, once each.
func values(benchmarks []benchmark, key string) (all []string) {
	for _, b := range benchmarks {
		if value := b.label(key); !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}
