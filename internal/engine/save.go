package engine

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/saved"
)

// Each type is read into a new index, which the receiver takes over only if all went well.

// stateSize is room for the options of any type, and the state that does not grow with its items.
const stateSize = 256

var errNoWorld = fmt.Errorf("%w: a zero Grid or Loose has no world to save; make one with NewGrid, NewQuadtree or NewOctree", broadside.ErrInvalid)

// beginSave starts a file that has some more bytes than its items and blocks.
func (x *index[T, V]) beginSave(b []byte, typ saved.Type, more int) saved.Writer {
	x.searcher.guard.read()
	return saved.Begin(b, typ, saved.SpaceOf[T, V](), x.forest.SavedSize()+stateSize+more)
}

// readItems reads the list of items that every type has.
func readItems[T broadside.Float, V broadside.Vec[T]](file *saved.File) saved.Items {
	items := file.Contents.Items(saved.SpaceOf[T, V]())
	file.Contents.Accept(checkRoom(0, items.Len()))
	return items
}

// openForest arranges the items as the file says, and reports whether the layout can be opened next.
func (x *index[T, V]) openForest(file *saved.File, items saved.Items) bool {
	if file.Err() == nil {
		x.forest.Open(&file.Arrangement, items, file.Room)
	}
	return file.Err() == nil
}

// requireStatic checks how many items an arrangement has made static.
func (x *index[T, V]) requireStatic(file *saved.File, n int) {
	file.Arrangement.Require(layout.Size(x.forest, layout.Static) == n, "an item is in the wrong layer")
}

// MarshalBinary returns the options, the items and their arrangement as bytes, which are the same on every
// CPU. Every later release can open them.
func (t *BVH[T, V]) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary. It allocates only if b lacks the room.
func (t *BVH[T, V]) AppendBinary(b []byte) ([]byte, error) { return t.save(b, saved.BVH), nil }

func (t *BVH[T, V]) save(b []byte, typ saved.Type) []byte {
	w := t.index.beginSave(b, typ, len(t.index.fat.entries)*t.index.fat.savedEntrySize())
	t.saveContents(&w)
	w.EndContents()
	t.saveArrangement(&w)
	t.index.fat.save(&w, t.index.forest)
	return w.Finish(t.index.forest.SlabLen())
}

func (t *BVH[T, V]) saveContents(w *saved.Writer) {
	rule := t.index.fat.rule
	w.Float64(float64(rule.Margin))
	w.Float64(float64(rule.Stretch))
	w.Items(t.index.forest.Len)
}

func (t *BVH[T, V]) saveArrangement(w *saved.Writer) {
	t.index.forest.Save(w)
	t.tree.Save(w)
}

// UnmarshalBinary replaces the contents and all options but Workers with those that MarshalBinary saved.
// t then behaves as a Clone of the saved tree would. It keeps no reference to data. An error wraps
// [broadside.ErrInvalid], says what is wrong with the bytes, and changes nothing.
func (t *BVH[T, V]) UnmarshalBinary(data []byte) error {
	t.index.edit()
	opened, err := readBVH[T, V](data, saved.BVH, t.index.searcher.workers)
	if err == nil {
		t.takeOver(opened)
	}
	return err
}

func (t *BVH[T, V]) takeOver(opened *BVH[T, V]) {
	t.index.use(&opened.index)
	t.tree = opened.tree
}

func readBVH[T broadside.Float, V broadside.Vec[T]](data []byte, typ saved.Type, workers int) (*BVH[T, V], error) {
	file, err := saved.Open(data, typ, saved.SpaceOf[T, V]())
	if err != nil {
		return nil, err
	}
	t := readTreeOptions[T, V](&file.Contents, workers)
	if t == nil {
		return nil, file.Err()
	}
	items := readItems[T, V](&file)
	if !file.Arranged {
		file.Contents.Accept(t.index.Load(saved.Decode[T, V](items)))
	} else if t.index.openForest(&file, items) {
		t.index.requireStatic(&file, 0)
		t.tree.Open(&file.Arrangement)
		t.index.fat.open(&file.Arrangement, t.index.forest)
	}
	return t, file.Close()
}

// readTreeOptions returns an empty BVH, or nil on a fault.
func readTreeOptions[T broadside.Float, V broadside.Vec[T]](in *saved.Reader, workers int) *BVH[T, V] {
	o := BVHOptions{Margin: in.Float64(), Stretch: in.Float64(), Workers: workers}
	t, err := NewBVH[T, V](o)
	if !in.Accept(err) {
		return nil
	}
	t.index.fat.rule.Stretch = T(o.Stretch) // here 0 is not the default
	return t
}

// MarshalBinary saves the current version, as [BVH.MarshalBinary] does. It waits for an edit in progress,
// and edits wait for it. Queries do not.
func (t *RTree[T, V]) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary.
func (t *RTree[T, V]) AppendBinary(b []byte) ([]byte, error) {
	t.takeTurn()
	defer t.turn.Unlock()
	return t.writer.save(b, saved.RTree), nil
}

// UnmarshalBinary is as [BVH.UnmarshalBinary], and publishes what it opens as one version.
func (t *RTree[T, V]) UnmarshalBinary(data []byte) error {
	opened, err := readBVH[T, V](data, saved.RTree, 1)
	if err != nil {
		return err
	}
	version := opened.index.forest.Publish()
	t.begin()
	defer t.publish()
	t.writer.takeOver(opened)
	t.searcher.current.Store(version)
	return nil
}

