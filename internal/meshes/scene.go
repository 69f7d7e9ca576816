package meshes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

// Scene is meshes in places: a BVH of their bounds. The zero value is empty.
type Scene[T broadside.Float, V broadside.Vec[T]] struct {
	tree      trees.BVH[T, V]  // its ids are positions in instances, so that a search looks nothing up
	instances []instance[T, V] // a free one has no mesh
	free      []int32
	positions map[int32]int32 // by id
	widest    widest[T, V]

	// The lists of MoveAll.
	moved  []int32
	places []placement[T, V]
	boxes  []broadside.Box[T, V]
}

// widest is the instance whose bounds had the longest sides when it was placed. It only steers searches,
// so it is not looked for anew when it goes.
type widest[T broadside.Float, V broadside.Vec[T]] struct {
	position int32
	span     T // the sum of those sides, or 0 if there is no such instance
	box      broadside.Box[T, V]
}

// consider takes note of an instance that was placed.
func (w *widest[T, V]) consider(position int32, box *broadside.Box[T, V]) {
	var span T
	for k := range len(box.Min) {
		span += box.Max[k] - box.Min[k]
	}
	if span > w.span || position == w.position {
		*w = widest[T, V]{position, span, *box}
	}
}

// Len returns the number of instances.
func (s *Scene[T, V]) Len() int { return len(s.positions) }

// Place adds an instance or replaces it.
func (s *Scene[T, V]) Place(id int32, m *Mesh[T, V], at *broadside.Transform[T, V], category uint32) error {
	switch {
	case id < 0:
		return refusal(id, "its id is negative")
	case m == nil:
		return refusal(id, "its mesh is nil")
	case category == 0:
		return refusal(id, "its category is 0")
	}
	in := instance[T, V]{mesh: m, id: id, category: category}
	var box broadside.Box[T, V]
	if err := in.plan(&in.placement, &box, at); err != nil {
		return err
	}
	if position, ok := s.positions[id]; ok {
		_, err := s.tree.Update(position, box)
		s.instances[position] = in
		s.widest.consider(position, &box)
		return errors.Join(err, s.tree.SetCategory(position, category))
	}

	position := int32(len(s.instances))
	if len(s.free) > 0 {
		position = s.free[len(s.free)-1]
	}
	if err := s.tree.Insert(position, box, category); err != nil {
		return fmt.Errorf("instance %d: %w", id, err)
	}
	if len(s.free) > 0 {
		s.instances[position], s.free = in, s.free[:len(s.free)-1]
	} else {
		s.instances = append(s.instances, in)
	}
	if s.positions == nil {
		s.positions = map[int32]int32{}
	}
	s.positions[id] = position
	s.widest.consider(position, &box)
	return nil
}

func refusal(id int32, cause string) error {
	return fmt.Errorf("%w: instance %d: %s", broadside.ErrInvalid, id, cause)
}

// plan checks a new transform, and sets p and box to what the instance would then have.
func (in *instance[T, V]) plan(p *placement[T, V], box *broadside.Box[T, V], at *broadside.Transform[T, V]) error {
	switch invertible := p.set(at); {
	case !p.enclose(box, &in.mesh.hull):
		return refusal(in.id, "its transform is not finite, or takes the mesh to infinity")
	case !invertible:
		return refusal(in.id, "its transform has no inverse")
	case p.steady:
		p.setRoundoff(&in.mesh.hull)
	}
	return nil
}

// MoveAll gives instances new transforms.
func (s *Scene[T, V]) MoveAll(ids []int32, at []broadside.Transform[T, V]) error {
	if len(ids) != len(at) {
		return fmt.Errorf("%w: %d transforms for %d ids", broadside.ErrInvalid, len(at), len(ids))
	}
	s.moved, s.places, s.boxes = resized(s.moved, len(ids)), resized(s.places, len(ids)), resized(s.boxes, len(ids))
	for i, id := range ids {
		// A caller mostly passes the list of the last frame.
		if last := s.moved[i]; int(last) >= len(s.instances) || s.instances[last].id != id || id < 0 {
			position, ok := s.positions[id]
			if !ok {
				return fmt.Errorf("%w: instance %d", broadside.ErrNotFound, id)
			}
			s.moved[i] = position
		}
		if err := s.instances[s.moved[i]].plan(&s.places[i], &s.boxes[i], &at[i]); err != nil {
			return err
		}
	}
	if err := s.tree.UpdateAll(s.moved, s.boxes); err != nil {
		return err
	}
	for i, position := range s.moved {
		s.instances[position].placement = s.places[i]
		if position == s.widest.position {
			s.widest.box = s.boxes[i]
		}
	}
	return nil
}

// resized returns a buffer with length n.
func resized[E any](buffer []E, n int) []E { return slices.Grow(buffer[:0], n)[:n] }

// Remove removes an instance, and reports whether it was there.
func (s *Scene[T, V]) Remove(id int32) bool {
	position, ok := s.positions[id]
	if ok {
		s.tree.Remove(position)
		delete(s.positions, id)
		if position == s.widest.position {
			s.widest.span = 0
		}
		s.instances[position], s.free = instance[T, V]{id: -1}, append(s.free, position)
	}
	return ok
}
