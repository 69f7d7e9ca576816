package ids

// MaxPage is the most entries in a page.
const MaxPage = maxPage

// Work returns how many entries the table's edits have moved, cleared or looked over.
func (t *Table[E]) Work() int { return t.work + t.hashed.work }

// Hashed returns the number of ids outside the dense part.
func (t *Table[E]) Hashed() int { return t.hashed.n }

// Colliding returns n high ids whose hashes share some first bits.
func Colliding(n int, bits uint8) (all []int32) {
	for id := int32(1 << 20); len(all) < n; id++ {
		if prefix(hash(id, 0), bits) == 0 {
			all = append(all, id)
		}
	}
	return all
}

// MeanSteps returns how far a hashed id lies from its home, on average.
func (t *Table[E]) MeanSteps() float64 {
	total := 0
	for _, p := range t.hashed.pages {
		for i, e := range p.entries {
			if e.used() {
				total += steps(home(hash(e.id(), t.hashed.salt), len(p.entries)), i, len(p.entries))
			}
		}
	}
	return float64(total) / float64(max(1, t.hashed.n))
}
