package dispatch

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/asm"
	"github.com/broadside/broadside/fallback"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// These branch rather than call through a value, which would move their arguments to the heap.

// Scan runs [fallback.Scan] or its twin.
func Scan[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	if simd.Load() {
		asm.Scan(s, d, q)
	} else {
		fallback.Scan(s, d, q)
	}
}

// Walk runs [fallback.Walk] or its twin.
func Walk[T broadside.Float, V broadside.Vec[T]](s *abi.Walk, blocks []block.Block[T, V], q *query.Params[T, V]) {
	if simd.Load() {
		asm.Walk(s, blocks, q)
	} else {
		fallback.Walk(s, blocks, q)
	}
}

// Batch runs [fallback.Batch] or its twin.
func Batch[T broadside.Float, V broadside.Vec[T]](s *abi.Walk, blocks []block.Block[T, V], kind query.Kind, qs []query.Params[T, V]) {
	if simd.Load() {
		asm.Batch(s, blocks, kind, qs)
	} else {
		fallback.Batch(s, blocks, qs)
	}
}

// Nearest runs [fallback.Nearest] or its twin.
func Nearest[T broadside.Float, V broadside.Vec[T]](s *abi.Nearest, blocks []block.Block[T, V], q *query.Params[T, V]) {
	if simd.Load() {
		asm.Nearest(s, blocks, q)
	} else {
		fallback.Nearest(s, blocks, q)
	}
}

// Ordered runs [fallback.Ordered] or its twin.
func Ordered[T broadside.Float, V broadside.Vec[T]](s *abi.Ordered, blocks []block.Block[T, V], q *query.Params[T, V]) {
	if simd.Load() {
		asm.Ordered(s, blocks, q)
	} else {
		fallback.Ordered(s, blocks, q)
	}
}

// Cross runs [fallback.Cross] or its twin.
func Cross[T broadside.Float, V broadside.Vec[T]](s *abi.Cross, a, b []block.Block[T, V]) {
	if simd.Load() {
		asm.Cross(s, a, b)
	} else {
		fallback.Cross(s, a, b)
	}
}

// Refit runs [fallback.Refit] or its twin.
func Refit[T broadside.Float, V broadside.Vec[T]](s *abi.Refit, from, to []block.Block[T, V]) {
	if simd.Load() {
		asm.Refit(s, from, to)
	} else {
		fallback.Refit(s, from, to)
	}
}

// Place runs [fallback.Place] or its twin.
func Place[T broadside.Float, V broadside.Vec[T]](s *abi.Place, blocks []block.Block[T, V], box *broadside.Box[T, V]) {
	if simd.Load() {
		asm.Place(s, blocks, box)
	} else {
		fallback.Place(s, blocks, box)
	}
}

// Split runs [fallback.Split] or its twin.
func Split[T broadside.Float, V broadside.Vec[T]](s *abi.Split[T, V], blocks []block.Block[T, V], box *broadside.Box[T, V]) {
	if simd.Load() {
		asm.Split(s, blocks, box)
	} else {
		fallback.Split(s, blocks, box)
	}
}
