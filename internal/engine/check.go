package engine

import (
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/locks"
	"github.com/broadside/broadside/internal/query"
)

const maxItems = 1 << 27

// ErrNoCategory refuses the category 0.
var ErrNoCategory = fmt.Errorf("%w: category 0 matches no query", broadside.ErrInvalid)

var (
	errNegativeID = fmt.Errorf("%w: an id must not be negative", broadside.ErrInvalid)
	errBadDelta   = fmt.Errorf("%w: the delta is NaN or infinite", broadside.ErrInvalid)
	errRepeated   = fmt.Errorf("%w: it is given twice", broadside.ErrExists)
)

func itemError(id int32, cause error) error { return fmt.Errorf("item %d: %w", id, cause) }

// outside reports whether a storable box is refused all the same. It is short enough to inline.
func (x *index[T, V]) outside(b *broadside.Box[T, V]) bool {
	return x.searcher.confine != nil && x.searcher.confine(*b) != nil
}

func (x *index[T, V]) confinesAny(boxes []broadside.Box[T, V]) bool {
	safe := x.safe
	for ; len(boxes) > 0; boxes = boxes[1:] {
		if b := &boxes[0]; !forest.Encloses(&safe, b) && x.searcher.confine(*b) != nil {
			return true
		}
	}
	return false
}

// boxError says why a box is refused.
func (x *index[T, V]) boxError(id int32, b *broadside.Box[T, V]) error {
	if err := b.Err(); err != nil {
		return itemError(id, err)
	}
	return itemError(id, x.searcher.confine(*b))
}

// refusal says what is wrong with an item.
func (x *index[T, V]) refusal(id int32, b *broadside.Box[T, V], category uint32) error {
	switch {
	case id < 0:
		return itemError(id, errNegativeID)
	case category == 0:
		return itemError(id, ErrNoCategory)
	}
	return x.boxError(id, b)
}

// checkItems checks items that are to join those kept, which are all of the contents or none.
func (x *index[T, V]) checkItems(items []broadside.Item[T, V], kept int) (greatest forest.Greatest[T], err error) {
	if err := checkRoom(kept, len(items)); err != nil {
		return greatest, err
	}
	greatest, ascending, storable := survey(items)
	if !storable || x.searcher.confine != nil || kept > 0 {
		if err := x.checkEach(items, kept > 0); err != nil {
			return greatest, err
		}
	}
	if !ascending {
		if i := x.forest.Repeated(items, greatest.ID); i >= 0 {
			return greatest, itemError(items[i].ID, errRepeated)
		}
	}
	return greatest, nil
}

// survey learns what it can of items without saying which is at fault. Unless all are storable, it stops early.
func survey[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) (greatest forest.Greatest[T], ascending, storable bool) {
	const cached = 512 // items that the second loop still finds in the cache
	id := int32(-1)
	ascending = true
	for len(items) > 0 {
		run := items[:min(len(items), cached)]
		items = items[len(run):]
		longest, storable := forest.Gauge(run)
		if !storable {
			return greatest, false, false
		}
		greatest.Side = max(greatest.Side, longest)
		for ; ascending && len(run) > 0 && run[0].ID > id && run[0].Category != 0; run = run[1:] {
			id = run[0].ID
		}
		for ; len(run) > 0; run = run[1:] { // with an index, Go works out each field's address anew
			if run[0].ID < 0 || run[0].Category == 0 {
				return greatest, false, false
			}
			ascending = false
			id = max(id, run[0].ID)
		}
	}
	greatest.ID = max(id, 0)
	return greatest, ascending, true
}

// checkEach returns the error of the first item that the index cannot take.
func (x *index[T, V]) checkEach(items []broadside.Item[T, V], joining bool) error {
	for i := range items {
		item := &items[i]
		if item.ID < 0 || item.Category == 0 || !block.Storable(&item.Box) || x.outside(&item.Box) {
			return x.refusal(item.ID, &item.Box, item.Category)
		}
		if joining && x.find(item.ID) != 0 {
			return itemError(item.ID, broadside.ErrExists)
		}
	}
	return nil
}

// CheckBoxes returns the position of the first box that an index would refuse, and why.
func CheckBoxes[T broadside.Float, V broadside.Vec[T]](index Source, boxes []broadside.Box[T, V]) (position int, err error) {
	s := searcherOf[T, V](index, "index")
	locks.Each(index.Lock, nil, (*locks.Lock).RLock)
	defer locks.Each(index.Lock, nil, (*locks.Lock).RUnlock)
	for i := range boxes {
		if !block.Storable(&boxes[i]) {
			return i, boxes[i].Err()
		}
		if s != nil && s.confine != nil {
			if err := s.confine(boxes[i]); err != nil {
				return i, err
			}
		}
	}
	return 0, nil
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
