package trees_test

import (
	"fmt"
	"log"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

type entity uint64

// tickState is what a tick hands to its readers. Nobody edits it.
type tickState struct {
	world *trees.Map2[entity, float32] // a Clone
	freed []int32                      // the ids of the entities that this tick deleted
}

// viewer follows some players. Each reader goroutine has its own, and must see every tick.
type viewer struct {
	players []entity // a player's position here is its id as a watcher
	watch   trees.Watch2[float32]
	before  *trees.Map2[entity, float32]

	watchers []int32
	views    []broadside.Query2[float32]
}

func (v *viewer) update(tick tickState, send func(to entity, event string, about entity)) error {
	v.watchers, v.views = v.watchers[:0], v.views[:0]
	for i, player := range v.players {
		if id, alive := tick.world.ID(player); alive {
			item, _ := tick.world.Index().Get(id)
			v.watchers = append(v.watchers, int32(i))
			v.views = append(v.views, broadside.InBox(item.Box.Expand(10)).Except(id))
		}
	}
	for _, id := range tick.freed {
		v.watch.Forget(id) // or a new entity with this id would pass for the old one
	}
	entered, left, err := v.watch.Step(tick.world.Index(), v.watchers, v.views)
	if err != nil {
		return err
	}
	for _, m := range left {
		about, _ := v.before.Key(m.ID) // the id may be another's by now
		send(v.players[m.Query], "loses", about)
	}
	for _, m := range entered {
		about, _ := tick.world.Key(m.ID)
		send(v.players[m.Query], "sees", about)
	}
	v.before = tick.world
	return nil
}

// A server names its entities by 64-bit handles. After each tick it hands a Clone to a reader
// goroutine, which tells the players what came into view and what left.
func ExampleWatch_interest() {
	const alice, bob, wolf, chest entity = 1 << 40, 2 << 40, 3 << 40, 4 << 40
	names := map[entity]string{alice: "Alice", bob: "Bob", wolf: "the wolf", chest: "the chest"}
	at := func(xs ...float32) (boxes []broadside.Box2[float32]) {
		for _, x := range xs {
			boxes = append(boxes, broadside.BoxAt2([2]float32{x, 0}, [2]float32{1, 1}))
		}
		return boxes
	}
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}

	ticks, done := make(chan tickState, 4), make(chan struct{})
	go func() {
		defer close(done)
		v := viewer{players: []entity{alice, bob}}
		for tick := range ticks {
			check(v.update(tick, func(to entity, event string, about entity) { fmt.Println(names[to], event, names[about]) }))
		}
	}()

	world, err := trees.NewMap[entity](trees.Index2[float32](new(trees.BVH2[float32])))
	check(err)
	check(world.SetAll([]entity{alice, bob, wolf}, at(0, 30, 5), []uint32{1, 1, 1}))
	ticks <- tickState{world: world.Clone()}

	// The wolf dies, and the chest that it drops gets its id.
	freed, _ := world.ID(wolf)
	world.Delete(wolf)
	check(world.SetAll([]entity{chest}, at(5), []uint32{1}))
	ticks <- tickState{world: world.Clone(), freed: []int32{freed}}

	check(world.MoveAll([]entity{alice, bob}, at(-20, 12)))
	ticks <- tickState{world: world.Clone()}
	close(ticks)
	<-done
	// Output:
	// Alice sees the wolf
	// Alice loses the wolf
	// Alice sees the chest
	// Alice loses the chest
	// Bob sees the chest
}
