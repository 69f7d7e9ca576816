package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/saved"
	"github.com/broadside/broadside/trees"
)

// files stands for what users have stored. Once a release has written a format, its files must never
// change, and nor may the specimens that they are compared with.
//
//go:embed testdata
var files embed.FS

type savable interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// save hashes the bytes of an index, and has it go on from those if reload is set.
func save(d *digest, s savable, reload bool) {
	data := must(s.MarshalBinary())
	d.add(uint64(crc32.ChecksumIEEE(data)))
	if reload {
		check(s.UnmarshalBinary(data))
	}
}

func saveIndex[T broadside.Float, V broadside.Vec[T]](d *digest, index trees.Index[T, V], reload bool) {
	if locked, ok := index.(*trees.Locked[T, V]); ok {
		locked.Write(func(inner trees.Index[T, V]) { saveIndex(d, inner, reload) })
		return
	}
	save(d, index.(savable), reload)
}

// specimen is an index that has a file.
type specimen struct {
	path     string
	original savable
	zero     func() savable
	// describe hashes all that the contents decide, and nothing that the arrangement does. It may edit.
	describe func(savable) digest
}

func allSpecimens() []specimen {
	return slices.Concat(
		specimens[float32, [2]float32](), specimens[float32, [3]float32](),
		specimens[float64, [2]float64](), specimens[float64, [3]float64](),
	)
}

func specimens[T broadside.Float, V broadside.Vec[T]]() []specimen {
	w := world[T, V]{random: rand.NewPCG(1, 1), wall: 6}
	space := broadside.Box[T, V]{}.Expand(8)
	bvh := must(trees.NewBVH[T, V](trees.BVHOptions{Margin: 0.25, Stretch: 2}))
	loose := newLoose(space, trees.LooseOptions{MaxDepth: 4, MaxItems: 5, Looseness: 1.75, Strict: true, Capacity: 50})
	grid := must(trees.NewGrid(space, trees.GridOptions{CellSize: 1.5}))
	rtree := must(trees.NewRTree[T, V](trees.RTreeOptions{}))
	for _, index := range []trees.Index[T, V]{bvh, loose, grid, rtree} {
		w.populate(index)
	}
	must(bvh.Move(3, w.box(1), w.vec(1)))
	check(loose.Expand(w.vec(1)))
	check(grid.InsertStatic(broadside.Item[T, V]{ID: 50, Box: w.box(9), Category: 1}))
	rtree.Optimize()

	path := func(typ string) string {
		s := saved.SpaceOf[T, V]()
		return fmt.Sprintf("testdata/format1/%s-%dd-float%d.bin", typ, s.Dims, 8*s.Width)
	}
	return []specimen{
		{path("bvh"), bvh, func() savable { return new(trees.BVH[T, V]) }, describeIndex[T, V]},
		{path("loose"), loose, func() savable { return new(trees.Loose[T, V]) }, describeIndex[T, V]},
		{path("grid"), grid, func() savable { return new(trees.Grid[T, V]) }, describeIndex[T, V]},
		{path("rtree"), rtree, func() savable { return new(trees.RTree[T, V]) }, describeIndex[T, V]},
		{path("broadphase"), w.midStep(), func() savable { return new(trees.Broadphase[T, V]) }, describePhase[T, V]},
	}
}

const specimenItems = 40

func (w *world[T, V]) populate(index trees.Index[T, V]) {
	for id := range int32(specimenItems) {
		check(index.Insert(id, w.box(0.8), 1<<w.intn(32)))
	}
	check(index.Insert(ground, w.box(2), 3))
	for id := range int32(5) {
		must(index.Update(id, w.box(0.8)))
		index.Remove(10 + id)
	}
}

