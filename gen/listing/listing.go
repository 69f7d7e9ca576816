// Package listing lays out a file of Go assembly, in the same way for every back end.
package listing

import (
	"fmt"
	"strings"

	"github.com/broadside/broadside/gen/vm"
)

// Line is a label, a comment or an instruction.
type Line struct {
	Label   string
	Comment string
	Code    string
	Note    string // follows Code as a comment: the field that it reads or writes, say
}

// File is tables of constants, and then kernels. The zero value is empty.
type File struct {
	// SharedTables makes tables symbols of the package. The linker keeps one of each name.
	SharedTables bool

	data, text strings.Builder
	tables     map[string]bool
}

// Table adds read-only data, unless the file has some of that name. It returns its address, which is
// name<>(SB) unless tables are shared.
func (f *File) Table(name string, words ...uint64) string {
	symbol, flags := name+"<>", "RODATA|NOPTR"
	if f.SharedTables {
		symbol, flags = "·"+name+"Table", flags+"|DUPOK"
	}
	if f.tables[name] {
		return symbol + "(SB)"
	}
	if f.tables == nil {
		f.tables = map[string]bool{}
	}
	f.tables[name] = true
	f.data.WriteString("\n")
	for i, w := range words {
		fmt.Fprintf(&f.data, "DATA %s+%d(SB)/8, $0x%016x\n", symbol, 8*i, w)
	}
	fmt.Fprintf(&f.data, "GLOBL %s(SB), %s, $%d\n", symbol, flags, 8*len(words))
	return symbol + "(SB)"
}

// smallFrame is the bytes of stack that Go lets a function use without checking for room.
const smallFrame = 128

// Kernel adds a function that has no stack frame.
func (f *File) Kernel(k vm.Kernel, lines []Line) { f.KernelWithFrame(k, 0, lines) }

// KernelWithFrame adds a function with a stack frame of size bytes. The stack grows for it if need be.
func (f *File) KernelWithFrame(k vm.Kernel, size int, lines []Line) {
	flags := "NOSPLIT"
	if size > smallFrame {
		flags = "0"
	}
	fmt.Fprintf(&f.text, "\n// %s %s.\n", k.Name, k.Doc)
	fmt.Fprintf(&f.text, "TEXT ·%s(SB), %s, $%d-%d\n", k.Name, flags, size, 8*len(k.Args))
	afterCode := false
	for _, line := range lines {
		if afterCode && line.Code == "" {
			f.text.WriteString("\n")
		}
		f.text.WriteString(line.text() + "\n")
		afterCode = line.Code != ""
	}
}

func (l Line) text() string {
	switch {
	case l.Label != "":
		return l.Label + ":"
	case l.Comment != "":
		return "\t// " + l.Comment
	case l.Note != "":
		return fmt.Sprintf("\t%-36s // %s", l.Code, l.Note)
	}
	return "\t" + l.Code
}

// String returns the file.
func (f *File) String() string {
	return "#include \"textflag.h\"\n" + f.data.String() + f.text.String()
}
