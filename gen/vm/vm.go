// Package vm is the small machine that kernels are written for. Each back end implements it once.
package vm

import (
	"fmt"
	"slices"
)

// Reg is a virtual 64-bit register.
type Reg int

// None is the absent register.
const None Reg = 0

// Imm is a constant.
type Imm int64

// Mem is the address Base + Index*Scale + Disp.
type Mem struct {
	Base, Index Reg
	Scale, Disp int
	Name        string // of what lies there; the assembly shows it beside each access
}

// At returns the address disp bytes past r.
func (r Reg) At(disp int) Mem { return Mem{Base: r, Disp: disp} }

// Elem returns the address of element i of the array at r.
func (r Reg) Elem(i Reg, size int) Mem { return Mem{Base: r, Index: i, Scale: size} }

// Plus returns the address disp bytes past m.
func (m Mem) Plus(disp int) Mem {
	m.Disp += disp
	return m
}

// Named returns the same address under a new name.
func (m Mem) Named(name string) Mem {
	m.Name = name
	return m
}

// Nth returns the address of element n of the array at m.
func (m Mem) Nth(n, size int) Mem { return m.Plus(n * size).Named(fmt.Sprintf("%s[%d]", m.Name, n)) }

// Elem returns the address of element i of the array at m, which must have no index yet.
func (m Mem) Elem(i Reg, size int) Mem {
	return m.Base.Elem(i, size).Plus(m.Disp).Named(m.Name + "[i]")
}

// Operand is a Reg, an Imm, or the eight bytes at a Mem.
type Operand interface{ operand() }

func (Reg) operand() {}
func (Imm) operand() {}
func (Mem) operand() {}

// Op is an operation on two integers.
type Op int

// The integer operations. The shifts take an Imm.
const (
	Add Op = iota
	Sub
	And
	Or
	Clear // a &^ b, where b is a Reg
	Shl
	Shr
)

// Cond is an unsigned comparison, or asks whether two integers have a bit in common.
type Cond int

// The conditions.
const (
	Eq Cond = iota
	Ne
	Lt
	Le
	Gt
	Ge
	AnyOf
	NoneOf
)

// Vec is one hardware vector. It may stand for a load that happens where it is used, so the
// registers of its address must keep their values until then.
type Vec int

// Row is eight lanes, in as many vectors as that takes.
type Row []Vec

// VecOp is a lane-wise operation on two vectors a and b.
type VecOp int

// The F operations work on floats of the kernel's width, the W operations on 32-bit words, the
// H operations on signed halves of words, and the B operations on unsigned bytes.
// Comparisons give a mask of all ones or all zeros.
const (
	FAdd VecOp = iota
	FSub
	FMul
	FDiv
	FMin // a < b ? a : b
	FMax // a > b ? a : b
	FEq  // false on NaN
	FLe  // false on NaN
	FLt  // false on NaN
	BitAnd
	BitOr
	BitXor
	BitClear // a &^ b
	WEq
	WGt // signed
	WAdd
	WMin // unsigned
	WMax // unsigned
	HSub
	HMax
	BMin
	BMax
	BPick // the bytes of a at the positions in b, within each sixteen; a position from 128 up gives 0
)

// Kernel is the head of an assembly function that takes three pointers.
type Kernel struct {
	Name      string
	Doc       string // a sentence without its subject and its full stop
	Args      [3]string
	FloatSize int // in bytes
}

// Machine emits one file of kernels.
type Machine interface {
	// Begin starts a kernel, and loads its arguments.
	Begin(k Kernel) (args [3]Reg)
	// Comment puts a line of text in the assembly.
	Comment(text string)
	// End returns from the kernel.
	End()
	// Source returns the file. It fails if a kernel runs out of registers: only WebAssembly spills.
	Source() (string, error)

	Scalars
	Vectors
}

// Scalars is integer arithmetic and control flow.
type Scalars interface {
	NewReg() Reg
	Set(dst Reg, src Operand)
	Do(op Op, dst, a Reg, b Operand)
	// Indexed returns base + i*size in a new register.
	Indexed(base Operand, i Reg, size int) Reg
	// LoadInto zero-extends size bytes.
	LoadInto(dst Reg, size int, from Mem)
	Store(size int, to Mem, src Reg)
	// Keep returns a value that stays the same: in a register if there are plenty, else where it is.
	Keep(from Mem) Operand
	// Base returns the same address in the form that is cheapest to use at several displacements.
	Base(m Mem) Mem
	Prefetch(m Mem)

	// CountLanes counts the ones of an eight-bit mask, and CountOnes those of 32 bits.
	CountLanes(bits Reg) Reg
	CountOnes(bits Reg) Reg
	// Lowest returns the position of the lowest one.
	Lowest(bits Reg) Reg
	// DropLowest clears the lowest one.
	DropLowest(bits Reg)

	Label(name string)
	Jump(label string)
	JumpIf(a Operand, c Cond, b Operand, label string)
	// SetIf sets dst to src without a branch.
	SetIf(dst, src, a Reg, c Cond, b Operand)
	// Choose returns yes or no in a new register, without a branch.
	Choose(yes, no, a Reg, c Cond, b Operand) Reg
	// IncIf adds one to dst without a branch, if a is zero (Eq) or if it is not (Ne).
	IncIf(dst, a Reg, c Cond)
}

