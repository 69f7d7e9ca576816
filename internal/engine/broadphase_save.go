package engine

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/saved"
)

// MarshalBinary saves the bodies, the contacts with their slots, and the edits that wait for the next
// step, as [BVH.MarshalBinary] does.
func (p *Broadphase[T, V]) MarshalBinary() ([]byte, error) { return p.AppendBinary(nil) }

// AppendBinary appends the bytes of MarshalBinary. It allocates if b lacks the room, or ids are sparse.
func (p *Broadphase[T, V]) AppendBinary(b []byte) ([]byte, error) {
	t := p.bvh
	w := t.index.beginSave(b, saved.Broadphase, p.bodies.SavedSize()+p.contacts.SavedSize())
	t.saveContents(&w)
	w.Int64(p.limit)
	p.bodies.Save(&w)
	p.contacts.Save(&w)
	p.bodies.SaveRules(&w)
	w.EndContents()
	t.saveArrangement(&w)
	p.layers.save(&w)
	p.bodies.SaveHistory(&w)
	return w.Finish(t.index.forest.SlabLen()), nil
}

// UnmarshalBinary is as [BVH.UnmarshalBinary]. p then gives the same events and slots for the same calls
// as the saved one. Its first step also checks the contacts, by a search for all pairs.
func (p *Broadphase[T, V]) UnmarshalBinary(data []byte) error {
	p.index.edit()
	opened, err := readBroadphase[T, V](data, p.searcher.workers)
	if err != nil {
		return err
	}
	p.bvh.takeOver(opened.bvh)
	p.searcher.current.Store(p.index.searcher.read())
	p.contacts = opened.contacts
	p.limit = opened.limit
	p.layers = opened.layers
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
		_, err := t.index.checkItems(unarranged, 0)
		in.Accept(err)
		ids = sortedIDs(unarranged)
	} else if t.index.openForest(&file, items) {
		t.tree.Open(&file.Arrangement)
		p.layers.open(&file.Arrangement)
		ids = t.index.forest.SortedIDs()
	}
	p.limit = in.Int64()
	in.Require(p.limit >= noLimitSet, "the limit on contacts is negative")
	if err := file.Err(); err != nil {
		return nil, err
	}
	p.bodies.Open(in, ids)
	p.contacts.Open(in)
	p.bodies.OpenRules(in)
	switch {
	case in.Failed():
	case file.Arranged:
		p.bodies.OpenHistory(&file.Arrangement)
	default:
		in.Accept(t.index.insertAll(unarranged, p.staticFirst(unarranged)))
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	for item := range p.searcher.eachItem {
		p.bodies.OpenCategory(item.ID, item.Category)
	}
	return p, nil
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
		if p.bodies.Filter(items[i].ID).Static {
			items[i], items[static] = items[static], items[i]
			static++
		}
	}
	return static
}
