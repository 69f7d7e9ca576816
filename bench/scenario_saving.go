//go:build !baseline

package main

import (
	"encoding"
	"errors"
	"slices"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/trees"
)

func init() {
	scenarios = append(scenarios,
		scenario{"saving", "MarshalBinary, and UnmarshalBinary into a new index, beside a Load of one", million, everyIndex, saving[vec2], saving[vec3]},
		scenario{"saving-contacts", "the same beside AddAll and a Step; the items are the bodies and contacts", million, onlyPhase, savingContacts[vec2], savingContacts[vec3]},
	)
}

func saving[V broadside.Vec[float32]](r *row) error {
	f := work.NewFixture(usual[V](r.size))
	index, err := f.Loaded(r.structure)
	if err != nil {
		return err
	}
	load := func() error {
		_, err := f.Loaded(r.structure)
		return err
	}
	open := func(data []byte) error {
		empty, err := work.NewIndex(r.config(), f.World)
		return errors.Join(err, empty.(encoding.BinaryUnmarshaler).UnmarshalBinary(data))
	}
	_, err = r.checkSaving(index.(encoding.BinaryMarshaler), load, open, r.size*int(unsafe.Sizeof(f.Items[0])))
	return err
}

func savingContacts[V broadside.Vec[float32]](r *row) error {
	ids := make([]int32, r.size)
	bodies := make([]trees.Body[float32, V], r.size)
	for i, box := range usual[V](r.size).Boxes {
		ids[i] = int32(i)
		bodies[i] = trees.Body[float32, V]{Box: box, Category: 1}
	}
	var loaded, opened *trees.Broadphase[float32, V]
	load := func() error {
		loaded = new(trees.Broadphase[float32, V])
		return errors.Join(loaded.AddAll(ids, bodies), work.Step(loaded))
	}
	open := func(data []byte) error {
		opened = new(trees.Broadphase[float32, V])
		return opened.UnmarshalBinary(data)
	}
	if err := load(); err != nil {
		return err
	}
	size := r.size*int(unsafe.Sizeof(broadside.Item[float32, V]{})) + len(slices.Collect(loaded.Contacts()))*int(unsafe.Sizeof(trees.Contact{}))
	data, err := r.checkSaving(loaded, load, open, size)
	if err != nil {
		return err
	}
	step := timed(r.size, func() int {
		began, _, failure := opened.StepContacts()
		err = errors.Join(err, failure)
		return len(began)
	})
	results, errStep := r.plan.Alternate(step.After(func() { err = errors.Join(err, open(data)) }))
	if errStep == nil {
		r.note("First step, an item", results[0].Best(), nanoseconds)
	}
	return errors.Join(err, errStep)
}

// checkSaving compares saving and opening with loading, and the bytes with those of the items. It returns the bytes.
func (r *row) checkSaving(source encoding.BinaryMarshaler, load func() error, open func([]byte) error, itemBytes int) (data []byte, err error) {
	save := func() (err error) {
		data, err = source.MarshalBinary()
		return err
	}
	results, err := r.plan.Alternate(
		measure.Timed(r.size, load),
		measure.Timed(r.size, save),
		measure.Timed(r.size, func() error { return open(data) }),
	)
	if err != nil {
		return nil, err
	}
	r.check("save / Load", timeRatio(results[1].Best(), results[0].Best()), atMost(0.333))
	r.check("open / Load", timeRatio(results[2].Best(), results[0].Best()), atMost(0.5))
	r.check("bytes / items", byteRatio(float64(len(data)), float64(itemBytes)), atMost(1.2))
	return data, nil
}
