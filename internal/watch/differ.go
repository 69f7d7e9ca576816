package watch

import "slices"

const (
	// lookahead is the most ids in a row that may have come or gone, for align to find its place again.
	lookahead = 8
	// Aligning stops once it has met more than grace differences, and one for each payoff ids.
	grace, payoff = 4, 8
	// minHashed is the fewest ids that are quicker to hash than to sort.
	minHashed = 4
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
	came, went := d.came[:0], d.went[:0]
	for credit := grace * payoff; ; credit -= payoff {
		same := commonPrefix(before, now)
		before, now = before[same:], now[same:]
		credit += same
		if len(before) == 0 || len(now) == 0 || credit < 0 {
			break
		}
		gone, added := skips(before, now)
		went = appendFew(went, before[:gone])
		came = appendFew(came, now[:added])
		before, now = before[gone:], now[added:]
	}
	if len(before)+len(now) > 0 {
		went = append(went, before...)
		came = append(came, now...)
	}
	d.came, d.went = came, went
}

func commonPrefix(a, b []int32) int {
	const stride = 4
	n := min(len(a), len(b))
	a, b = a[:n], b[:n]
	i := 0
	for i+stride <= n && *(*[stride]int32)(a[i : i+stride]) == *(*[stride]int32)(b[i : i+stride]) {
		i += stride
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// skips returns how many ids to pass over in two lists that start differently, so that they may agree again.
func skips(a, b []int32) (inA, inB int) {
	for n := 1; n <= lookahead; n++ {
		if n < len(a) && a[n] == b[0] {
			return n, 0
		}
		if n < len(b) && b[n] == a[0] {
			return 0, n
		}
	}
	return 1, 1
}

// appendFew is append without its call of memmove.
func appendFew(dst, ids []int32) []int32 {
	for _, id := range ids {
		dst = append(dst, id)
	}
	return dst
}

func sortIDs(ids []int32) {
	if len(ids) > 1 {
		slices.Sort(ids)
	}
}

// cancelSorted takes what two sorted lists share out of both, in place.
func cancelSorted(a, b []int32) (onlyA, onlyB []int32) {
	onlyA, onlyB = a[:0], b[:0]
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			onlyA = append(onlyA, a[0])
			a = a[1:]
		case a[0] > b[0]:
			onlyB = append(onlyB, b[0])
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return appendFew(onlyA, a), appendFew(onlyB, b)
}
