package walk

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// castQueueStart is where the queue of a batch starts in each column.
const castQueueStart = abi.CastBatchWidth + block.Lanes

// castRoom is the memory of a caster.
type castRoom struct {
	abi.Cast
	columns    [3 * abi.CastBatchStride]uint32
	members    [castWindow]castMember
	candidates [castQueueStart]castCandidate
}

var castRooms = reuse.NewFreeList[castRoom]()

// castMember is the progress of one member. This round takes the ranks from floor to just before clip.
type castMember struct {
	best, next  abi.Candidate
	floor, clip uint32
}

type castCandidate struct {
	abi.Candidate
	member uint32
}

type castColumn = [abi.CastBatchStride]uint32

func (r *castRoom) values() *castColumn { return (*castColumn)(r.columns[:]) }
func (r *castRoom) ranks() *castColumn  { return (*castColumn)(r.columns[abi.CastBatchStride:]) }
func (r *castRoom) owners() *castColumn { return (*castColumn)(r.columns[2*abi.CastBatchStride:]) }

// begin queues the root for some members.
func (r *castRoom) begin(width int, members uint64, root block.Ref) {
	r.Entries = r.columns[:]
	r.Width = min(width, abi.CastBatchWidth, sizes.limit*bits.OnesCount64(members))
	r.Limit = min(abi.CastBatchLimit, castQueueStart+r.Width+sizes.limit)
	r.N = 0
	r.Head = castQueueStart
	r.Tail = castQueueStart
	for ; members != 0; members &= members - 1 {
		r.values()[r.Tail] = uint32(root)
		r.ranks()[r.Tail] = 0
		r.owners()[r.Tail] = uint32(bits.TrailingZeros64(members))
		r.Tail++
	}
}

// adopt replaces all entries with those of a Cast for one query, as the first member's.
func (r *castRoom) adopt(c *abi.Cast) {
	r.N = c.N
	r.Tail = r.Head + c.Tail - c.Head
	for i, column := range [...]*castColumn{r.values(), r.ranks()} {
		from := c.Entries[i*abi.CastStride:]
		copy(column[:], from[:c.N])
		copy(column[r.Head:], from[c.Head:c.Tail])
	}
	clear(r.owners()[:r.N])
	clear(r.owners()[r.Head:r.Tail])
}

// spread is the number of a member's entries, and the range of their ranks.
type spread struct{ count, least, most uint32 }

// measure finds the spreads of some members, which own all entries.
func (r *castRoom) measure(spreads *[castWindow]spread, members uint64) {
	for ; members != 0; members &= members - 1 {
		spreads[bits.TrailingZeros64(members)%castWindow].least = math.MaxUint32
	}
	for _, span := range [...][2]int{{0, r.N}, {r.Head, r.Tail}} {
		owners := r.owners()[span[0]:span[1]]
		for at, rank := range r.ranks()[span[0]:span[1]] {
			s := &spreads[owners[at]%castWindow]
			count, least, most := s.count+1, min(s.least, rank), max(s.most, rank)
			s.count, s.least, s.most = count, least, most
		}
	}
}

// compact drops the entries that lie beyond their members' clips, and moves the queue to its start.
func (r *castRoom) compact() {
	r.N = r.keep(0, 0, r.N)
	r.Tail = r.keep(castQueueStart, r.Head, r.Tail)
	r.Head = castQueueStart
}

// keep moves the entries in a span that are within their clips down to a position, and returns their end.
func (r *castRoom) keep(to, from, end int) int {
	values, ranks, owners := r.values(), r.ranks(), r.owners()
	for at := from; at < end; at++ {
		value, rank, owner := values[at], ranks[at], owners[at]
		values[to], ranks[to], owners[to] = value, rank, owner
		to += query.Bit(rank < r.members[owner%castWindow].clip)
	}
	return to
}
