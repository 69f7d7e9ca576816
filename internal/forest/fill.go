package forest

import (
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

// BlocksFor returns the number of blocks in a chunk that is built from n items.
func BlocksFor(n int) (blocks int) {
	for blocks == 0 || n > 1 {
		n = max((n+block.Lanes-1)/block.Lanes, 1)
		blocks += n
	}
	return blocks
}

// ChunkedBlocksFor returns the number of blocks in the chunks of a size that are built from n items.
func ChunkedBlocksFor(n, size int) int {
	blocks := n / size * BlocksFor(size)
	if n%size > 0 {
		blocks += BlocksFor(n % size)
	}
	return blocks
}

// readLeaf appends the items of a leaf to b.own, which has the capacity.
func (b *Builder[T, V]) readLeaf(r block.Ref) {
	f := b.f
	live := f.Live(r)
	start := len(b.own)
	b.own = b.own[:start+bits.OnesCount8(live)]
	f.Block(r).Items(live, b.own[start:])
}

// fill builds a chunk from each size items of order, and returns their roots, which hang from no
// lane yet. Unless there is only one chunk, size is a multiple of eight, and more than eight.
func (b *Builder[T, V]) fill(zone uint8, order []uint32, size int) []block.Ref {
	f := b.f
	leaves, inners := b.allocChunks(zone, len(order), size)
	// The last leaf may have under eight items, and may be the root of its chunk. The kernel handles neither.
	last := len(leaves) - 1
	b.fillLast(leaves[last], order[last*block.Lanes:])
	full := leaves[:last]
	if parts := par.Parts(f.Workers, len(full), leafGrain); parts > 1 {
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(full), parts, i)
			b.fillLeaves(full[from:to], order[from*block.Lanes:])
		})
	} else {
		b.fillLeaves(full, order)
	}
	if leaves[last].Addr != 0 {
		f.describe(leaves[last:])
	}
	f.describe(inners)
	return b.roots
}

// allocChunks allocates and links the blocks of chunks of n items in all, and lists the roots. It returns
// the links of all leaves, and those of the other blocks that have a parent, each after its children.
// A leaf that is a root has the address 0.
func (b *Builder[T, V]) allocChunks(zone uint8, n, size int) (leaves, inners []abi.Link) {
	f := b.f
	blocks := ChunkedBlocksFor(n, size)
	f.reserve(blocks)
	b.links = reuse.Resize(b.links, blocks)
	leaves = b.links[:(n+block.Lanes-1)/block.Lanes]
	f.allocFullLeaves(leaves, zone)
	if count := n % block.Lanes; count > 0 {
		last := leaves[len(leaves)-1].Child.Index()
		f.meta[last].live = uint8(1<<count - 1)
		f.Sizes[last] = int32(count)
	}
	return leaves, b.addParents(leaves, (size+block.Lanes-1)/block.Lanes, zone)
}

// addParents builds the inner blocks of a chunk over each perChunk leaves, and lists the roots.
// The leaves must lie at the start of b.links.
// It returns the links of the new blocks that have a parent, each after its children.
func (b *Builder[T, V]) addParents(leaves []abi.Link, perChunk int, zone uint8) []abi.Link {
	f := b.f
	inners := b.links[len(leaves):len(leaves)]
	b.roots = b.roots[:0]
	for from := 0; from < len(leaves); from += perChunk {
		level := leaves[from:min(from+perChunk, len(leaves))]
		for len(level) > block.Lanes {
			start := len(inners)
			for i := 0; i < len(level); i += block.Lanes {
				inners = append(inners, abi.Link{Child: f.adopt(level[i:min(i+block.Lanes, len(level))], zone)})
			}
			level = inners[start:]
		}
		root := level[0].Child
		if len(level) > 1 {
			root = f.adopt(level, zone)
		}
		b.roots = append(b.roots, root)
	}
	return inners
}

// adopt gives up to eight new blocks a parent, whose boxes and categories are still to be written.
func (f *Forest[T, V]) adopt(children []abi.Link, zone uint8) block.Ref {
	r := f.allocEmpty(inner, zone)
	parent := f.Block(r)
	var size int32
	for lane := range children {
		link := &children[lane]
		link.Addr = r.Addr(lane)
		parent.Refs[lane] = uint32(link.Child)
		f.meta[link.Child.Index()].parent = link.Addr
		size += f.Sizes[link.Child.Index()]
	}
	f.meta[r.Index()].live = uint8(1<<len(children) - 1)
	f.Sizes[r.Index()] = size
	return r
}

// fillLeaves writes eight items to each of some leaves, and fills in the lanes that hold the leaves.
func (b *Builder[T, V]) fillLeaves(leaves []abi.Link, order []uint32) {
	f := b.f
	s := abi.Fill{Addrs: f.addrs.Dense(), LeastIDs: f.LeastIDs}
	for len(leaves) > 0 {
		s.Leaves = leaves[:min(len(leaves), leavesAtOnce)]
		s.Order = order[:len(s.Leaves)*block.Lanes]
		if len(b.Items) > cachedItems {
			s.Ahead = order[min(itemsAhead, len(order)-len(s.Order)):][:len(s.Order)]
		}
		dispatch.Fill(&s, b.Items, f.Blocks)
		if !f.addrs.AllDense() {
			for _, link := range s.Leaves {
				f.adoptItems(link.Child) // the kernel writes only the addresses of dense ids
			}
		}
		f.measureNew(s.Leaves)
		leaves = leaves[len(s.Leaves):]
		order = order[len(s.Order):]
	}
}

// fillLast writes up to eight items to a leaf.
func (b *Builder[T, V]) fillLast(link abi.Link, order []uint32) {
	leaf := b.f.Block(link.Child)
	*leaf = b.f.blank
	for lane, at := range order {
		leaf.SetItem(lane, &b.Items[at])
	}
	b.f.adoptItems(link.Child)
}

// describe writes the boxes and categories of the lanes that hold some new blocks, in order.
func (f *Forest[T, V]) describe(links []abi.Link) {
	for _, link := range links {
		f.Blocks[link.Addr.Index()].Cats[link.Addr.Lane()] = f.Block(link.Child).Categories()
	}
	f.measureNew(links)
}

// measureNew writes the boxes of the lanes that hold some new blocks, and takes their baselines.
func (f *Forest[T, V]) measureNew(links []abi.Link) {
	f.refitInOrder(links)
	f.takeBaselines(links)
}
