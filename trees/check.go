package trees

import (
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const maxItems = 1 << 27

var (
	errNoCategory = fmt.Errorf("%w: category 0 matches no query", broadside.ErrInvalid)
	errNegativeID = fmt.Errorf("%w: an id must not be negative", broadside.ErrInvalid)
	errBadDelta   = fmt.Errorf("%w: the delta is NaN or infinite", broadside.ErrInvalid)
)

func itemError(id int32, cause error) error { return fmt.Errorf("item %d: %w", id, cause) }

func (x *index[T, V]) admits(b *broadside.Box[T, V]) bool {
	return block.Storable(b) && (x.world == nil || x.world.accepts(b))
}

// boxError says why a box is not admitted.
func (x *index[T, V]) boxError(id int32, b broadside.Box[T, V]) error {
	if err := b.Err(); err != nil {
		return itemError(id, err)
	}
	world := x.world.World()
	return itemError(id, fmt.Errorf("%w: box %v to %v, world %v to %v", broadside.ErrOutside, b.Min, b.Max, world.Min, world.Max))
}

func (x *index[T, V]) moveError(id int32, b *broadside.Box[T, V]) error {
	if x.find(id) == 0 {
		return itemError(id, broadside.ErrNotFound)
	}
	return x.boxError(id, *b)
}

func (x *index[T, V]) checkItem(item *broadside.Item[T, V]) error {
	switch {
	case item.ID < 0:
		return itemError(item.ID, errNegativeID)
	case item.Category == 0:
		return itemError(item.ID, errNoCategory)
	case !x.admits(&item.Box):
		return x.boxError(item.ID, item.Box)
	}
	return nil
}

// checkAll checks items that are to join the contents, or to replace them.
func (x *index[T, V]) checkAll(items []broadside.Item[T, V], replace bool) error {
	kept := x.forest.Len
	if replace {
		kept = 0
	}
	if err := checkRoom(kept, len(items)); err != nil {
		return err
	}
	var greatest int32
	for i := range items {
		item := &items[i]
		greatest = max(greatest, item.ID)
		if item.ID < 0 || item.Category == 0 || !block.Storable(&item.Box) || x.world != nil && !x.world.accepts(&item.Box) {
			return x.checkItem(item)
		}
		if kept > 0 && x.forest.Find(item.ID) != 0 {
			return itemError(item.ID, broadside.ErrExists)
		}
	}
	if i := x.forest.Repeated(items, greatest); i >= 0 {
		return itemError(items[i].ID, fmt.Errorf("%w: it is given twice", broadside.ErrExists))
	}
	return nil
}

func checkRoom(kept, added int) error {
	if added > maxItems-kept {
		return fmt.Errorf("%w: an index holds at most %d items", broadside.ErrLimit, maxItems)
	}
	return nil
}

// checkCount checks an option that counts something.
func checkCount(name string, n, limit int) error {
	switch {
	case n < 0:
		return fmt.Errorf("%w: %s is %d, and must not be negative", broadside.ErrInvalid, name, n)
	case n > limit:
		return fmt.Errorf("%w: %s is %d, and may be at most %d", broadside.ErrLimit, name, n, limit)
	}
	return nil
}

// checkAmount checks an option that must be finite as a T, and no less than least unless it is 0.
func checkAmount[T broadside.Float](name string, x, least float64) error {
	most := math.MaxFloat64
	if !query.Wide[T]() {
		most = math.MaxFloat32
	}
	if x == 0 || x >= least && x <= most {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, and must be finite and at least %v", broadside.ErrInvalid, name, x, least)
}

func checkWorld[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V]) error {
	for k := range len(world.Min) {
		if lo, hi := world.Min[k], world.Max[k]; !query.Finite(lo) || !query.Finite(hi) || lo >= hi {
			return fmt.Errorf("%w: the world must be finite and have a size, but on axis %d runs from %v to %v",
				broadside.ErrInvalid, k, lo, hi)
		}
	}
	return nil
}
