package engine

import (
	"cmp"
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
)

const (
	defaultStretch = 4
	// maxWorkers caps what is started. More could only get in each other's way.
	maxWorkers = 256
)

// BVH is the engine of trees.BVH.
type BVH[T broadside.Float, V broadside.Vec[T]] struct {
	index index[T, V]
	tree  *layout.Tree[T, V]
}

// NewBVH returns an empty BVH.
func NewBVH[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*BVH[T, V], error) {
	err := cmp.Or(
		checkAmount[T]("Margin", o.Margin, 0),
		checkAmount[T]("Stretch", o.Stretch, 0),
		checkCount("Capacity", o.Capacity, maxItems),
		checkCount("Workers", o.Workers, math.MaxInt),
	)
	if err != nil {
		return nil, err
	}
	t := new(BVH[T, V])
	t.tree = startTree(&t.index, o)
	return t, nil
}

func zeroBVH[T broadside.Float, V broadside.Vec[T]]() *BVH[T, V] {
	t := new(BVH[T, V])
	t.tree = startTree(&t.index, BVHOptions{})
	return t
}

// startTree starts an index with the layout of a BVH.
func startTree[T broadside.Float, V broadside.Vec[T]](x *index[T, V], o BVHOptions) *layout.Tree[T, V] {
	workers := min(max(o.Workers, 1), maxWorkers)
	tree := layout.NewTree(x.start(workers), o.Capacity)
	x.fat.rule = fatten[T, V]{Margin: T(o.Margin), Stretch: T(cmp.Or(o.Stretch, defaultStretch))}
	x.fat.tracked = x.fat.rule.Margin > 0
	x.fat.reserve(x.forest)
	return tree
}

// Move is Update for an item that is moving by delta a step. If it needs a new fat box, that is
// stretched forward by Stretch times delta.
//
// An item keeps its fat box, and Move and Update return false, while that holds the new box and
// lies within four margins of a fresh one.
//
// Without a Margin, the first Move with a delta other than zero makes room for a fat box for every
// item, which takes nearly half as much memory again. Update does not.
func (t *BVH[T, V]) Move(id int32, b *broadside.Box[T, V], delta *V) (moved bool, err error) {
	s, err := t.index.beginMove(id, b)
	if err != nil {
		return false, err
	}
	if !query.FiniteVec[T](delta) {
		return false, itemError(id, errBadDelta)
	}
	var still V
	if *delta == still {
		delta = nil
	} else if !t.index.fat.tracked {
		t.index.fat.tracked = true
		t.index.fat.reserve(t.index.forest)
	}
	return t.index.move(id, s, b, delta), nil
}

// FatBox returns an item's box with its margin and stretch. Queries answer from the exact box.
func (t *BVH[T, V]) FatBox(id int32) (fat broadside.Box[T, V], ok bool) {
	s := t.index.find(id)
	if s != 0 {
		t.index.fat.get(t.index.forest, id, s, &fat)
	}
	return fat, s != 0
}

// Shift adds delta to every box, to move the origin of a large world. It is refused if that would
// take a box wholly to infinity.
func (t *BVH[T, V]) Shift(delta V) error {
	t.index.edit()
	if !query.FiniteVec[T](&delta) {
		return errBadDelta
	}
	if err := t.checkShift(delta); err != nil {
		return err
	}
	t.index.layout.Shift(delta)
	t.index.fat.shift(delta)
	return nil
}

// checkShift returns the error of the first item that a shift would take wholly to infinity.
func (t *BVH[T, V]) checkShift(delta V) error {
	var reach V
	for k := range len(delta) {
		reach[k] = query.Largest[T]() + max(delta[k], -delta[k])
	}
	if query.FiniteVec[T](&reach) {
		return nil // no finite coordinate can overflow, which holds for any delta under 1e31
	}
	for item := range t.index.Items {
		for k := range len(delta) {
			item.Box.Min[k] += delta[k]
			item.Box.Max[k] += delta[k]
		}
		if !block.Storable(&item.Box) {
			return itemError(item.ID, fmt.Errorf("after the shift: %w", item.Box.Err()))
		}
	}
	return nil
}

// Clone returns a copy that behaves as t would from here on, order included.
func (t *BVH[T, V]) Clone() *BVH[T, V] {
	c := zeroBVH[T, V]()
	c.CopyFrom(t)
	return c
}

// CopyFrom makes t a copy of src as Clone does, options included, in the memory that it has.
func (t *BVH[T, V]) CopyFrom(src *BVH[T, V]) {
	if t != src {
		t.index.copyForest(&src.index)
		t.tree.CopyFrom(src.tree)
	}
}