// midStep returns a broad phase with gaps between its slots, and every kind of edit waiting for a step.
func (w *world[T, V]) midStep() *trees.Broadphase[T, V] {
	p := must(trees.NewBroadphase[T, V](trees.BVHOptions{}))
	check(p.LimitContacts(500))
	body := func() trees.Body[T, V] {
		return trees.Body[T, V]{Box: w.box(1.6), Category: 1 << w.intn(3), Ignore: uint32(w.intn(2)), Group: int32(w.intn(4) - 1), Static: w.intn(4) == 0}
	}
	for id := range int32(specimenItems) {
		check(p.Add(id, body()))
	}
	for round := range int32(2) {
		_, _, err := p.StepContacts()
		check(err)
		for id := 20 * round; id < 20*round+9; id += 3 {
			check(p.Set(id, body()))
			p.Remove(id + 1)
			p.Remove(id + 2)
			check(p.Add(id+2, body()))
		}
		check(p.Add(ground+round, body()))
	}
	return p
}

func describeIndex[T broadside.Float, V broadside.Vec[T]](s savable) (d digest) {
	index := s.(trees.Index[T, V])
	check(index.Validate())
	byID := func(a, b broadside.Item[T, V]) int { return cmp.Compare(a.ID, b.ID) }
	for _, item := range slices.SortedFunc(index.Items(), byID) {
		d.addText(item, slices.Sorted(slices.Values(index.AppendIDs(nil, broadside.InBox(item.Box)))))
	}
	switch index := s.(type) {
	case *trees.BVH[T, V]:
		var far V
		far[0] = 100
		must(index.Move(0, broadside.Box[T, V]{Min: far, Max: far}, far))
		d.addText(index.FatBox(0))
	case *trees.Loose[T, V]:
		d.addText(index.World(), index.Options())
	case *trees.Grid[T, V]:
		d.addText(index.IsStatic(0), index.IsStatic(50))
	}
	return d
}

func describePhase[T broadside.Float, V broadside.Vec[T]](s savable) (d digest) {
	p := s.(*trees.Broadphase[T, V])
	check(p.Validate())
	for id := range int32(specimenItems) {
		d.addText(p.Get(id))
	}
	d.addText(p.Len(), slices.Collect(p.Contacts()))
	d.addText(p.StepContacts())
	for id := range int32(specimenItems) {
		check(p.Add(100+id, trees.Body[T, V]{Box: broadside.Box[T, V]{}.Expand(9), Category: 2}))
	}
	_, _, err := p.StepContacts()
	d.addBool(err != nil) // the limit
	return d
}

func (d *digest) addText(values ...any) {
	d.add(uint64(crc32.ChecksumIEEE(fmt.Appendln(nil, values...))))
}

// The offsets that docs/saving.md gives.
const atArrangement, atContents, headerSize = 22, 24, 35

// checkFiles opens each file with its arrangement, and without.
func checkFiles() error {
	for _, s := range allSpecimens() {
		data := must(files.ReadFile(s.path))
		bare := bytes.Clone(data[:headerSize+binary.LittleEndian.Uint64(data[atContents:])])
		binary.LittleEndian.PutUint16(bare[atArrangement:], 0)
		saved.Seal(bare)
		want := s.describe(s.original)
		for _, data := range [][]byte{data, bare} {
			if err := s.open(data, want); err != nil {
				return fmt.Errorf("%s, %d bytes: %w", s.path, len(data), err)
			}
		}
	}
	return nil
}

func (s specimen) open(data []byte, want digest) error {
	opened := s.zero()
	if err := opened.UnmarshalBinary(data); err != nil {
		return err
	}
	current := binary.LittleEndian.Uint16(data[atArrangement:]) == saved.Arrangement
	if current && !bytes.Equal(data, must(opened.MarshalBinary())) {
		return fmt.Errorf("it saves other bytes, though the arrangement is still version %d", saved.Arrangement)
	}
	if got := s.describe(opened); got != want {
		return fmt.Errorf("its contents have the hash %#x, and not %#x", got, want)
	}
	return nil
}

// writeFiles must run in this package's folder.
func writeFiles() {
	for _, s := range allSpecimens() {
		check(os.WriteFile(s.path, must(s.original.MarshalBinary()), 0o644))
	}
}
