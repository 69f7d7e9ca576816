// Package watch compares what standing queries find with what they found a step ago.
package watch

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/walk"
)

// Set is the state of a trees.Watch. A step is Begin, a search that fills what Begin returns, and End.
// A step that fails before End changes no later event.
type Set struct {
	before, now view
	forgotten   []int32
	filter      []uint64 // a bit for the hash of each forgotten id

	leftovers     diff.Leftovers[int32]
	comparison    diff.Comparison
	entered, left []broadside.Match
	meter         reuse.Meter
}

// view is what the watchers see in one step.
type view struct {
	watchers []int32
	order    []entry // sorted
	ids      walk.Groups[int32]
}

// entry has a watcher's id in its high half, and the watcher's position in the batch in its low half.
type entry uint64

// noEntry sorts after every entry.
const noEntry = ^entry(0)

func (s entry) watcher() uint32 { return uint32(s >> 32) }
func (s entry) member() int     { return int(uint32(s)) }

func (s *view) entryAt(i int) entry {
	if i < len(s.order) {
		return s.order[i]
	}
	return noEntry
}

// Begin checks the watchers of a step, and returns where the ids that each one sees must go.
func (s *Set) Begin(watchers []int32) (*walk.Groups[int32], error) {
	now := &s.now
	now.watchers = append(now.watchers[:0], watchers...)
	if slices.Equal(watchers, s.before.watchers) {
		now.order = append(now.order[:0], s.before.order...)
		return &now.ids, nil
	}
	now.order = now.order[:0]
	for member, id := range watchers {
		if id < 0 {
			return nil, fmt.Errorf("watcher %d: %w: an id must not be negative", id, broadside.ErrInvalid)
		}
		now.order = append(now.order, entry(id)<<32|entry(member))
	}
	slices.Sort(now.order)
	for i := 1; i < len(now.order); i++ {
		if id := now.order[i].watcher(); id == now.order[i-1].watcher() {
			return nil, fmt.Errorf("watcher %d: %w: it is given twice", id, broadside.ErrExists)
		}
	}
	return &now.ids, nil
}

// End returns the differences from the last step, sorted.
func (s *Set) End() (entered, left []broadside.Match) {
	s.markForgotten()
	s.entered = s.entered[:0]
	s.left = s.left[:0]
	needed := len(s.now.order)
	for i, j := 0, 0; i < len(s.before.order) || j < len(s.now.order); {
		was, is := s.before.entryAt(i), s.now.entryAt(j)
		watcher := min(was.watcher(), is.watcher())
		var before, now []int32
		if was.watcher() == watcher {
			before = s.before.ids.Of(was.member())
			i++
		}
		if is.watcher() == watcher {
			now = s.now.ids.Of(is.member())
			j++
		}
		s.compare(int32(watcher), before, now)
		needed += len(before) + len(now)
	}
	entered, left = s.entered, s.left
	s.before, s.now = s.now, s.before
	if s.meter.Oversized(needed) {
		var tight Set
		tight.CopyFrom(s)
		*s = tight
	}
	return entered, left
}

// compare appends the events of one watcher. In before, a forgotten id is complemented.
func (s *Set) compare(watcher int32, before, now []int32) {
	s.leftovers.Align(before, now)
	c := &s.comparison
	c.Old = appendKeys(c.Old[:0], watcher, s.leftovers.Old)
	c.New = appendKeys(c.New[:0], watcher, s.leftovers.New)
	c.Resolve()
	if n := len(c.Old); n > 0 && c.Old[n-1].B() < 0 { // complemented ids sort last
		for i, k := range c.Old {
			c.Old[i] = diff.KeyOf(watcher, max(k.B(), ^k.B()))
		}
		c.Sort()
	}
	s.entered = appendMatches(s.entered, c.New)
	s.left = appendMatches(s.left, c.Old)
}

func appendKeys(dst []diff.Key, watcher int32, ids []int32) []diff.Key {
	for _, id := range ids {
		dst = append(dst, diff.KeyOf(watcher, id))
	}
	return dst
}

func appendMatches(dst []broadside.Match, keys []diff.Key) []broadside.Match {
	for _, k := range keys {
		dst = append(dst, broadside.Match{Query: k.A(), ID: k.B()})
	}
	return dst
}

// CopyFrom makes s give the events that src would, in the memory that s has. src must be another Set.
func (s *Set) CopyFrom(src *Set) {
	s.before.copyFrom(&src.before)
	s.forgotten = append(s.forgotten[:0], src.forgotten...)
}

// copyFrom puts all ids in the first list.
func (s *view) copyFrom(src *view) {
	s.watchers = append(s.watchers[:0], src.watchers...)
	s.order = append(s.order[:0], src.order...)
	if len(s.ids.Lists) == 0 {
		s.ids.Lists = append(s.ids.Lists, nil)
	}
	list := s.ids.Lists[0][:0]
	s.ids.Spans = s.ids.Spans[:0]
	for member := range src.watchers {
		ids := src.ids.Of(member)
		list = append(list, ids...)
		s.ids.Spans = append(s.ids.Spans, walk.Span{End: len(list), Count: int32(len(ids))})
	}
	s.ids.Lists[0] = list
}

// Forget notes that an item is gone.
func (s *Set) Forget(id int32) {
	if len(s.before.watchers) > 0 {
		s.forgotten = append(s.forgotten, id)
	}
}

// markForgotten complements each forgotten id that a watcher saw, so that it equals no id of this step.
func (s *Set) markForgotten() {
	if len(s.forgotten) == 0 {
		return
	}
	slices.Sort(s.forgotten)
	// With 64 bits for each forgotten id, under 2% of the others need a search.
	s.filter = reuse.Resize(s.filter, len(s.forgotten)+minFilter)
	filter := s.filter
	clear(filter)
	for _, id := range s.forgotten {
		word, bit := filterBit(id, len(filter))
		filter[word] |= bit
	}
	for member := range s.before.watchers {
		ids := s.before.ids.Of(member)
		for i, id := range ids {
			if word, bit := filterBit(id, len(filter)); filter[word]&bit == 0 {
				continue
			}
			if _, found := slices.BinarySearch(s.forgotten, id); found {
				ids[i] = ^id
			}
		}
	}
	s.forgotten = s.forgotten[:0]
}

// minFilter is the words that a filter has beyond one for each id. They fit any first-level cache.
const minFilter = 512

func filterBit(id int32, words int) (word, bit uint64) {
	const fibonacci = 0x9e3779b1 // 2^32 over the golden ratio
	hash := uint32(id) * fibonacci
	return uint64(hash) * uint64(words) >> 32, 1 << (hash % 64)
}
