package trees

import (
	"cmp"
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
)

const (
	defaultStretch = 4
	// maxWorkers caps what is started. More could only get in each other's way.
	maxWorkers = 256
)

// BVHOptions configures a [BVH] or a [Broadphase]. None of them changes what a query finds.
type BVHOptions struct {
	// Margin fattens each box, so that small moves change nothing else. It is in world units, so
	// the default is none: 2 suits pixels, and 0.05 metres.
	Margin float64
	// Stretch is how many deltas Move extends a fat box by. The default is 4.
	Stretch float64
	// Capacity is the number of items to make room for.
	Capacity int
	// Workers is how many goroutines share large loads, updates, batches, pairs and steps.
	// The default is 1. Results and their order do not depend on it.
	Workers int
}

// BVH is a dynamic AABB tree, and the default choice of [Index]. Its zero value is ready to use.
//
// It stays balanced and fast under any edits. Now and then one of them pays for that with a rebuild.
type BVH[T broadside.Float, V broadside.Vec[T]] struct{ index[T, V] }

// NewBVH returns an empty BVH.
func NewBVH[T broadside.Float, V broadside.Vec[T]](o BVHOptions) (*BVH[T, V], error) {
	t := new(BVH[T, V])
	if err := t.configure(o); err != nil {
		return nil, err
	}
	return t, nil
}

// NewBVH2 is [NewBVH] in 2D.
func NewBVH2[T broadside.Float](o BVHOptions) (*BVH2[T], error) { return NewBVH[T, [2]T](o) }

// NewBVH3 is [NewBVH] in 3D.
func NewBVH3[T broadside.Float](o BVHOptions) (*BVH3[T], error) { return NewBVH[T, [3]T](o) }

func (t *BVH[T, V]) configure(o BVHOptions) error {
	err := cmp.Or(checkAmount[T]("Margin", o.Margin, 0), checkAmount[T]("Stretch", o.Stretch, 0),
		checkCount("Capacity", o.Capacity, maxItems), checkCount("Workers", o.Workers, math.MaxInt))
	if err == nil {
		fatten := forest.Fatten[T, V]{Margin: T(o.Margin), Stretch: T(cmp.Or(o.Stretch, defaultStretch))}
		t.layout = layout.NewTree(t.start(o.Capacity, min(max(o.Workers, 1), maxWorkers)), fatten)
	}
	return err
}

// tree returns the layout, which every edit has made sure of.
func (t *BVH[T, V]) tree() *layout.Tree[T, V] { return t.layout.(*layout.Tree[T, V]) }

// Move is Update for an item that is moving by delta a step. If it needs a new fat box, that is
// stretched forward by Stretch times delta.
//
// An item keeps its fat box, and Move and Update return false, while that holds the new box and
// lies within four margins of a fresh one.
func (t *BVH[T, V]) Move(id int32, b broadside.Box[T, V], delta V) (moved bool, err error) {
	return t.move(id, &b, &delta, true)
}

func (t *BVH[T, V]) move(id int32, b *broadside.Box[T, V], delta *V, evenWithoutMargin bool) (bool, error) {
	s, err := t.beginMove(id, b)
	if err != nil {
		return false, err
	}
	if !query.FiniteVec[T](delta) {
		return false, itemError(id, errBadDelta)
	}
	var still V
	if *delta == still || !evenWithoutMargin && t.forest.Fatten().Margin == 0 {
		delta = nil
	}
	return t.tree().Move(s, b, delta), nil
}

// FatBox returns an item's box with its margin and stretch. Queries answer from the exact box.
func (t *BVH[T, V]) FatBox(id int32) (fat broadside.Box[T, V], ok bool) {
	s := t.find(id)
	if s != 0 {
		t.forest.Fat(s, &fat)
	}
	return fat, s != 0
}

// Shift adds delta to every box, to move the origin of a large world. It is refused if that would
// take a box wholly to infinity.
func (t *BVH[T, V]) Shift(delta V) error {
	f := t.edit()
	if !query.FiniteVec[T](&delta) {
		return errBadDelta
	}
	for item := range t.Items() {
		for k := range len(delta) {
			item.Box.Min[k] += delta[k]
			item.Box.Max[k] += delta[k]
		}
		if !block.Storable(&item.Box) {
			return itemError(item.ID, fmt.Errorf("after the shift: %w", item.Box.Err()))
		}
	}
	f.Shift(delta)
	return nil
}

// Clone returns a copy that behaves as t would from here on, order included.
func (t *BVH[T, V]) Clone() *BVH[T, V] { return assign[T, V](nil, t) }

// CopyFrom makes t such a copy of src, options included, in the memory that it has.
func (t *BVH[T, V]) CopyFrom(src *BVH[T, V]) {
	if src.forest == nil {
		src = new(BVH[T, V])
		src.edit()
	}
	if t != src {
		t.copyForest(&src.index)
		t.tree().State = src.tree().State
	}
}

//nolint:unused // the linter misses calls through a generic interface
func (t *BVH[T, V]) assign(dst Index[T, V]) Index[T, V] { return assign(dst, t) }
