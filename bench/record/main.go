// Command record times Broadside on this CPU, and stores the results in benchstat's format. Run it from the repository's root:
//
//	go run ./bench/record                  # the matrix, as bench/results/CPU-BACKEND.txt
//	go run ./bench/record -wasm            # the same in WebAssembly, under node
//	go run ./bench/record peers frames     # studies, as bench/results/studies/NAME.txt
//
// A new run replaces its files. Command bench/render then makes the manual's tables from them.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/broadside/broadside/kernels"
)

// recorder runs benchmarks for one platform.
type recorder struct {
	folder, cpu string
	wasm        bool
}

func main() {
	log.SetFlags(0)
	r := recorder{folder: filepath.Join("bench", "results")}
	flag.StringVar(&r.cpu, "cpu", cpuName(&cpuid.CPU), "the `name` of this CPU, for the tables and the files")
	flag.BoolVar(&r.wasm, "wasm", false, "run the matrix in WebAssembly, under node; SIMD128 needs Go 1.27 or later")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./bench/record [flags] [study ...]\nWith no study it runs the matrix. The studies are %s.\n", studyNames())
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := r.run(flag.Args()); err != nil {
		log.Fatal("record: ", err)
	}
}

// cpuName adds the family and the model to a name that has no number. Virtual machines give many CPUs one such
// name, and their runs would replace each other's files.
func cpuName(cpu *cpuid.CPUInfo) string {
	name := strings.TrimSpace(cpu.BrandName)
	if cpu.Family == 0 || strings.ContainsAny(name, "0123456789") {
		return name
	}
	return fmt.Sprintf("%s family %d model %d", name, cpu.Family, cpu.Model)
}

func studyNames() string { return strings.Join(slices.Sorted(maps.Keys(studies)), ", ") }

// check finds what would fail a run, before any time is spent on it.
func (r recorder) check(names []string) error {
	if _, err := os.Stat(r.folder); err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	if slug(r.cpu) == "" || strings.ContainsAny(r.cpu, "\r\n") {
		return errors.New("name the CPU on one line, as in -cpu 'AWS Graviton 4'")
	}
	if r.wasm && len(names) > 0 {
		return errors.New("-wasm goes only with the matrix")
	}
	for _, name := range names {
		if studies[name] == nil {
			return fmt.Errorf("there is no study %q: flags come first, and the studies are %s", name, studyNames())
		}
		if strings.Contains(fmt.Sprint(studies[name]), "$"+dataVariable) && os.Getenv(dataVariable) == "" {
			return fmt.Errorf("the study %s needs the folder of real scenes in $%s", name, dataVariable)
		}
	}
	return nil
}

func (r recorder) run(names []string) error {
	if err := r.check(names); err != nil {
		return err
	}
	header, err := r.header()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return r.recordMatrix(header)
	}
	for _, name := range names {
		lines, err := r.measure(studies[name]...)
		if err == nil {
			err = store(filepath.Join(r.folder, "studies", name+".txt"), header, kernels.Active().String(), lines)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (r recorder) recordMatrix(header string) error {
	command := []string{"run"}
	if r.wasm {
		runner, err := filepath.Abs(filepath.Join("scripts", "node-wasm"))
		if err != nil {
			return err
		}
		command = append(command, "-exec", "'"+runner+"'")
	}
	lines, err := r.measure(slices.Concat(command, matrix))
	if err != nil {
		return err
	}
	return r.storeByBackend(header, lines)
}

var backendLabel = regexp.MustCompile(`/backend=(\w+)`)

func (r recorder) storeByBackend(header string, lines []string) (err error) {
	groups := map[string][]string{}
	for _, line := range lines {
		backend := backendLabel.FindStringSubmatch(line)[1]
		groups[backend] = append(groups[backend], line)
	}
	name := r.cpu
	if r.wasm {
		name += " wasm"
	}
	for backend, group := range groups {
		err = errors.Join(err, store(filepath.Join(r.folder, slug(name+" "+backend)+".txt"), header, backend, group))
	}
	return err
}

// slug makes a name fit for a file on any system.
func slug(name string) string {
	return strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(name), -1), "-")
}

func store(path, header, backend string, lines []string) error {
	log.Println("writing", path)
	return os.WriteFile(path, fmt.Appendf(nil, "%sbackend: %s\n\n%s", header, backend, strings.Join(lines, "")), 0o644)
}

// header returns what all files of a run say about it.
func (r recorder) header() (string, error) {
	settings, errGo := r.output("go", "env", "GOOS", "GOARCH", "GOVERSION")
	commit, errGit := r.output("git", "rev-parse", "--short", "HEAD")
	if err := cmp.Or(errGo, errGit); err != nil {
		return "", err
	}
	words := strings.Fields(string(settings))
	return fmt.Sprintf("goos: %s\ngoarch: %s\ncpu: %s\ngo: %s\ncommit: %s\n", words[0], words[1], r.cpu, words[2], bytes.TrimSpace(commit)), nil
}

// measure runs the go command with each list of arguments, and returns the lines that hold results.
func (r recorder) measure(commands ...[]string) (lines []string, err error) {
	data, err := filepath.Abs(os.Getenv(dataVariable)) // some commands run in another folder
	if err != nil {
		return nil, err
	}
	for _, command := range commands {
		var args []string
		for _, arg := range command {
			args = append(args, strings.ReplaceAll(arg, "$"+dataVariable, data))
		}
		log.Printf("go %q", args)
		out, err := r.output("go", args...)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(out)) {
			if strings.HasPrefix(line, "Benchmark") {
				lines = append(lines, line)
			}
		}
	}
	return lines, nil
}

// output runs a program, whose progress goes to standard error.
func (r recorder) output(program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	if r.wasm {
		cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, out)
	}
	return out, nil
}
