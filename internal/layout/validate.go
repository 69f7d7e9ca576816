package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Validate implements Layout.
func (b *buckets[T, V]) Validate() error {
	if err := b.f.Validate(); err != nil {
		return err
	}
	regions := 0
	if at, sound := b.checkTrunk(forest.Top, &regions); !sound {
		return forest.Corrupt("a canopy does not match its partition", at.Index())
	}
	for id := b.unused; id != 0 && regions < len(b.regions); id = b.regions[id].parent {
		regions++
	}
	if regions != max(len(b.regions)-1, 0) || len(b.strays) > 0 {
		return forest.Corrupt("a region or a stray is lost", 0)
	}
	return nil
}

// checkTrunk checks the buckets below a block, and counts their regions. It returns a faulty home.
func (b *buckets[T, V]) checkTrunk(r block.Ref, regions *int) (home block.Addr, sound bool) {
	for lane := range block.Lanes {
		s := r.Addr(lane)
		child := b.f.At(s)
		if top := b.regionBelow(s); top != 0 {
			*regions += 2*int(b.regions[top].chunks) - 1
			if b.regions[top].parent != 0 || !b.checkPartition(top) || !b.checkCanopy(s, top) {
				return s, false
			}
		} else if child != 0 && b.f.Role(child) >= forest.Trunk {
			if at, sound := b.checkTrunk(child, regions); !sound {
				return at, false
			}
		}
	}
	return 0, true
}

func (b *buckets[T, V]) checkPartition(id regionID) bool {
	r := &b.regions[id]
	if r.isChunk() {
		return r.chunks == 1 && r.root == 0
	}
	below, above := &b.regions[r.parts[0]], &b.regions[r.parts[1]]
	linked := below.parent == id && above.parent == id && r.chunks == below.chunks+above.chunks
	return linked && b.checkPartition(r.parts[0]) && b.checkPartition(r.parts[1])
}

func (b *buckets[T, V]) checkCanopy(s block.Addr, id regionID) bool {
	child := b.f.At(s)
	if b.regions[id].isChunk() {
		return child != 0 && b.f.Role(child) < forest.Trunk && b.regions[id].anchor == s
	}
	lanes, n := b.lanesOf(id)
	sound := b.regionBelow(s) == id && int(b.f.Live(child)) == 1<<n-1
	for lane := 0; sound && lane < n; lane++ {
		sound = b.checkCanopy(child.Addr(lane), lanes[lane])
	}
	return sound
}