// Vectors is arithmetic on lanes.
type Vectors interface {
	// VecSize is the bytes in a vector.
	VecSize() int
	LoadVec(from Mem) Vec
	// LoadPieces loads sixteen bytes from each of as many addresses as fill a vector, and does so now.
	LoadPieces(from []Mem) Vec
	// Splat repeats size bytes in every lane.
	Splat(size int, from Mem) Vec
	SplatWord(r Reg) Vec
	// Fill repeats a constant of size bytes.
	Fill(size int, bits uint64) Vec
	// Iota is the words 0 to 7.
	Iota() Row
	// ByteIota is the bytes 0 to 15, as often as they fit.
	ByteIota() Vec
	// Force loads v now.
	Force(v Vec) Vec
	// Hold loads v now if the kernel still has a register to spare for it.
	Hold(v Vec) Vec
	StoreVec(to Mem, v Vec)

	Vector(op VecOp, a, b Vec) Vec
	// Sqrt gives NaN for a float below zero. Like FDiv, it is correctly rounded on every back end.
	Sqrt(v Vec) Vec
	// Sharing keeps the lanes of a mask in which the words of a and b share a bit.
	Sharing(mask, a, b Vec) Vec
	// Zero returns a new accumulator, and OrInto adds to one.
	Zero() Vec
	OrInto(acc, v Vec)
	// Accumulate overwrites acc, which must have a register of its own, with v op acc. The op is WAdd,
	// BMin, BMax, FMin or FMax. The last two pass over a quiet NaN in v, and may give a zero either sign.
	Accumulate(op VecOp, acc, v Vec)
	// BySign picks each float from clear or set, by the sign bit of sign.
	BySign(sign, ifClear, ifSet Vec) Vec

	// Tops keeps the top word of each float, in an order that Reorder turns into that of the lanes, and back.
	Tops(floats Row) Row
	Reorder(words Row) Row
	// Widen turns a mask of words into one of floats.
	Widen(words Row) Row
	// NewBitmask starts to collect masks as bits.
	NewBitmask() Bitmask
	// AnyLane returns zero if no lane of a mask is set.
	AnyLane(mask Vec) Reg
	// Pack moves the words that an eight-bit mask selects to the front. Each word after them is the first word, or 0.
	Pack(bits Reg, words Row) Row
	// Partition returns a function that puts a row of words in the order
	// that Partitioned gives for an eight-bit mask.
	Partition(bits Reg) func(words Row) Row
	// Zip takes lanes of four or eight bytes in turn from a and from b. Within each sixteen bytes, it takes
	// those of half 0, the lower, or of half 1.
	Zip(laneSize, half int, a, b Vec) Vec
	// StoreZipped stores sixteen words, taken in turn from first and from second.
	StoreZipped(to Mem, first, second Row)
	// LeastWord returns the least unsigned word, in every lane and in a register.
	LeastWord(words Row) (Vec, Reg)
	// Fold leaves the FMin or FMax of floats, none NaN, in the first lane. A zero may have either sign.
	// With FAdd it leaves their sum, made by adding the upper half to the lower until one is left.
	Fold(op VecOp, floats Row) Vec
	StoreFirst(to Mem, v Vec)
	// SplatFirst repeats the first float in every lane, and SplatLane one of eight words.
	SplatFirst(v Vec) Vec
	SplatLane(words Row, lane int) Vec
	// SplatHalf repeats the first float, rounded toward zero, as halves. It must fit in one.
	SplatHalf(v Vec) Vec
	// Signs takes four rows of halves, the middle two swapped. It returns a bit for each lane that is
	// negative, and zero if no lane is zero.
	Signs(halves []Vec) (negative, someZero Reg)
}

// Bitmask turns 8, 32 or 64 mask lanes into as many bits, the first lowest.
type Bitmask interface {
	Add(mask Vec, laneSize int)
	Bits() Reg
}

// Selected lists the lanes that an eight-bit mask selects.
func Selected(mask int) (lanes []int) {
	for lane := range 8 {
		if mask>>lane&1 != 0 {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// Partitioned lists the words that a mask selects, and then the others, whose floats go last to first.
func Partitioned(mask, floatSize int) []int {
	words := Selected(mask)
	for _, word := range slices.Backward(Selected(^mask)) {
		words = append(words, word^(floatSize/4-1))
	}
	return words
}

// Repeat spreads size bytes of bits over eight.
func Repeat(size int, bits uint64) uint64 {
	if size == 4 {
		return bits<<32 | bits
	}
	return bits
}
