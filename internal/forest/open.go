package forest

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// maxSlab is the most blocks that refs can name.
const maxSlab = 1 << 29

// opener is an Open under way.
type opener[T broadside.Float, V broadside.Vec[T]] struct {
	f     *Forest[T, V]
	in    *saved.Reader
	items saved.Items // those that no leaf has taken yet
	last  int         // the index of the block before

	greatest int32 // of the ids so far
}

// Open undoes Save, in a new forest. Whatever it reads, either the reader fails or the forest is valid.
// It takes memory for at most room blocks.
func (f *Forest[T, V]) Open(in *saved.Reader, items saved.Items, room int) {
	blocks := in.Varint(1, min(room, maxSlab))
	promised := Room{Items: in.Varint(0, math.MaxInt), Blocks: in.Varint(0, math.MaxInt)}
	if in.Failed() {
		return
	}
	backed := Room{Items: min(promised.Items, 2*room), Blocks: min(promised.Blocks, room)}
	f.allocate(blocks, max(blocks, backed.Blocks))
	f.Reserve(backed)
	f.promise.asked = promised

	o := opener[T, V]{f: f, in: in, items: items}
	o.body(Top, 0)
	if !in.Require(o.items.Len() == 0, "an item is in no leaf") {
		return
	}
	for i := range f.meta {
		if f.meta[i].role == free {
			f.unused.add(uint32(i))
		}
	}
	f.expose()
	in.Require(f.enroll(o.greatest), "an id is there twice")
}

// allocate replaces the slab with one in which all blocks but Top are free. Unlike reserve, it need not
// clear memory that is fresh from the system, and so leaves the spare room untouched.
func (f *Forest[T, V]) allocate(blocks, capacity int) {
	f.Blocks = make([]block.Block[T, V], blocks, capacity)
	f.Sizes = make([]int32, blocks, capacity)
	f.LeastIDs = make([]uint32, blocks, capacity)
	f.meta = make([]meta[T], blocks, capacity)
	f.meta[0].role = Trunk
	f.unused.words = make([]uint64, 0, capacity/64+1)
}

// enroll makes the id of each item lead to its address, and reports whether all are distinct.
//
// Ids lie anywhere in the table, so most stores miss the cache. In a pass of their own, with no loads
// between them, the misses overlap. A repeated id shows afterwards, as a count that is too low.
func (f *Forest[T, V]) enroll(greatest int32) bool {
	f.addrs.Reset(f.Len, greatest, f.ids)
	dense := f.addrs.Dense()
	allDense := int(greatest) < len(dense)
	for i := range f.meta {
		if f.meta[i].role != leaf {
			continue
		}
		ids, first := &f.Blocks[i].Refs, block.Addr(i*block.Lanes)
		for live := f.meta[i].live; live != 0; live &= live - 1 {
			if lane := block.Addr(bits.TrailingZeros8(live) % block.Lanes); allDense {
				dense[ids[lane]] = first + lane
			} else {
				f.addrs.Set(int32(ids[lane]), first+lane)
			}
		}
	}
	if allDense {
		distinct := 0
		for _, s := range dense {
			distinct += query.Bit(s != 0)
		}
		f.addrs.Count(distinct)
	}
	return f.addrs.Len() == f.Len
}

// block reads the block in a lane, and all below it.
func (o *opener[T, V]) block(s block.Addr, depth int) {
	f, in := o.f, o.in
	tag := in.Byte()
	o.last += in.Varint(-o.last, len(f.meta)-1-o.last)
	role, m := Role(tag&^noted), &f.meta[o.last]
	fits := role != free && (role < Trunk || tag&noted == 0 && f.Role(s.Inner()) >= Trunk)
	if !in.Require(m.role == free && fits && depth < saved.MaxDepth, "a block is used twice, or is out of place") {
		return
	}
	*m = meta[T]{role: role, parent: s, zone: uint8(f.Zone(s))}
	if tag&noted != 0 {
		m.note = in.Uint32()
	}
	r := f.refOf(uint32(o.last))
	o.body(r, depth)
	above := &f.Blocks[s.Index()]
	above.Refs[s.Lane()] = uint32(r)
	above.Cats[s.Lane()] = f.Block(r).Categories()
	f.Sizes[s.Index()] += f.Sizes[r.Index()]
}

func (o *opener[T, V]) body(r block.Ref, depth int) {
	f, in := o.f, o.in
	live := in.Byte()
	if !in.Require(live != 0 || r == Top, "a block is empty") {
		return
	}
	f.meta[r.Index()].live = live
	if live != allLanes {
		*f.Block(r) = f.blank
	}
	if r.IsLeaf() {
		o.leaf(r, live)
	} else {
		for rest := live; rest != 0; rest &= rest - 1 {
			o.block(r.Addr(bits.TrailingZeros8(rest)), depth+1)
		}
		if in.Failed() {
			return
		}
		o.lanes(r, live)
	}
	f.LeastIDs[r.Index()] = f.leastIn(r)
}

func (o *opener[T, V]) leaf(r block.Ref, live uint8) {
	f, b := o.f, o.f.Block(r)
	if !o.in.Require(saved.TakeLeaf(&o.items, b, live), "an item is missing, or has a bad id, box or category") {
		return
	}
	f.Sizes[r.Index()] = int32(bits.OnesCount8(live))
	ids := &b.Refs
	o.greatest = max(o.greatest, int32(max(ids[0], ids[1], ids[2], ids[3], ids[4], ids[5], ids[6], ids[7])))
}

// lanes gives an inner block its boxes, and its children their baselines.
func (o *opener[T, V]) lanes(r block.Ref, live uint8) {
	f, b := o.f, o.f.Block(r)
	f.tightLanes(r, f.Blocks, r)
	loose := o.someOf(live)
	rebased := o.someOf(live)
	o.loosen(b, loose)
	for ; live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		m := &f.meta[b.Child(lane).Index()]
		if rebased>>lane&1 != 0 {
			m.baseline = saved.ReadFloat[T](o.in)
		} else {
			m.baseline = f.PerimeterAt(r.Addr(lane))
		}
	}
}

// someOf reads a set of lanes, which must be live.
func (o *opener[T, V]) someOf(live uint8) uint8 {
	lanes := o.in.Byte()
	o.in.Require(lanes&^live == 0, "an empty lane has a box")
	return lanes & live
}

// loosen reads the boxes of some lanes. Each must enclose the tight box that it replaces.
func (o *opener[T, V]) loosen(b *block.Block[T, V], lanes uint8) {
	var box, tight broadside.Box[T, V]
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros8(lanes)
		b.Box(lane, &tight)
		saved.ReadBox(o.in, &box)
		o.in.Require(Encloses(&box, &tight), "a box sticks out of its parent")
		b.SetBox(lane, &box)
	}
}
