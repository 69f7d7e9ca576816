package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/bench/peers/engine/record"
)

func TestWorldsAreBitIdenticalToStock(t *testing.T) {
	theirs, err := stock.build(t.TempDir())
	require.NoError(t, err)
	ours, err := ourBroadside.build(t.TempDir())
	require.NoError(t, err)

	// playBoth returns the last state.
	playBoth := func(t *testing.T, world string) record.State {
		want, err := theirs.play(world, 1)
		require.NoError(t, err)
		got, err := ours.play(world, 1)
		require.NoError(t, err)
		require.NoError(t, compare(want, got))
		last := got[len(got)-1].State
		require.NotEqual(t, got[0].State.BodyHash, last.BodyHash, "nothing moved")
		require.Positive(t, last.Contacts)
		require.Positive(t, last.InBox+last.OnRay)
		return last
	}
	for _, world := range []string{"pyramid", "tumbler", "tiles", "churn"} {
		t.Run(world, func(t *testing.T) { playBoth(t, world) })
	}
	t.Run("bullets", func(t *testing.T) {
		require.Positive(t, playBoth(t, "bullets").Lowest, "a bullet left the room")
	})
	for _, world := range []string{"welded", "thrown"} {
		t.Run(world, func(t *testing.T) {
			require.InDelta(t, 0.5, playBoth(t, world).Lowest, 0.02, "the crate should rest on the floor")
		})
	}

	t.Run("an unknown world", func(t *testing.T) {
		_, err := ours.play("moon", 1)
		require.ErrorContains(t, err, `no world "moon"`)
	})
}
