package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// An assembler writes one arm64 function as text, since avo knows only amd64.
type assembler struct {
	strings.Builder
	size      precision
	signature *gotypes.Signature
	frame     int // bytes of stack in use
}

// withNEON gives the kernel a version for arm64. The body need not return.
func (d *definition) withNEON(body func(*assembler)) *definition {
	d.neon = body
	return d
}

func writeNEON(path string) {
	text := generated + "//go:build !purego\n\n#include \"textflag.h\"\n"
	for _, d := range definitions {
		if d.neon == nil {
			continue
		}
		for _, p := range d.precisions() {
			signature, err := gotypes.ParseSignature(d.concrete(p))
			check(err)
			a := &assembler{size: p, signature: signature}
			labels = 0 // they are local to a function
			d.neon(a)
			text += fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $%d-%d\n%s\tRET\n", d.symbol(p, "NEON"), a.frame, signature.Bytes(), a)
		}
	}
	check(os.WriteFile(path, []byte(text), 0o644))
}

// emit writes an instruction. In it, "~" stands for the precision's letter, as in
// FADD~, ".T" for a register's arrangement, and "@" for the size of an element.
func (a *assembler) emit(format string, operands ...any) {
	letter, arrangement := "D", ".D2"
	if a.size == single {
		letter, arrangement = "S", ".S4"
	}
	replacer := strings.NewReplacer("~", letter, ".T", arrangement, "@", fmt.Sprint(int(a.size)))
	fmt.Fprintf(&a.Builder, "\t%s\n", replacer.Replace(fmt.Sprintf(format, operands...)))
}

func (a *assembler) label(name string) { fmt.Fprintf(&a.Builder, "\n%s:\n", name) }

func (a *assembler) lanes() int { return 16 / int(a.size) }

func address(c gotypes.Component) string {
	resolved, err := c.Resolve()
	check(err)
	return resolved.Addr.Asm()
}

func (a *assembler) param(name string) gotypes.Component { return a.signature.Params().Lookup(name) }

// integer loads an integer, a pointer or part of a slice into register Rr.
func (a *assembler) integer(c gotypes.Component, r int) { a.emit("MOVD %s, R%d", address(c), r) }

// stride loads a parameter that counts elements into Rr, as bytes.
func (a *assembler) stride(name string, r int) {
	a.integer(a.param(name), r)
	a.emit("LSL $%d, R%d", log2(int(a.size)), r)
}

// splat fills Vv with a floating-point parameter.
func (a *assembler) splat(name string, v int) {
	a.emit("FMOV~ %s, F%d", address(a.param(name)), v)
	a.emit("VDUP V%d.~[0], V%[1]d.T", v)
}

// zero clears count registers from Vfirst.
func (a *assembler) zero(first, count int) {
	for v := first; v < first+count; v++ {
		a.emit("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
}

// four names the list of four registers from Vfirst.
func four(first int) string {
	return fmt.Sprintf("[V%d.T, V%d.T, V%d.T, V%d.T]", first, first+1, first+2, first+3)
}

// countDown emits a loop that runs body while Rr is at least step, and takes step off each time.
func (a *assembler) countDown(r, step int, body func()) {
	loop, done := label("loop"), label("done")
	a.emit("CMP $%d, R%d", step, r)
	a.emit("BLT %s", done)
	a.label(loop)
	body()
	a.emit("SUB $%d, R%d", step, r)
	a.emit("CMP $%d, R%d", step, r)
	a.emit("BGE %s", loop)
	a.label(done)
}
