package work

import (
	"errors"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/trees"
)

// Script is a simulation: where it begins, and what changes in each frame.
type Script[T broadside.Float, V broadside.Vec[T]] struct {
	World  broadside.Box[T, V]
	Items  []broadside.Item[T, V] // by rising id
	Static int32                  // the ids below this are static
	Next   func() Change[T, V]    // a change is valid until the next call
}

// Change is the edits of one frame, in the order in which they are made.
type Change[T broadside.Float, V broadside.Vec[T]] struct {
	Removed []int32
	Added   []broadside.Item[T, V]
	IDs     []int32 // of those that move, all in one call
	Boxes   []broadside.Box[T, V]
}

// Player plays frames on a structure, as a game would.
type Player[T broadside.Float, V broadside.Vec[T]] interface {
	// Edit makes a frame's edits.
	Edit(Change[T, V]) error
	// Find ends the frame. It finds what touches, and returns the number of results.
	Find(Change[T, V]) (int, error)
	// Searcher returns the structure.
	Searcher() trees.Searcher[T, V]
}

// NewPlayer returns a structure that holds the script's first items, and has found their pairs.
func NewPlayer[T broadside.Float, V broadside.Vec[T]](c Config, s Script[T, V]) (Player[T, V], error) {
	if c.Structure == Broadphase {
		return newPhasePlayer(c, s)
	}
	return newIndexPlayer(c, s)
}

// Play plays and times one frame.
func Play[T broadside.Float, V broadside.Vec[T]](p Player[T, V], c Change[T, V]) (lap measure.Lap, found int, err error) {
	start := measure.Now()
	if err := p.Edit(c); err != nil {
		return lap, 0, err
	}
	lap.Edits = measure.Now() - start
	found, err = p.Find(c)
	lap.Whole = measure.Now() - start
	return lap, found, err
}

// phasePlayer ends a frame with StepContacts.
type phasePlayer[T broadside.Float, V broadside.Vec[T]] struct {
	phase  *trees.Broadphase[T, V]
	static int32
}

func newPhasePlayer[T broadside.Float, V broadside.Vec[T]](c Config, s Script[T, V]) (Player[T, V], error) {
	phase, err := trees.NewBroadphase[T, V](c.bvhOptions())
	if err != nil {
		return nil, err
	}
	p := &phasePlayer[T, V]{phase: phase, static: s.Static}
	ids := make([]int32, len(s.Items))
	bodies := make([]trees.Body[T, V], len(s.Items))
	for i, item := range s.Items {
		ids[i] = item.ID
		bodies[i] = p.body(item)
	}
	if err := phase.AddAll(ids, bodies); err != nil {
		return nil, err
	}
	return p, Step(phase)
}

// Step steps a broad phase, and drops the events.
func Step[T broadside.Float, V broadside.Vec[T]](p *trees.Broadphase[T, V]) error {
	_, _, err := p.StepContacts()
	return err
}

func (p *phasePlayer[T, V]) body(item broadside.Item[T, V]) trees.Body[T, V] {
	return trees.Body[T, V]{Box: item.Box, Category: item.Category, Static: item.ID < p.static}
}

func (p *phasePlayer[T, V]) Edit(c Change[T, V]) error {
	if err := RemoveEach(p.phase, c.Removed...); err != nil {
		return err
	}
	for _, item := range c.Added {
		if err := p.phase.Add(item.ID, p.body(item)); err != nil {
			return err
		}
	}
	if len(c.IDs) == 0 {
		return nil
	}
	return p.phase.MoveAll(c.IDs, c.Boxes)
}

func (p *phasePlayer[T, V]) Find(Change[T, V]) (int, error) {
	began, ended, err := p.phase.StepContacts()
	return len(began) + len(ended), err
}

func (p *phasePlayer[T, V]) Searcher() trees.Searcher[T, V] { return p.phase }

// indexPlayer ends a frame with AppendPairs, or if few items changed with a box query for each.
type indexPlayer[T broadside.Float, V broadside.Vec[T]] struct {
	index  trees.Index[T, V]
	grid   *trees.Grid[T, V] // set if the index is one, as only a Grid knows static items
	static int32
	asker  Asker[T, V]
}

// fewShare is the part of the items under which a change counts as few.
const fewShare = 16

func newIndexPlayer[T broadside.Float, V broadside.Vec[T]](c Config, s Script[T, V]) (Player[T, V], error) {
	index, err := NewIndex(c, s.World)
	if err != nil {
		return nil, err
	}
	p := &indexPlayer[T, V]{index: index, static: s.Static, asker: Asker[T, V]{Of: index}}
	p.grid, _ = index.(*trees.Grid[T, V])
	if p.grid != nil && s.Static > 0 {
		err = errors.Join(index.Load(s.Items[s.Static:]), p.grid.InsertStatic(s.Items[:s.Static]...))
	} else {
		err = index.Load(s.Items)
	}
	p.asker.Pairs()
	return p, err
}

func (p *indexPlayer[T, V]) Edit(c Change[T, V]) error {
	if err := RemoveEach(p.index, c.Removed...); err != nil {
		return err
	}
	for i := range c.Added {
		if err := p.add(c.Added[i : i+1]); err != nil {
			return err
		}
	}
	if len(c.IDs) == 0 {
		return nil
	}
	return p.index.UpdateAll(c.IDs, c.Boxes)
}

func (p *indexPlayer[T, V]) add(one []broadside.Item[T, V]) error {
	if p.grid != nil && one[0].ID < p.static {
		return p.grid.InsertStatic(one...)
	}
	return InsertEach(p.index, one)
}

func (p *indexPlayer[T, V]) Find(c Change[T, V]) (int, error) {
	if (len(c.IDs)+len(c.Added))*fewShare >= p.index.Len() {
		return len(p.asker.Pairs()), nil
	}
	found, err := p.asker.BoxBatches(c.Boxes)
	for _, item := range c.Added {
		found.Hits += p.asker.List(broadside.InBox(item.Box))
	}
	return found.Hits, err
}

func (p *indexPlayer[T, V]) Searcher() trees.Searcher[T, V] { return p.index }
