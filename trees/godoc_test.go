package trees_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/trees"
)

// readDocs returns a package as go doc and pkg.go.dev show it, and the names of its internal imports.
func readDocs(t *testing.T, folder string) (docs *doc.Package, internal []string) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	require.NoError(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range paths {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		require.NoError(t, err)
		files = append(files, file)
	}
	docs, err = doc.NewFromFiles(positions, files, folder)
	require.NoError(t, err)
	for _, imported := range docs.Imports {
		if strings.Contains(imported, "/internal/") {
			internal = append(internal, path.Base(imported))
		}
	}
	return docs, internal
}

func TestGoDocListsEveryMethod(t *testing.T) {
	types := map[string]reflect.Type{
		"BVH":        reflect.TypeFor[*trees.BVH2[float32]](),
		"Broadphase": reflect.TypeFor[*trees.Broadphase2[float32]](),
		"Grid":       reflect.TypeFor[*trees.Grid2[float32]](),
		"Locked":     reflect.TypeFor[*trees.Locked2[float32]](),
		"Loose":      reflect.TypeFor[*trees.Loose2[float32]](),
		"Map":        reflect.TypeFor[*trees.Map2[int, float32]](),
		"Neighbors":  reflect.TypeFor[*trees.Neighbors[float32]](),
		"Watch":      reflect.TypeFor[*trees.Watch2[float32]](),
		"RTree":      reflect.TypeFor[*trees.RTree2[float32]](),
		"Snapshot":   reflect.TypeFor[*trees.Snapshot2[float32]](),
	}
	want := map[string][]string{}
	for name, typ := range types {
		for i := range typ.NumMethod() {
			want[name] = append(want[name], typ.Method(i).Name)
		}
	}
	docs, _ := readDocs(t, ".")
	listed := map[string][]string{}
	for _, typ := range docs.Types {
		for _, method := range typ.Methods {
			listed[typ.Name] = append(listed[typ.Name], method.Name)
			assert.True(t, strings.HasPrefix(method.Doc, method.Name+" "), "%s.%s has the comment %q", typ.Name, method.Name, method.Doc)
		}
	}
	assert.Equal(t, want, listed)
}

func TestGoDocShowsNothingInternal(t *testing.T) {
	for _, folder := range []string{"..", "../soa", "../kernels", "."} {
		docs, internal := readDocs(t, folder)
		require.NotEmpty(t, docs.Types)
		for _, typ := range docs.Types {
			shown := []ast.Node{typ.Decl}
			for _, f := range slices.Concat(typ.Funcs, typ.Methods) {
				shown = append(shown, f.Decl.Type)
			}
			for _, declaration := range shown {
				for node := range ast.Preorder(declaration) {
					assert.Empty(t, hiddenName(node, internal), "in %s.%s", docs.Name, typ.Name)
				}
			}
		}
	}
}

// hiddenName returns the internal package or the unexported generic type that a node names, if any.
func hiddenName(node ast.Node, internal []string) string {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		if pkg, ok := node.X.(*ast.Ident); ok && slices.Contains(internal, pkg.Name) {
			return pkg.Name
		}
	case *ast.IndexListExpr:
		if typ, ok := node.X.(*ast.Ident); ok && !typ.IsExported() {
			return typ.Name
		}
	}
	return ""
}
