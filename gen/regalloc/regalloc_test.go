package regalloc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/gen/regalloc"
	"github.com/broadside/broadside/gen/vm"
)

const a, b, c vm.Reg = 1, 2, 3

func def(r vm.Reg) regalloc.Instruction     { return regalloc.Instruction{Defs: []vm.Reg{r}} }
func use(rs ...vm.Reg) regalloc.Instruction { return regalloc.Instruction{Uses: rs} }

// three describes a, b and c, all of one class.
func three(registers ...int) []regalloc.Virtual {
	class := &regalloc.Class{Name: "integer", Registers: registers}
	return []regalloc.Virtual{a: {Class: class}, b: {Class: class}, c: {Class: class}}
}

func allocate(t *testing.T, virtuals []regalloc.Virtual, code ...regalloc.Instruction) []int {
	t.Helper()
	physical, err := regalloc.Allocate(virtuals, code)
	require.NoError(t, err)
	return physical[a:]
}

func TestADeadRegisterIsReused(t *testing.T) {
	assert.Equal(t, []int{5, 7, 5}, allocate(t, three(5, 7), def(a), def(b), use(a), def(c), use(b, c)))
}

func TestALoopKeepsARegisterLive(t *testing.T) {
	loop := regalloc.Instruction{Label: "loop"}
	again := regalloc.Instruction{Target: "loop"}
	physical := allocate(t, three(0, 1), def(a), loop, use(a), def(b), use(b), again)
	assert.NotEqual(t, physical[0], physical[1])
}

func TestClassesDoNotInterfere(t *testing.T) {
	virtuals := three(0)
	virtuals[b].Class = &regalloc.Class{Name: "vector", Registers: []int{0}}
	assert.Equal(t, []int{0, 0, 0}, allocate(t, virtuals, def(a), def(b), use(a, b)))
}

func TestACopySharesARegisterUnlessBothSidesLive(t *testing.T) {
	move := regalloc.Instruction{Defs: []vm.Reg{c}, Uses: []vm.Reg{b}, Copy: true}
	assert.Equal(t, []int{0, 1, 1}, allocate(t, three(0, 1), def(a), def(b), use(a), move, use(c)))
	assert.Equal(t, []int{0, 1, 0}, allocate(t, three(0, 1), def(a), def(b), use(a), move, use(b, c)))
}

func TestAPairIsAdjacent(t *testing.T) {
	virtuals := three(0, 2, 3)
	virtuals[c].Next = a
	assert.Equal(t, []int{3, 0, 2}, allocate(t, virtuals, def(a), def(b), def(c), use(a, b, c)))
}

func TestNothingIsSpilled(t *testing.T) {
	_, err := regalloc.Allocate(three(0, 1), []regalloc.Instruction{def(a), def(b), def(c), use(a, b, c)})
	require.EqualError(t, err, "out of integer registers")
}

func TestALabelThatComesTwiceIsRefused(t *testing.T) {
	label := regalloc.Instruction{Label: "part"}
	_, err := regalloc.Allocate(three(0, 1), []regalloc.Instruction{def(a), label, use(a), label})
	assert.ErrorContains(t, err, "the label part comes twice")
}
