package forest

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Picks returns the position of every item, for the layout to sort as it likes.
func (b *Builder[T, V]) Picks() []uint32 {
	b.picks = reuse.Resize(b.picks, len(b.Items))
	for i := range b.picks {
		b.picks[i] = uint32(i)
	}
	return b.picks
}

// Codes returns a word for each item, for the layout's own use.
func (b *Builder[T, V]) Codes() []uint32 {
	b.codes = reuse.Resize(b.codes, len(b.Items))
	return b.codes
}

// MaxTag is the greatest tag that Group takes.
const MaxTag = block.Lanes

// Groups are the picks that have each tag.
type Groups [MaxTag + 1][]uint32

// Group sorts picks by their tags, in place and stably.
func (b *Builder[T, V]) Group(picks []uint32, tagOf func(pick uint32) int) (groups Groups) {
	b.tags = reuse.Resize(b.tags, len(picks))
	var counts [MaxTag + 1]int
	for i, pick := range picks {
		tag := tagOf(pick)
		b.tags[i] = uint8(tag)
		counts[tag]++
	}
	var next [MaxTag + 1]int
	start := 0
	for tag, count := range counts {
		next[tag] = start
		groups[tag] = picks[start : start+count]
		start += count
	}
	if slices.Contains(counts[:], len(picks)) {
		return groups
	}
	b.spare = append(b.spare[:0], picks...)
	for i, tag := range b.tags {
		picks[next[tag]] = b.spare[i]
		next[tag]++
	}
	return groups
}

// PartBySize puts first the picks with no side over a limit, in place and stably, and returns their number.
func (b *Builder[T, V]) PartBySize(picks []uint32, limit T) (small int) {
	b.spare = reuse.Resize(b.spare, len(picks))
	items, large := b.Items, b.spare
	for i, pick := range picks {
		box := &items[pick].Box
		over := query.Bit(box.Max[0]-box.Min[0] > limit) | query.Bit(box.Max[1]-box.Min[1] > limit)
		if z := len(box.Min) - 1; z == 2 {
			over |= query.Bit(box.Max[z]-box.Min[z] > limit)
		}
		// Writing to both lists spares a branch that cannot be predicted.
		picks[small] = pick
		large[i-small] = pick
		small += 1 - over
	}
	copy(picks[small:], large)
	return small
}

// SortByCode returns the position of every item, by rising Codes, none of which is above greatest.
// It is a stable radix sort, whose digits have about as many values as there are items.
func (b *Builder[T, V]) SortByCode(greatest uint32) []uint32 {
	picks := b.Picks()
	spare := reuse.Resize(b.spare, len(picks))
	width := bits.Len32(greatest)
	mostBits := max(bits.Len(uint(len(picks))), minDigitBits)
	for shift := 0; shift < width; {
		passes := (width - shift + mostBits - 1) / mostBits
		digitBits := (width - shift + passes - 1) / passes
		mask := uint32(1)<<digitBits - 1
		b.counts = reuse.Resize(b.counts, int(min(mask, greatest>>shift))+1)
		sortByDigit(spare, picks, b.codes, b.counts, uint(shift), mask)
		picks, spare = spare, picks
		shift += digitBits
	}
	b.picks = picks
	b.spare = spare
	return picks
}

// sortByDigit is a counting sort by some bits of the codes. next has room for each digit.
func sortByDigit(dst, picks, codes, next []uint32, shift uint, mask uint32) {
	shift %= 32 // this spares the loops a check
	clear(next)
	for _, code := range codes {
		next[code>>shift&mask]++
	}
	start := uint32(0)
	for digit, count := range next {
		next[digit] = start
		start += count
	}
	for _, pick := range picks {
		at := &next[codes[pick]>>shift&mask]
		dst[*at] = pick
		*at++
	}
}
