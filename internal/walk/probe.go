package walk

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// hitsPerProbe is the most overlaps a body may have, as the mean of a window, before Probe gives up.
const hitsPerProbe = 16

// Probe finds the pairs of Prune by a box query for each touched body in some leaves. That is quicker
// if they are scattered, since Prune would pair the whole leaf of each with all its neighbours.
//
// It applies the filters only to its hits. So it gives up where those are many, and then returns false.
// qs is zero or has box queries, one for each touched body. On the stack they would escape.
func Probe[T broadside.Float, V broadside.Vec[T]](
	dst []broadside.Pair, t *block.Tree[T, V], leaves []block.Ref, qs []query.Params[T, V], job *Pruning,
) ([]broadside.Pair, bool) {
	job.Reset()
	job.probes = reuse.Resize(job.probes, job.Touched)[:0]
	for _, leaf := range leaves {
		for lanes := job.Marks[leaf.Index()].Touched; lanes != 0; lanes &= lanes - 1 {
			job.probes = append(job.probes, leaf.Addr(bits.TrailingZeros8(lanes)))
		}
	}
	all := windows(len(job.probes))
	if workers := par.Parts(job.Workers, len(job.probes), batchGrain); workers > 1 {
		tasks := workers * tasksEach
		dst = pairLists.join(dst, workers, tasks, func(list []broadside.Pair, i int) []broadside.Pair {
			from, to := par.Range(all, tasks, i)
			return probeWindows(list, t, qs, job, from, to)
		})
	} else {
		pairLists.skip()
		dst = probeWindows(dst, t, qs, job, 0, all)
	}
	return dst, !job.stopped.Load()
}

// probeWindows judges each window by itself, so that whether Probe gives up does not depend on the workers.
func probeWindows[T broadside.Float, V broadside.Vec[T]](
	dst []broadside.Pair, t *block.Tree[T, V], qs []query.Params[T, V], job *Pruning, from, to int,
) []broadside.Pair {
	qs = qs[min(from*window, len(qs)):] // each task reuses those of its first window
	var box broadside.Box[T, V]
	s := borrow()
	for at := from; at < to && !job.stopped.Load(); at++ {
		probes := job.probes[at*window : min((at+1)*window, len(job.probes))]
		for i, addr := range probes {
			t.Blocks[addr.Index()].Box(addr.Lane(), &box)
			qs[i].SetBox((*query.Corners[T, V])(&box))
		}
		hits := 0
		b := batch[T, V]{tree: t, qs: qs[:len(probes)], mode: abi.Addrs}
		b.runWindow(s, 0, func(n int) {
			hits += n
			if hits > hitsPerProbe*len(probes) {
				b.retired = 1<<window - 1
				job.stopped.Store(true)
				return
			}
			dst = appendAllowed(dst, t, job, probes, s.out[:2*n])
		})
		job.visits.Add(int64(len(probes) + hits/block.Lanes))
	}
	s.release()
	return dst
}

// appendAllowed appends the pairs that the filters allow, given outputs of a probe's position and an address.
// Two touched bodies find each other, so only the one in the lower address counts.
func appendAllowed[T broadside.Float, V broadside.Vec[T]](
	dst []broadside.Pair, t *block.Tree[T, V], job *Pruning, probes []block.Addr, out []uint32,
) []broadside.Pair {
	for ; len(out) >= 2; out = out[2:] {
		own, other := probes[out[0]], block.Addr(out[1])
		x, i := own.Index(), own.Lane()
		y, j := other.Index(), other.Lane()
		repeated := job.Marks[y].Touched >> j & uint8(query.Bit(other <= own))
		static := job.Marks[x].Static >> i & (job.Marks[y].Static >> j)
		if (repeated|static)&1 != 0 {
			continue
		}
		a, b := &t.Blocks[x], &t.Blocks[y]
		if job.Marks[x].Ruled|job.Marks[y].Ruled != 0 {
			first, second := &job.Rules[x], &job.Rules[y]
			if abi.Ignores(first, i, a.Cats[i], second, j, b.Cats[j]) || abi.Shuns(first, i, second, j) {
				continue
			}
		}
		dst = append(dst, broadside.Pair{A: int32(min(a.Refs[i], b.Refs[j])), B: int32(max(a.Refs[i], b.Refs[j]))})
	}
	return dst
}
