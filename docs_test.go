package broadside_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/broadside/broadside/trees" // so that it is in the build cache before the snippets need it
)

const module = "github.com/broadside/broadside"

// snippetImports are the packages that a snippet may use without saying so.
var snippetImports = []string{
	module, module + "/trees", module + "/mesh", module + "/kernels", module + "/soa", "errors", "fmt", "log", "math", "slices", "sync",
}

// asFile completes a snippet of top-level declarations.
func asFile(snippet string) string {
	code, head := regexp.MustCompile(`//.*`).ReplaceAllString(snippet, ""), "package snippets\n"
	for _, name := range snippetImports {
		if regexp.MustCompile(`[^.\w]` + path.Base(name) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("import %q\n", name)
		}
	}
	return head + snippet
}

// A snippet that starts with "package" stands alone. The others of a page form one package.
func TestSnippetsCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	root, err := filepath.Abs(".")
	require.NoError(t, err)
	temp, files, packages := t.TempDir(), map[string]string{}, []string{}
	for _, page := range append(pages, "README.md") {
		if filepath.Base(page) == "recipes.md" {
			continue // it quotes the examples of trees and mesh, which a test of trees checks
		}
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for i, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			source, folder := block[1], "snippets_"+strings.TrimSuffix(filepath.Base(page), ".md")
			if strings.HasPrefix(source, "package ") {
				folder += fmt.Sprint(i)
			} else {
				source = asFile(source)
			}
			stored := filepath.Join(temp, fmt.Sprint(len(files), ".go"))
			require.NoError(t, os.WriteFile(stored, []byte(source), 0o600))
			files[filepath.Join(root, folder, fmt.Sprint("block", i, ".go"))] = stored
			packages = append(packages, "./"+folder)
		}
	}
	require.NotEmpty(t, files)
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": files})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(temp, "overlay.json"), overlay, 0o600))
	out, err := exec.Command("go", append([]string{"build", "-o", os.DevNull, "-overlay", filepath.Join(temp, "overlay.json")}, packages...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// anchorsOf returns the names by which GitHub links to the headings of a page.
func anchorsOf(text []byte) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllSubmatch(text, -1) {
		words := regexp.MustCompile(`\]\(.*?\)|[^\w -]`).ReplaceAllString(string(heading[1]), "")
		anchors = append(anchors, strings.ToLower(strings.ReplaceAll(words, " ", "-")))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	localLink := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range localLink.FindAllStringSubmatch(code.ReplaceAllString(string(text), ""), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			if anchor == "" {
				_, err := os.Stat(target)
				require.NoError(t, err, "a link in %s", page)
				continue
			}
			linked, err := os.ReadFile(target)
			require.NoError(t, err, "a link in %s", page)
			assert.Contains(t, anchorsOf(linked), anchor, "%s links to %s", page, target)
		}
	}
}
