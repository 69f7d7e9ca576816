package forest

import (
	"slices"

	"github.com/broadside/broadside/internal/block"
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
