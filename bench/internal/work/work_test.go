package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
)

type vec = [2]float32

func TestMotionStaysInTheWorld(t *testing.T) {
	w := scene.Uniform[float32, vec](100, 0)
	for _, speed := range []float64{CalmSpeed, 50} { // the world is 20 wide
		m := NewMotion(w, 10).Hasten(speed)
		require.Len(t, m.IDs, 10)
		for frame := range 2000 {
			before := m.Boxes[0]
			m.Bounce()
			if frame%1000 == 999 {
				m.Teleport()
			}
			require.NotEqual(t, before, m.Boxes[0])
			for _, b := range m.Boxes {
				require.True(t, w.World.Overlaps(b))
			}
		}
	}
}

// Three boxes in a chain make two pairs. The others lie apart.
func TestPlayersEndAFrameByItsSize(t *testing.T) {
	at := func(x float32) broadside.Box[float32, vec] { return broadside.BoxAt2(vec{x, 0}, vec{1, 1}) }
	boxes := []broadside.Box[float32, vec]{at(0), at(0.75), at(1.5)}
	for len(boxes) < 2*fewShare {
		boxes = append(boxes, at(float32(2*len(boxes))))
	}
	w := scene.Around(boxes, 0)
	all := Change[float32, vec]{IDs: NewMotion(w, 1).IDs, Boxes: boxes}
	one := Change[float32, vec]{IDs: []int32{5}, Boxes: boxes[1:2]}
	for structure, want := range map[Structure][]int{
		BVH:        {2, 4}, // all pairs; one query, which finds its own box too
		Broadphase: {0, 3}, // no news; three contacts begin
	} {
		p, err := NewPlayer(Config{Structure: structure}, Script[float32, vec]{World: w.World, Items: scene.Items(boxes)})
		require.NoError(t, err)
		for i, change := range []Change[float32, vec]{all, one} {
			_, found, err := Play(p, change)
			require.NoError(t, err)
			assert.Equal(t, want[i], found, structure)
		}
	}
}
