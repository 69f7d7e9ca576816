// Command render makes the manual's tables and charts from the files that bench/record stored. Run it from the repository's root:
//
//	go run ./bench/render
//
// A page holds a table between the lines <!-- table NAME --> and <!-- end -->. A test fails if any is stale.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"regexp"
	"strings"
)

var pages = []string{"README.md", "docs/performance.md", "docs/choosing.md", "docs/upkeep.md"}

// tables has the maker of each table, by its name in the pages.
var tables = map[string]func(*results) string{
	"machines": machinesTable, "hardware": hardwareLine, "matrix": matrixTable,
	"peers": peersTable, "losses": lossesTable, "meshes": meshesTable, "engine": engineTable, "games": gamesTable,
	"frames": framesTable, "edits": editsTable, "step": stepTable, "traces": tracesTable, "neighbors": neighborsTable,
	"indexes": indexesTable, "index-frames": indexFramesTable,
	"headlines": headlinesTable, "work": workTable,
}

func main() {
	log.SetFlags(0)
	files, err := render(os.DirFS("."))
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
	}
	if err != nil {
		log.Fatal("render: ", err)
	}
}

// render returns what each page and chart of a repository should hold, by its path.
func render(root fs.FS) (map[string]string, error) {
	r, err := readResults(root)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"docs/img/matrix.svg": matrixChart(r), "docs/img/peers.svg": peersChart(r)}
	for _, page := range pages {
		text, err := fs.ReadFile(root, page)
		if err != nil {
			return nil, err
		}
		files[page] = r.fill(string(text))
	}
	if r.err != nil {
		return nil, r.err
	}
	return files, nil
}

var marked = regexp.MustCompile(`(?s)<!-- table (\S+) -->.*?<!-- end -->`)

// fill makes the tables of a page anew.
func (r *results) fill(page string) string {
	return marked.ReplaceAllStringFunc(page, func(old string) string {
		name := marked.FindStringSubmatch(old)[1]
		if tables[name] == nil || strings.Count(old, "<!-- table ") > 1 {
			r.err = errors.Join(r.err, fmt.Errorf("the table %s is unknown, or has no end", name))
			return old
		}
		return fmt.Sprintf("<!-- table %s -->\n%s<!-- end -->", name, tables[name](r))
	})
}
