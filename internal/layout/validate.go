package layout

import (
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Validate checks the forest, and that every canopy matches its partition.
func (l *Layout[T, V]) Validate() error {
	if err := l.f.Validate(); err != nil {
		return err
	}
	regions := 0
	if at, sound := l.checkTrunk(forest.Top, &regions); !sound {
		return forest.Corrupt("a canopy does not match its partition", at.Index())
	}
	for id := l.kd.unused; id != 0 && regions < len(l.kd.regions); id = l.kd.regions[id].parent {
		regions++
	}
	if regions != max(len(l.kd.regions)-1, 0) || len(l.scratch.evicted) > 0 {
		return forest.Corrupt("a region or an evicted item is lost", 0)
	}
	return nil
}

// checkTrunk checks the buckets below a block, and counts their regions. It returns a faulty home.
func (l *Layout[T, V]) checkTrunk(r block.Ref, regions *int) (home block.Addr, sound bool) {
	for lane := range block.Lanes {
		s := r.Addr(lane)
		child := l.f.At(s)
		if top := l.regionBelow(s); top != 0 {
			*regions += 2*int(l.kd.regions[top].chunks) - 1
			if l.kd.regions[top].parent != 0 || !l.checkPartition(top) || !l.checkCanopy(s, top) {
				return s, false
			}
		} else if child != 0 && l.f.Role(child) >= forest.Trunk {
			if at, sound := l.checkTrunk(child, regions); !sound {
				return at, false
			}
		}
	}
	return 0, true
}

func (l *Layout[T, V]) checkPartition(id regionID) bool {
	r := &l.kd.regions[id]
	if r.isChunk() {
		return r.chunks == 1 && r.root == 0
	}
	below, above := &l.kd.regions[r.parts[0]], &l.kd.regions[r.parts[1]]
	linked := below.parent == id && above.parent == id && r.chunks == below.chunks+above.chunks
	return linked && l.checkPartition(r.parts[0]) && l.checkPartition(r.parts[1])
}

func (l *Layout[T, V]) checkCanopy(s block.Addr, id regionID) bool {
	child := l.f.At(s)
	if l.kd.regions[id].isChunk() {
		return child != 0 && l.f.Role(child) < forest.Trunk && l.kd.regions[id].anchor == s
	}
	lanes, n := l.kd.lanesOf(id)
	sound := l.regionBelow(s) == id && int(l.f.Live(child)) == 1<<n-1
	for lane := 0; sound && lane < n; lane++ {
		sound = l.checkCanopy(child.Addr(lane), lanes[lane])
	}
	return sound
}
