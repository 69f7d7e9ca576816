package watch

import "slices"

const (
	// lookahead is the most ids in a row that may have come or gone, for align to find its place again.
	lookahead = 4
	// Aligning stops once it has met more than grace differences, and one for each payoff ids.
	grace, payoff = 3, 8
	// minHashed is the fewest ids that are quicker to hash than to sort.
	minHashed = 8
	// maxShort is the most ids that are sorted in quadratic time.
	maxShort = 16
)

// differ compares two lists of distinct ids. It drops ids that both have in three passes, each
// dearer for an id than the last, and only the last is thorough.
type differ struct {
	table      table
	came, went []int32
}

// compare returns, sorted, the ids that are only in now and those that are only in before.
// A negative number in before stands for its complement, which has gone whatever now holds.
func (d *differ) compare(before, now []int32) (came, went []int32) {
	d.align(before, now)
	came, went = d.came, d.went
	if min(len(came), len(went)) >= minHashed {
		came, went = d.table.cancel(came, went)
	}
	sortIDs(came)
	sortIDs(went)
	if len(came) > 0 && len(went) > 0 {
		came, went = cancelSorted(came, went)
	}
	if len(went) > 0 && went[0] < 0 {
		for i, id := range went {
			went[i] = max(id, ^id)
		}
		sortIDs(went)
	}
	return came, went
}

// align reads the lists side by side, and leaves in came and went what it could not pair. An index
// lists its items in much the same order from frame to frame, so that is often little.
func (d *differ) align(before, now []int32) {
	// With room for whole lists the loop needs no call, and keeps its values in registers.
	went := slices.Grow(d.went[:0], len(before))[:len(before)]
	came := slices.Grow(d.came[:0], len(now))[:len(now)]
	i, j := 0, 0 // the next ids of before and now
	gone, added := 0, 0
	for differences := 0; i < len(before) && j < len(now); {
		if i+4 <= len(before) && j+4 <= len(now) {
			a := (*[4]int32)(before[i : i+4 : len(before)])
			b := (*[4]int32)(now[j : j+4 : len(now)])
			low := join(a[0], a[1]) ^ join(b[0], b[1])
			high := join(a[2], a[3]) ^ join(b[2], b[3])
			if low|high == 0 {
				i += 4
				j += 4
				continue
			}
			same := bit(uint32(low) == 0) + bit(low == 0) + bit(low|high<<32 == 0)
			i += same
			j += same
		} else if before[i] == now[j] {
			i++
			j++
			continue
		}
		differences++
		if paired := i - gone; differences > grace+paired/payoff {
			break
		}
		// Which list has the odd id cannot be predicted, so both store one, though it may not count.
		went[gone], came[added] = before[i], now[j]
		inBefore, inNow := skipOne(before[i:], now[j:])
		if inBefore+inNow == 0 {
			inBefore, inNow = skipMore(before[i:], now[j:])
			copyFew(went[gone:], before[i:i+inBefore])
			copyFew(came[added:], now[j:j+inNow])
		}
		i += inBefore
		gone += inBefore
		j += inNow
		added += inNow
	}
	if i < len(before) || j < len(now) {
		gone += copy(went[gone:], before[i:])
		added += copy(came[added:], now[j:])
	}
	d.went, d.came = went[:gone], came[:added]
}

// join compiles to one load.
func join(low, high int32) uint64 { return uint64(uint32(low)) | uint64(uint32(high))<<32 }

// bit compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// skipOne returns a 1 for each list whose second id is the other's first.
func skipOne(a, b []int32) (inA, inB int) {
	return bit(a[min(1, len(a)-1)] == b[0]), bit(b[min(1, len(b)-1)] == a[0])
}

// skipMore returns how many ids to pass over where one is not enough, so that the lists may agree again.
func skipMore(a, b []int32) (inA, inB int) {
	for n := 2; n <= lookahead; n++ {
		if n < len(a) && a[n] == b[0] {
			return n, 0
		}
		if n < len(b) && b[n] == a[0] {
			return 0, n
		}
	}
	return 1, 1
}

// copyFew is copy without its call of memmove.
func copyFew(dst, ids []int32) int {
	for i, id := range ids { //nolint:staticcheck // copy is what this avoids
		dst[i] = id
	}
	return len(ids)
}

// sortIDs sorts a short list by insertion, with no branch on the ids.
func sortIDs(ids []int32) {
	if len(ids) > maxShort {
		slices.Sort(ids)
		return
	}
	for i := 1; i < len(ids); i++ {
		id := ids[i]
		for j, other := range ids[:i] {
			ids[j], id = min(id, other), max(id, other)
		}
		ids[i] = id
	}
}

// cancelSorted takes what two sorted lists share out of both, in place.
func cancelSorted(a, b []int32) (onlyA, onlyB []int32) {
	i, j := 0, 0
	keptA, keptB := 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		a[keptA], b[keptB] = x, y
		keptA += bit(x < y)
		keptB += bit(y < x)
		i += bit(x <= y)
		j += bit(y <= x)
	}
	keptA += copyFew(a[keptA:], a[i:])
	keptB += copyFew(b[keptB:], b[j:])
	return a[:keptA], b[:keptB]
}
