package bodies

import (
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/query"
)

// maxKinds leaves one bit of a word for the bodies that are of no kind.
const maxKinds = abi.NoKind

// kinds gives a bit to each of the filters that most bodies have. With those bits a step can rule
// out a pair of subtrees in which several filters are mixed: see abi.Rules. Kinds change only speed.
//
// A body counts for its filter, and also for that filter without the group. So 20 groups of bullets
// need only the one kind "bullet" to be kept apart.
type kinds struct {
	// counts is the number of bodies, by a hash of the filter. Two filters with one hash share a count.
	counts ids.Table[int32]

	n        int
	filters  [maxKinds]Filter
	excludes [maxKinds + 1]uint32 // for each kind, a bit for each kind that it cannot touch

	// version is 0 until a body has an Ignore or a Group. From then on it counts the changes of the kinds.
	version uint64
}

func (a Filter) withoutGroup() Filter {
	a.Group = 0
	return a
}

func (a Filter) hash() int32 {
	const odd = 0x9e3779b97f4a7c15
	h := (uint64(a.Category)<<32 | uint64(a.Ignore)) * odd
	h = (h ^ h>>32 + uint64(uint32(a.Group))<<1 + uint64(query.Bit(a.Static))) * odd
	return int32(h >> 33)
}

// of returns the kind of a body, which is maxKinds if it has none.
func (k *kinds) of(body Filter) int {
	kind := maxKinds
	for i, f := range k.filters[:k.n] {
		switch f {
		case body:
			return i
		case body.withoutGroup():
			kind = i
		}
	}
	return kind
}

// add counts n more bodies with a filter. With those, there are so many bodies in all.
func (k *kinds) add(f Filter, n, bodies int) {
	if k.version == 0 && (f.Ignore != 0 || f.Group != 0) {
		k.version = 1
	}
	k.raise(f.withoutGroup(), n, bodies)
	if f.Group != 0 {
		k.raise(f, n, bodies)
	}
}

// remove undoes the add of one body. A kind stays until another filter needs its bit.
func (k *kinds) remove(f Filter) {
	k.lower(f.withoutGroup())
	if f.Group != 0 {
		k.lower(f)
	}
}

func (k *kinds) raise(f Filter, n, bodies int) {
	key := f.hash()
	count := k.counts.Get(key) + int32(n)
	k.counts.Set(key, count)
	passedMultiple := int(count%kindBodies) < n
	if passedMultiple && !slices.Contains(k.filters[:k.n], f) {
		k.offer(f, bodies)
	}
}

func (k *kinds) lower(f Filter) {
	key := f.hash()
	if count := k.counts.Get(key); count > 1 {
		k.counts.Replace(key, count-1)
	} else {
		k.counts.Delete(key)
	}
}

// offer gives a filter a free bit, or the bit of a kind that is worth much less.
func (k *kinds) offer(f Filter, bodies int) {
	if k.n < maxKinds {
		k.n++
		k.assign(k.n-1, f)
		return
	}
	weakest := 0
	for i := range k.filters {
		if k.worth(k.filters[i]) < k.worth(k.filters[weakest]) {
			weakest = i
		}
	}
	if k.worth(f) > 2*k.worth(k.filters[weakest])+int64(bodies/takeoverShare) {
		k.assign(weakest, f)
	}
}

func (k *kinds) worth(f Filter) int64 {
	count := int64(k.counts.Get(f.hash()))
	if f.Group == 0 {
		return count * ungroupedWeight
	}
	return count
}

func (k *kinds) assign(kind int, f Filter) {
	k.filters[kind] = f
	for i, a := range k.filters[:k.n] {
		k.excludes[i] = 0
		for j, b := range k.filters[:k.n] {
			k.excludes[i] |= uint32(query.Bit(!a.Allows(b))) << j
		}
	}
	if k.version != 0 {
		k.version++
	}
}

func (k *kinds) copyFrom(src *kinds) {
	counts := k.counts
	counts.CopyFrom(&src.counts)
	*k = *src
	k.counts = counts
}
