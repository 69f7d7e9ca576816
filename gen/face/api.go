package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// declarations is what a package declares. It is not type-checked, so the generator runs while the
// generated files are stale.
type declarations struct {
	structs map[string]*ast.TypeSpec
	funcs   map[string][]*ast.FuncDecl // by the receiver's type, or under "" if there is none
}

func readPackage(folder, generated string) (declarations, error) {
	d := declarations{structs: map[string]*ast.TypeSpec{}, funcs: map[string][]*ast.FuncDecl{}}
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return d, err
	}
	for _, path := range paths {
		if filepath.Base(path) == generated || strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return d, err
		}
		ast.Inspect(source, d.add)
	}
	return d, nil
}

func (d declarations) add(node ast.Node) (descend bool) {
	switch node := node.(type) {
	case *ast.TypeSpec:
		if _, ok := node.Type.(*ast.StructType); ok {
			d.structs[node.Name.Name] = node
		}
		return false
	case *ast.FuncDecl:
		receiver := ""
		if node.Recv != nil {
			receiver = baseName(node.Recv.List[0].Type)
		}
		d.funcs[receiver] = append(d.funcs[receiver], node)
		return false
	}
	return true
}

func (d declarations) fields(name string) []*ast.Field {
	return d.structs[name].Type.(*ast.StructType).Fields.List
}

// base returns the type of a struct's first field, if that is a generic struct of the package. The struct
// offers users the methods of its base too. A field stands in for embedding, since Go would compile
// a wrapper for each promoted method, in each space.
func (d declarations) base(name string) (base string, ok bool) {
	first, ok := d.fields(name)[0].Type.(*ast.IndexListExpr)
	if !ok {
		return "", false
	}
	return baseName(first), d.structs[baseName(first)] != nil
}

// methods returns the exported methods of a struct and of its bases, by name.
func (d declarations) methods(name string) map[string]*ast.FuncDecl {
	all := map[string]*ast.FuncDecl{}
	if base, ok := d.base(name); ok {
		all = d.methods(base)
	}
	for _, method := range d.funcs[name] {
		if method.Name.IsExported() {
			all[method.Name.Name] = method
		}
	}
	return all
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// baseName returns X for X, *X and *X[T, V].
func baseName(typ ast.Expr) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(typ), "*"), "[")
	return name
}

// face is a type of trees that holds a handle, by its name in each package.
type face struct{ public, engine string }

// api is what the two packages have in common.
type api struct {
	engine declarations
	faces  []face
	twins  []*ast.TypeSpec // plain structs that both declare
}

func newAPI(engine, trees declarations) *api {
	a := &api{engine: engine}
	isHandle := func(field *ast.Field) bool {
		name := baseName(field.Type)
		return name == "engine.Handle" || name == "handle"
	}
	for _, name := range slices.Sorted(maps.Keys(trees.structs)) {
		switch {
		case slices.ContainsFunc(trees.fields(name), isHandle):
			a.faces = append(a.faces, face{public: name, engine: exported(name)})
		case engine.structs[name] != nil && ast.IsExported(name):
			a.twins = append(a.twins, engine.structs[name])
		}
	}
	return a
}

// call is a method or function of the engine that trees can call.
type call struct {
	name     string
	doc      string
	receiver *value // nil for a function
	owner    string // the type that declares the method: the receiver's, or a base of that
	params   []value
	results  []value
	yields   []string // if it is an iterator, the types that it yields
}

func (a *api) calls() (calls []call) {
	for _, f := range a.faces {
		methods := a.engine.methods(f.engine)
		for _, name := range slices.Sorted(maps.Keys(methods)) {
			c := a.newCall(methods[name])
			c.receiver = &value{name: methods[name].Recv.List[0].Names[0].Name, way: byHandle, face: f}
			c.owner = baseName(methods[name].Recv.List[0].Type)
			calls = append(calls, c)
		}
	}
	for _, function := range a.engine.funcs[""] {
		if function.Name.IsExported() && function.Type.TypeParams != nil {
			calls = append(calls, a.newCall(function))
		}
	}
	return calls
}

func (a *api) newCall(decl *ast.FuncDecl) call {
	c := call{name: decl.Name.Name, doc: decl.Doc.Text()}
	for _, field := range decl.Type.Params.List {
		for _, name := range field.Names {
			v := a.newValue(name.Name, field.Type)
			if result, found := strings.CutSuffix(v.name, "Out"); found {
				c.results = append(c.results, value{name: result, typ: strings.TrimPrefix(v.typ, "*"), way: inPlace})
				continue
			}
			c.params = append(c.params, v)
			if name.Name == "yield" {
				for _, yielded := range field.Type.(*ast.FuncType).Params.List {
					c.yields = append(c.yields, types.ExprString(yielded.Type))
				}
			}
		}
	}
	if decl.Type.Results == nil {
		return c
	}
	for _, field := range decl.Type.Results.List {
		if len(field.Names) == 0 {
			c.results = append(c.results, a.newValue("", field.Type))
		}
		for _, name := range field.Names {
			c.results = append(c.results, a.newValue(name.Name, field.Type))
		}
	}
	return c
}

// inputs returns the receiver, if any, and the parameters.
func (c call) inputs() []value {
	if c.receiver == nil {
		return c.params
	}
	return append([]value{*c.receiver}, c.params...)
}

// shared reports whether the call is a method of a base, whose entry points serve several faces.
func (c call) shared() bool { return c.receiver != nil && c.owner != c.receiver.face.engine }

// entry returns the name of the entry point for a space.
func (c call) entry(s space) string {
	if c.receiver == nil {
		return c.name + s.suffix
	}
	return exported(c.owner) + c.name + s.suffix
}

// zero returns the name of the function that makes the engine of a zero value.
func (f face) zero(s space) string { return "Zero" + f.engine + s.suffix }
