package engine

// StepWork counts what a Broadphase has done, so that tests can check a cost without a clock.
type StepWork struct {
	Visits int64 // pairs of blocks, in the last step
	Looked int64 // old contacts, in the last step
	Placed int64 // items built or inserted, ever
}

// StepWork2F32 takes the Handle of a Broadphase in 2D and float32. Inlined, it would make its caller
// compile the engine.
//
//go:noinline
func StepWork2F32(h *Handle) StepWork {
	p := (*Broadphase[float32, [2]float32])(h.load())
	work := p.index.forest.Work
	return StepWork{Visits: p.visits, Looked: int64(p.contacts.Looked()), Placed: work.Built + work.Inserted}
}
