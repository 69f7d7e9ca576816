package forest

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/reuse"
)

func TestScratchIsKeptOnlyWhileItIsInUse(t *testing.T) {
	const n = 8 * reuse.Small
	m := newModel(t)
	items := m.newItems(n)
	rebuild := func(s block.Addr) {
		m.f.Rebuild([]block.Addr{s}, nil, func(b *builder) { b.Chunk(s, b.Order(nil, 0).Order) })
	}
	m.load(items)
	small := m.f.At(Top.Addr(1)).Addr(0)
	require.Zero(t, m.f.scratch.bytes(), "after one load")
	rebuild(small)
	require.Less(t, m.f.scratch.bytes(), n, "after a small rebuild")
	rebuild(Top.Addr(1))
	require.Less(t, m.f.scratch.bytes(), n, "after a large rebuild")

	m.load(items)
	m.load(items)
	runtime.GC()
	require.Greater(t, m.f.scratch.bytes(), n, "when loads keep coming")
	for range 200 {
		rebuild(small)
	}
	require.Less(t, m.f.scratch.bytes(), n, "long after them")
}
