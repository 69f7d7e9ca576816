package forest

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Fatten is the rule for fat boxes.
type Fatten[T broadside.Float, V broadside.Vec[T]] struct{ Margin, Stretch T }

// Fresh sets fat to the fat box of a box that is moving by delta, if that is not nil.
func (r Fatten[T, V]) Fresh(fat, box *broadside.Box[T, V], delta *V) {
	for k := range len(box.Min) {
		fat.Min[k] = box.Min[k] - r.Margin
		fat.Max[k] = box.Max[k] + r.Margin
		if delta != nil {
			ahead := T(r.Stretch * (*delta)[k])
			fat.Min[k] += min(ahead, 0)
			fat.Max[k] += max(ahead, 0)
		}
	}
}

// Holds reports whether an old fat box still serves: it holds the box, and lies within four margins
// of a fresh one.
func (r Fatten[T, V]) Holds(old, fresh, box *broadside.Box[T, V]) bool {
	var most broadside.Box[T, V]
	for k := range len(box.Min) {
		most.Min[k] = fresh.Min[k] - T(4*r.Margin)
		most.Max[k] = fresh.Max[k] + T(4*r.Margin)
	}
	return Encloses(old, box) && Encloses(&most, old)
}

// Fatten returns the rule in force.
func (f *Forest[T, V]) Fatten() Fatten[T, V] { return f.fatten }

// SetFatten sets the rule for the fat boxes that are made from now on.
func (f *Forest[T, V]) SetFatten(rule Fatten[T, V]) {
	f.fatten = rule
	if rule.Margin > 0 {
		f.EnableFat()
	}
}

// HasFat reports whether fat boxes are stored.
func (f *Forest[T, V]) HasFat() bool { return f.fat != nil }

// EnableFat starts to store fat boxes. Until then each is its item's own box.
func (f *Forest[T, V]) EnableFat() {
	if f.fat == nil {
		f.fat = append(block.Grow(f.fat, cap(f.Blocks)), f.Blocks...)
	}
}

// Fat reads the fat box of the item at an address.
func (f *Forest[T, V]) Fat(s block.Addr, to *broadside.Box[T, V]) {
	f.enclosed(true)[s.Index()].Box(s.Lane(), to)
}

// enclosed returns the slab whose boxes the bounds of leaves, or of inner blocks, must enclose.
func (f *Forest[T, V]) enclosed(leaves bool) []block.Block[T, V] {
	if leaves && f.fat != nil {
		return f.fat
	}
	return f.Blocks
}

// renewFat gives a box a new fat box if it needs one, and reports whether it did.
func (f *Forest[T, V]) renewFat(s block.Addr, box *broadside.Box[T, V]) bool {
	var old, fresh broadside.Box[T, V]
	fat := &f.fat[s.Index()]
	fat.Box(s.Lane(), &old)
	f.fatten.Fresh(&fresh, box, nil)
	if f.fatten.Holds(&old, &fresh, box) {
		return false
	}
	fat.SetBox(s.Lane(), &fresh)
	return true
}
