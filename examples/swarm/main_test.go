package main

import (
	"image/gif"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

func TestRunWritesAnAnimation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "swarm.gif")
	var out strings.Builder
	require.NoError(t, run(&out, 300, 3, path))
	require.Contains(t, out.String(), "ms a frame")

	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	film, err := gif.DecodeAll(file)
	require.NoError(t, err)
	require.Len(t, film.Image, 3)
	require.NotEqual(t, film.Image[0].Pix, film.Image[2].Pix)
	for ink := range palette {
		require.Contains(t, film.Image[2].Pix, uint8(ink))
	}
}

func TestRunRefusesBadInput(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "swarm.gif")
	require.ErrorContains(t, run(io.Discard, 0, 1, path), "-bodies")
	require.ErrorContains(t, run(io.Discard, maxBodies+1, 1, path), "-bodies")
	require.ErrorContains(t, run(io.Discard, 1, 0, path), "-frames")
	require.ErrorContains(t, run(io.Discard, 1, maxFrames+1, path), "-frames")
	require.NoFileExists(t, path)
	require.ErrorIs(t, run(io.Discard, 1, 1, filepath.Join(dir, "missing", "swarm.gif")), os.ErrNotExist)
}

func TestContactsAreCompleteAndBouncesKeepEnergy(t *testing.T) {
	w, err := newWorld(150)
	require.NoError(t, err)
	energy := func() (sum float64) {
		for _, d := range w.discs[:len(w.ids)] {
			sum += float64((d.velocity[0]*d.velocity[0] + d.velocity[1]*d.velocity[1]) / d.invMass)
		}
		return sum
	}
	before := energy()
	touched := map[broadside.Pair]bool{} // what the manifolds should say
	for range 60 {
		w.advance()
		require.NoError(t, w.findContacts())
		var want, got []broadside.Pair
		for _, a := range w.ids {
			bodyA, _ := w.broad.Get(a)
			require.True(t, bodyA.Box.Contains(w.discs[a].box()))
			for b := a + 1; int(b) < len(w.discs); b++ {
				if bodyB, _ := w.broad.Get(b); bodyA.Box.Overlaps(bodyB.Box) {
					want = append(want, broadside.Pair{A: a, B: b})
				}
			}
		}
		for c := range w.broad.Contacts() {
			pair := broadside.Pair{A: c.A, B: c.B}
			got = append(got, pair)
			require.Equal(t, touched[pair], w.manifolds[c.Slot].touching)
		}
		require.Equal(t, want, got)
		require.Len(t, want, w.contacts)

		w.respond()
		clear(touched)
		for c := range w.broad.Contacts() {
			touched[broadside.Pair{A: c.A, B: c.B}] = w.manifolds[c.Slot].touching
		}
	}
	require.Positive(t, w.impacts)
	require.InEpsilon(t, before, energy(), 1e-3)
}

func TestEqualDiscsSwapVelocities(t *testing.T) {
	a := disc{velocity: vec{1, 0}, radius: 1, invMass: 1}
	b := disc{at: vec{1, 0}, radius: 1, invMass: 1}
	require.True(t, collide(&a, &b))
	require.Equal(t, disc{at: vec{-0.5, 0}, radius: 1, invMass: 1}, a)
	require.Equal(t, disc{at: vec{1.5, 0}, velocity: vec{1, 0}, radius: 1, invMass: 1}, b)
}
