package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Edits keep a bucket balanced, but leave its blocks emptier and looser than a build does. So they
// add wear, and a bucket is worn at wearPerItem: once it has grown sixteenfold, shrunk to two fifths,
// or had about half of its items replaced. The rebuild then costs each edit a constant.
const (
	insertWear  = 16
	removeWear  = 10
	stretchWear = 5
	wearPerItem = 15
	wearFloor   = 64

	// An item that swells its leaf this much in one move has jumped, and is placed anew.
	maxJump = 1.35
	// A leaf that has swollen this much has burst: an item has left the others.
	burstAt = 3

	// A zone is slack once the volume of the blocks at some depth has grown by this share per axis,
	// beyond a few that do no harm.
	maxSlack     = 0.3
	slackFloor   = 10
	surveyDepths = 16
	surveyUnit   = 256
)

// buckets edits the buckets of a forest, and keeps their wear in their notes.
type buckets[T broadside.Float, V broadside.Vec[T]] struct{ f *forest.Forest[T, V] }

// wear adds wear to the bucket at an anchor, and reports whether it is due for a rebuild.
func (b buckets[T, V]) wear(anchor block.Slot, amount uint32) (worn bool) {
	root := b.f.At(anchor)
	if root == 0 {
		return false
	}
	wear := b.f.Note(root) + amount
	b.f.SetNote(root, wear)
	return !root.IsLeaf() && wear > wearPerItem*uint32(b.f.Sizes[root.Index()])+wearFloor
}

func (b buckets[T, V]) insert(anchor block.Slot, item forest.Entry[T, V]) (worn bool) {
	tall := !b.f.At(anchor).IsLeaf()
	b.f.Insert(anchor, item)
	return b.wear(anchor, insertWear) && tall
}

func (b buckets[T, V]) remove(s block.Slot) (anchor block.Slot, worn bool) {
	anchor = b.f.Remove(s)
	return anchor, b.wear(anchor, removeWear)
}

// outcome is how a move went.
type outcome uint8

const (
	stayed    outcome = iota // no other lane had to change
	stretched                // its leaf has new bounds
	tooFar                   // nothing changed: remove the item and insert it again
)

// move keeps an item in its leaf if that is reasonable, or if it must.
func (b buckets[T, V]) move(s block.Slot, box, fat *broadside.Box[T, V], must bool) outcome {
	var bounds broadside.Box[T, V]
	b.f.BoxAt(b.f.Parent(s.Leaf()), &bounds)
	if forest.Encloses(&bounds, fat) {
		b.f.Write(s, box, fat)
		return stayed
	}
	before := forest.Span(&bounds)
	forest.Extend(&bounds, fat)
	after := forest.Span(&bounds)
	if !must && (forest.Swelling(after, before) > maxJump || forest.Swelling(after, b.f.Baseline(s.Leaf())) > burstAt) {
		return tooFar
	}
	b.f.Move(s, box, fat)
	return stretched
}

// survey is how far a zone's blocks have swollen since they were well placed.
type survey struct {
	excess [surveyDepths]int64 // of volume per axis, in units of 1/surveyUnit
	blocks [surveyDepths]int64
	burst  []block.Ref
}

// slack reports whether the zone is worth rebuilding.
func (s *survey) slack() bool {
	for depth, n := range s.blocks {
		if 100*s.excess[depth] > surveyUnit*100*maxSlack*(n+slackFloor) {
			return true
		}
	}
	return false
}

func (b buckets[T, V]) survey(s *survey, lane block.Slot, depth int) {
	if depth == 0 {
		*s = survey{burst: s.burst[:0]}
	}
	var v V
	r := b.f.At(lane)
	if r == 0 {
		return
	}
	ratio := forest.Swelling(b.f.SpanAt(lane), b.f.Baseline(r))
	volume := ratio * ratio
	if len(v) == 3 {
		volume *= ratio
	}
	s.excess[depth] += (int64(int32(volume*surveyUnit)) - surveyUnit) / int64(len(v))
	s.blocks[depth]++
	if r.IsLeaf() {
		if ratio > burstAt {
			s.burst = append(s.burst, r)
		}
		return
	}
	for live := b.f.Live(r); live != 0; live &= live - 1 {
		b.survey(s, r.Slot(bits.TrailingZeros8(live)), min(depth+1, surveyDepths-1))
	}
}