// MarshalBinary saves the grid with its world and cell size, as [BVH.MarshalBinary] does.
// It fails only on a zero Grid, which has neither.
func (g *Grid[T, V]) MarshalBinary() ([]byte, error) { return g.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary.
func (g *Grid[T, V]) AppendBinary(b []byte) ([]byte, error) {
	if g.cells == nil {
		return b, errNoWorld
	}
	w := g.index.beginSave(b, saved.Grid, 0)
	saved.WriteBox(&w, &g.world)
	w.Float64(g.cellSize)
	w.Items(g.index.forest.Len)
	w.Uint32(uint32(layout.Size(g.index.forest, layout.Static)))
	w.EndContents()
	g.index.forest.Save(&w)
	g.cells.Save(&w)
	return w.Finish(g.index.forest.SlabLen()), nil
}

// UnmarshalBinary is as [BVH.UnmarshalBinary], world and cell size included. It works on a zero Grid too.
func (g *Grid[T, V]) UnmarshalBinary(data []byte) error {
	g.index.searcher.guard.write()
	opened, err := readGrid[T, V](data)
	if err != nil {
		return err
	}
	g.index.use(&opened.index)
	g.index.sealed = ""
	g.cells = opened.cells
	g.world = opened.world
	g.cellSize = opened.cellSize
	return nil
}

func readGrid[T broadside.Float, V broadside.Vec[T]](data []byte) (*Grid[T, V], error) {
	file, err := saved.Open(data, saved.Grid, saved.SpaceOf[T, V]())
	if err != nil {
		return nil, err
	}
	in := &file.Contents
	var world broadside.Box[T, V]
	saved.ReadBox(in, &world)
	g, err := NewGrid(world, GridOptions{CellSize: in.Float64()})
	in.Accept(err)
	items := readItems[T, V](&file)
	static := in.Uint32()
	if !in.Require(static <= uint32(items.Len()), "there are more static items than items") {
		return nil, file.Err()
	}
	if !file.Arranged {
		in.Accept(g.index.insertAll(saved.Decode[T, V](items), int(static)))
	} else if g.index.openForest(&file, items) {
		g.index.requireStatic(&file, int(static))
		g.cells.Open(&file.Arrangement)
	}
	return g, file.Close()
}

// MarshalBinary saves the tree with its world and options, as [BVH.MarshalBinary] does.
// It fails only on a zero Loose, which has no world.
func (t *Loose[T, V]) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary.
func (t *Loose[T, V]) AppendBinary(b []byte) ([]byte, error) {
	if t.cells == nil {
		return b, errNoWorld
	}
	w := t.index.beginSave(b, saved.Loose, 0)
	world := t.cells.World()
	saved.WriteBox(&w, &world)
	w.Int64(t.options.MaxDepth)
	w.Int64(t.options.MaxItems)
	w.Float64(t.options.Looseness)
	w.Bool(t.options.Strict)
	w.Int64(t.options.Capacity)
	w.Items(t.index.forest.Len)
	w.EndContents()
	t.index.forest.Save(&w)
	t.cells.Save(&w)
	return w.Finish(t.index.forest.SlabLen()), nil
}

// UnmarshalBinary is as [BVH.UnmarshalBinary], world included. It works on a zero Loose too.
func (t *Loose[T, V]) UnmarshalBinary(data []byte) error {
	t.index.searcher.guard.write()
	opened, err := readLoose[T, V](data)
	if err != nil {
		return err
	}
	t.index.use(&opened.index)
	t.index.sealed = ""
	t.cells = opened.cells
	t.index.searcher.confine = t.checkInside
	t.index.safe = opened.index.safe
	t.options = opened.options
	return nil
}

func readLoose[T broadside.Float, V broadside.Vec[T]](data []byte) (*Loose[T, V], error) {
	file, err := saved.Open(data, saved.Loose, saved.SpaceOf[T, V]())
	if err != nil {
		return nil, err
	}
	in := &file.Contents
	var world broadside.Box[T, V]
	saved.ReadBox(in, &world)
	t, err := NewLoose(world, LooseOptions{MaxDepth: in.Int64(), MaxItems: in.Int64(), Looseness: in.Float64(), Strict: in.Bool()})
	in.Accept(err)
	capacity := in.Int64() // only for Options to report: the arrangement has the room
	in.Accept(checkCount("Capacity", capacity, maxItems))
	items := readItems[T, V](&file)
	if in.Failed() {
		return nil, file.Err()
	}
	t.options.Capacity = capacity
	if !file.Arranged {
		in.Accept(t.loadShallow(saved.Decode[T, V](items)))
	} else if t.index.openForest(&file, items) {
		t.cells.Open(&file.Arrangement)
		in.Accept(t.checkAllInside())
	}
	return t, file.Close()
}

func (t *Loose[T, V]) loadShallow(items []broadside.Item[T, V]) error {
	greatest, err := t.index.checkItems(items, 0)
	if err == nil {
		t.cells.LoadShallow(items, greatest)
	}
	return err
}

// checkAllInside returns the error of the first item that the tree would have refused.
func (t *Loose[T, V]) checkAllInside() error {
	if bounds, found := t.index.searcher.bounds(); !found || forest.Encloses(&t.index.safe, &bounds) {
		return nil
	}
	for item := range t.index.Items {
		if err := t.checkInside(item.Box); err != nil {
			return itemError(item.ID, err)
		}
	}
	return nil
}
