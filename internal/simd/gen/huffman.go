package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("huffman", func() {
		kernel("decodeHuffman", "func(memory []uint16, bits []int, src []byte, rounds int)", decodeHuffman)
		kernel("highBytes", "func(dst []byte, src []uint16)", highBytes)
	})
}

// decodeHuffman keeps each stream's next bits at the top of a register, above a
// single 1 whose position tells how many have been used. The constants are those of huffman.go in package simd.
func decodeHuffman(vector) {
	const (
		streams, codeBits, round = 8, 11, 5
		tableBytes, runBytes     = 2 << codeBits, 2 * 128 * round
	)
	var windows [streams]reg.GPVirtual
	var addresses [streams]operand.Mem // of the eight bytes that each window was loaded from
	end := build.AllocLocal(8)
	for k := range windows {
		windows[k], addresses[k] = build.GP64(), build.AllocLocal(8)
		bit, address := build.GP64(), build.GP64()
		build.MOVQ(operand.Mem{Base: base("bits"), Disp: 8 * k}, bit)
		build.LEAQ(operand.Mem{Base: bit, Disp: 7 - 64}, address)
		build.SARQ(operand.Imm(3), address)
		build.ADDQ(base("src"), address)
		build.MOVQ(address, addresses[k])
		build.NEGQ(bit)
		build.ANDQ(operand.Imm(7), bit)
		build.MOVQ(operand.U32(1), windows[k])
		build.SHLXQ(bit, windows[k], windows[k])
	}
	tables, out, unused := base("memory"), base("memory"), build.GP64()
	size := integer("rounds")
	build.IMUL3Q(operand.Imm(2*round), size, size)
	build.ADDQ(out, size)
	build.MOVQ(size, end)
	build.MOVQ(operand.U32(64-codeBits), unused)

	build.Label("round")
	for k, window := range windows {
		used, bytes := build.GP64(), build.GP64()
		build.TZCNTQ(window, used)
		build.MOVQ(used, bytes)
		build.SHRQ(operand.Imm(3), bytes)
		build.MOVQ(addresses[k], window)
		build.SUBQ(bytes, window)
		build.MOVQ(window, addresses[k])
		build.PREFETCHT0(operand.Mem{Base: window, Disp: -128})
		build.MOVQ(operand.Mem{Base: window}, window)
		build.ANDL(operand.Imm(7), used.As32())
		build.ORQ(operand.Imm(1), window)
		build.SHLXQ(used, window, window)
	}
	for i := range round {
		for k, window := range windows {
			entry := build.GP64()
			build.SHRXQ(unused, window, entry)
			build.MOVWLZX(operand.Mem{Base: tables, Index: entry, Scale: 2, Disp: k / 4 * tableBytes}, entry.As32())
			build.SHLXQ(entry, window, window)
			build.MOVW(entry.As16(), operand.Mem{Base: out, Disp: 2*tableBytes + k*runBytes + 2*i})
		}
	}
	build.ADDQ(operand.Imm(2*round), out)
	build.CMPQ(out, end)
	build.JB(operand.LabelRef("round"))

	for k, window := range windows {
		bit := build.GP64()
		build.MOVQ(addresses[k], bit)
		build.SUBQ(base("src"), bit)
		build.SHLQ(operand.Imm(3), bit)
		build.ADDQ(operand.Imm(64), bit)
		build.TZCNTQ(window, window)
		build.SUBQ(window, bit)
		build.MOVQ(bit, operand.Mem{Base: base("bits"), Disp: 8 * k})
	}
}

// highBytes takes a length that is a positive multiple of 32.
func highBytes(vector) {
	dst, src, count := base("dst"), base("src"), length("dst")
	low, high := build.YMM(), build.YMM()
	build.Label("loop")
	build.VMOVDQU(operand.Mem{Base: src}, low)
	build.VMOVDQU(operand.Mem{Base: src, Disp: 32}, high)
	build.VPSRLW(operand.Imm(8), low, low)
	build.VPSRLW(operand.Imm(8), high, high)
	build.VPACKUSWB(high, low, low)
	build.VPERMQ(operand.Imm(0b11_01_10_00), low, low)
	build.VMOVDQU(low, operand.Mem{Base: dst})
	build.PREFETCHT0(operand.Mem{Base: dst, Disp: 640}) // where the next call writes
	build.ADDQ(operand.Imm(64), src)
	build.ADDQ(operand.Imm(32), dst)
	build.SUBQ(operand.Imm(32), count)
	build.JA(operand.LabelRef("loop"))
}
