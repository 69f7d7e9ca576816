package engine

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/layout"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// ruleSize is the bytes of an id, an Ignore and a Group.
const ruleSize = 12

// MarshalBinary saves the bodies, the contacts with their slots, and the edits that wait for the next
// step, as [BVH.MarshalBinary] does.
func (p *Broadphase[T, V]) MarshalBinary() ([]byte, error) { return p.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary. It allocates if b lacks the room, or ids are sparse.
func (p *Broadphase[T, V]) AppendBinary(b []byte) ([]byte, error) {
	t := p.bodies
	w := t.beginSave(b, saved.Broadphase, ruleSize*p.filters.rules.Len()+p.contacts.SavedSize())
	t.saveContents(&w)
	w.Int64(p.limit)
	p.contacts.Save(&w)
	p.filters.save(&w)
	w.EndContents()
	t.saveArrangement(&w)
	p.sorting.save(&w)
	p.contacts.SaveHistory(&w)
	return w.Finish(t.forest.SlabLen()), nil
}

// UnmarshalBinary is as [BVH.UnmarshalBinary]. p then gives the same events and slots for the same calls
// as the saved one. Its first step also checks the contacts, by a search for all pairs.
func (p *Broadphase[T, V]) UnmarshalBinary(data []byte) error {
	p.bodies.edit()
	opened, err := readBroadphase[T, V](data, p.workers)
	if err != nil {
		return err
	}
	p.bodies.takeOver(opened.bodies)
	p.current.Store(p.bodies.read())
	p.filters.rules = opened.filters.rules
	p.filters.kinds = kinds{}
	p.contacts = opened.contacts
	p.limit = opened.limit
	p.sorting = opened.sorting
	p.tolerated = 0
	p.follower.stored = p.follower.stored[:0]
	return nil
}

func readBroadphase[T broadside.Float, V broadside.Vec[T]](data []byte, workers int) (*Broadphase[T, V], error) {
	file, err := saved.Open(data, saved.Broadphase, saved.SpaceOf[T, V]())
	if err != nil {
		return nil, err
	}
	in := &file.Contents
	t := readTreeOptions[T, V](in, workers)
	if t == nil {
		return nil, file.Err()
	}
	p := broadphaseOver(t)
	items := readItems[T, V](&file)
	var unarranged []broadside.Item[T, V]
	var ids []int32
	if !file.Arranged {
		unarranged = saved.Decode[T, V](items)
		_, err := t.checkItems(unarranged, 0)
		in.Accept(err)
		ids = sortedIDs(unarranged)
	} else if t.openForest(&file, items) {
		t.tree.Open(&file.Arrangement)
		p.sorting.open(&file.Arrangement)
		ids = t.forest.SortedIDs()
	}
	p.limit = in.Int64()
	in.Require(p.limit >= noLimitSet, "the limit on contacts is negative")
	if err := file.Err(); err != nil {
		return nil, err
	}
	p.contacts.Open(in, ids)
	p.filters.open(in)
	switch {
	case in.Failed():
	case file.Arranged:
		p.contacts.OpenHistory(&file.Arrangement)
	default:
		in.Accept(t.insertAll(unarranged, p.staticFirst(unarranged)))
	}
	return p, file.Close()
}

func sortedIDs[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) []int32 {
	ids := make([]int32, len(items))
	for i := range items {
		ids[i] = items[i].ID
	}
	slices.Sort(ids)
	return ids
}

// staticFirst moves the items of static bodies to the start, and counts them.
func (p *Broadphase[T, V]) staticFirst(items []broadside.Item[T, V]) (static int) {
	for i := range items {
		if p.contacts.State(items[i].ID).Static() {
			items[i], items[static] = items[static], items[i]
			static++
		}
	}
	return static
}

// save writes the rules. The kinds change only speed, and vary with the workers, so they are drawn again.
func (f *filters) save(w *saved.Writer) {
	w.Uint32(uint32(f.rules.Len()))
	for id, rule := range f.rules.Ascending {
		own := unpack(0, rule, false)
		w.Uint32(uint32(id))
		w.Uint32(own.ignore)
		w.Uint32(uint32(own.group))
	}
}

func (f *filters) open(in *saved.Reader) {
	for range in.Count(ruleSize) {
		id := int32(in.Uint32())
		rule := filter{ignore: in.Uint32(), group: int32(in.Uint32())}.rule()
		if !in.Require(f.roster.Has(id) && rule != 0 && f.rules.Set(id, rule), "a filter is empty, repeated, or of no body") {
			return
		}
	}
}

func (s *sorting) save(w *saved.Writer) {
	w.Bool(s.still == layout.Dynamic)
	w.Varint(s.votes)
	w.Varint(s.credit)
	w.Varint(s.cursor)
}

func (s *sorting) open(in *saved.Reader) {
	s.still = layout.Layer(query.Bit(in.Bool()))
	s.votes = in.Varint(0, swapSteps-1)
	s.credit = in.Varint(-maxItems, math.MaxInt32)
	s.cursor = in.Varint(0, maxItems)
}

// audit checks the contacts that came from a file, unless a limit cuts the search short.
func (p *Broadphase[T, V]) audit(limit int64) {
	p.contacts.Audit(p.bodies.forest.SortedIDs(), func() (all []broadside.Pair, whole bool) {
		all = p.find(limit)
		p.bodies.forest.Unmark(p.leaves)
		return all, int64(len(all)) <= limit
	})
}
