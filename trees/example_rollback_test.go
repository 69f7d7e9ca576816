package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

type match struct {
	level  trees.BVH2[float32]        // loaded once, and never copied
	actors trees.Broadphase2[float32] // all that a rollback must restore
	saved  [8]trees.Broadphase2[float32]
}

func (m *match) save(tick int)    { m.saved[tick%len(m.saved)].CopyFrom(&m.actors) }
func (m *match) restore(tick int) { m.actors.CopyFrom(&m.saved[tick%len(m.saved)]) }

// appendTouches appends each actor, as A, with each tile that it touches, as B.
func (m *match) appendTouches(dst []broadside.Pair) []broadside.Pair {
	return m.actors.AppendPairsWith(dst, &m.level)
}

// A level that never changes stays outside the state that is rolled back.
func ExampleBroadphase_CopyFrom_level() {
	squareAt := func(x, side float32) broadside.Box2[float32] {
		return broadside.BoxAt2([2]float32{x, 0}, [2]float32{side, side})
	}
	var m match
	for tile := range int32(100) {
		if err := m.level.Insert(tile, squareAt(16*float32(tile), 16), broadside.All); err != nil {
			log.Fatal(err)
		}
	}
	const hero = 7
	if err := m.actors.Add(hero, trees.Body2[float32]{Box: squareAt(2, 12), Category: broadside.All}); err != nil {
		log.Fatal(err)
	}

	m.save(0)
	if err := m.actors.MoveAll([]int32{hero}, []broadside.Box2[float32]{squareAt(50, 12)}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.appendTouches(nil))
	m.restore(0)
	fmt.Println(m.appendTouches(nil))
	// Output:
	// [{7 3}]
	// [{7 0}]
}
