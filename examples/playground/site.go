package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const pagePackage = "github.com/broadside/broadside/examples/playground/page"

// The files of the site.
const (
	pageFile   = "index.html"
	scriptFile = "playground.js"
	loaderFile = "wasm_exec.js"
	moduleFile = "playground.wasm"
)

var (
	//go:embed static/index.html
	html []byte
	//go:embed static/playground.js
	script []byte
)

// site holds files by name.
type site map[string][]byte

// build compiles the page with the go command, whose loader script must go with it.
func build(out io.Writer) (site, error) {
	toolchain, errVersion := goCommand("env", "GOVERSION")
	root, errRoot := goCommand("env", "GOROOT")
	if err := cmp.Or(errVersion, errRoot); err != nil {
		return nil, err
	}
	fmt.Fprintln(out, announcement(toolchain))
	temp, err := os.MkdirTemp("", "playground")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	compiled := filepath.Join(temp, moduleFile)
	if _, err := goCommand("build", "-ldflags=-s", "-o", compiled, pagePackage); err != nil {
		return nil, err
	}
	module, errModule := os.ReadFile(compiled)
	loader, errLoader := os.ReadFile(filepath.Join(root, "lib", "wasm", loaderFile))
	files := site{pageFile: html, scriptFile: script, loaderFile: loader, moduleFile: module}
	return files, errors.Join(errModule, errLoader)
}

// goCommand runs go for js/wasm, and returns what it prints.
func goCommand(args ...string) (string, error) {
	var complaint strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, complaint.String())
	}
	return strings.TrimSpace(string(output)), nil
}

// hasSIMD reports whether a GOVERSION, which may go on after a space, can assemble SIMD128.
func hasSIMD(toolchain string) bool {
	release, _, _ := strings.Cut(toolchain, " ")
	return version.Compare(release, "go1.27") >= 0
}

func announcement(toolchain string) string {
	text := "building with " + toolchain
	if !hasSIMD(toolchain) {
		text += ", which is too old for SIMD: the page will have only the scalar back end.\n" +
			"For simd128, run this with Go 1.27 or later, or with GOTOOLCHAIN=go1.27.3."
	}
	return text
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), pageFile)
	data, ok := s[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	// Browsers give a page a fine clock only if it is isolated from other origins.
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
