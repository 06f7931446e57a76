package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("tile", func() {
		kernel("tile", "func(rows, cols, diagonal, depth int, a *T, aAcross, aAlong int, b *T, bAlong int, c *T, cStride int, alpha, beta T, ahead *T)", tile).withNEON(tileNEON)
		kernel("substitute", "func(rows int, l *T, lAcross, lAlong int, x *T, xAlong int)", substitute)
	})
}

// A full tile is tileRows by tileVectors registers. simd.tileShapes must agree.
const tileVectors = 3

func (v vector) tileRows() int { return v.bytes / 8 }

// tile branches to code written for the tile's exact shape.
func tile(v vector) {
	rows, cols, diagonal := integer("rows"), integer("cols"), integer("diagonal")
	shape := func(rows, vectors int) string { return fmt.Sprintf("shape%dx%d", rows, vectors) }
	CMPQ(diagonal, cols)
	CMOVQGT(cols, diagonal)
	IMULQ(rows, diagonal)
	CMPQ(diagonal, U32(v.tileRows()*tileVectors*v.lanes()))
	JEQ(LabelRef("full"))
	for vectors := tileVectors; vectors > 0; vectors-- {
		narrower := label("narrower")
		CMPQ(cols, U32((vectors-1)*v.lanes()))
		JLE(LabelRef(narrower))
		for r := v.tileRows(); r > 0; r-- {
			CMPQ(rows, U32(r))
			JEQ(LabelRef(shape(r, vectors)))
		}
		Label(narrower)
	}
	JMP(LabelRef("end"))
	for vectors := tileVectors; vectors > 0; vectors-- {
		for r := v.tileRows(); r > 0; r-- {
			Label(shape(r, vectors))
			v.storeTile(v.multiplyTile(r, vectors, 1), true)
			JMP(LabelRef("end"))
		}
	}
	Label("full")
	v.prefetchTile()
	v.storeTile(v.multiplyTile(v.tileRows(), tileVectors, 4), false)
	Label("end")
}

func (v vector) prefetchTile() {
	c, stride := integer("c"), v.stride("cStride")
	for range v.tileRows() {
		for offset := 0; offset < tileVectors*v.bytes; offset += 64 {
			PREFETCHT0(Mem{Base: c, Disp: offset})
		}
		PREFETCHT0(Mem{Base: c, Disp: tileVectors*v.bytes - 1})
		ADDQ(stride, c)
	}
}

// spaced returns the addresses start + i·stride for i < count ≤ 8. They move with start.
func spaced(start, stride reg.Register, count int) []Mem {
	addresses := []Mem{{Base: start}}
	for i := 1; i < count; i++ {
		switch {
		case i == 1:
			addresses = append(addresses, Mem{Base: start, Index: stride, Scale: 1})
		case i%2 == 0:
			half := addresses[i/2]
			half.Scale *= 2
			addresses = append(addresses, half)
		default:
			multiple := GP64()
			IMUL3Q(U8(i), stride, multiple)
			addresses = append(addresses, Mem{Base: start, Index: multiple, Scale: 1})
		}
	}
	return addresses
}

// multiplyTile returns the registers that hold a·b. An unrolled loop also fetches depth elements from ahead.
func (v vector) multiplyTile(rows, vectors, unroll int) [][]value {
	a, aAlong, b, bAlong := integer("a"), v.stride("aAlong"), integer("b"), v.stride("bAlong")
	column, depth := spaced(a, v.stride("aAcross"), rows), integer("depth")
	sums := make([][]value, rows)
	for i := range sums {
		sums[i] = v.zeros(vectors)
	}
	rankOne := func() {
		row := v.loadRow(b, vectors)
		for i := range sums {
			factor := v.splat(column[i])
			for j := range row {
				v.addProduct(sums[i][j], factor, row[j])
			}
		}
		ADDQ(aAlong, a)
		ADDQ(bAlong, b)
	}
	if unroll > 1 {
		ahead, rounds := integer("ahead"), copyOf(depth)
		SHRQ(log2(unroll), rounds)
		ANDQ(U8(unroll-1), depth)
		repeat(rounds, func() {
			PREFETCHT1(Mem{Base: ahead})
			ADDQ(U8(unroll*int(v.size)), ahead)
			for range unroll {
				rankOne()
			}
		})
	}
	repeat(depth, rankOne)
	return sums
}

func (v vector) loadRow(from reg.Register, vectors int) []value {
	row := make([]value, vectors)
	for j := range row {
		row[j] = v.load(Mem{Base: from, Disp: j * v.bytes})
	}
	return row
}

// storeTile sets c = alpha·sums + beta·c, reading zeros in place of c if beta is 0.
func (v vector) storeTile(sums [][]value, masked bool) {
	c, cStride, alpha, beta := integer("c"), v.stride("cStride"), v.parameter("alpha"), v.parameter("beta")
	old, oldStride, betaBits := maskEdge(), GP64(), GP64()
	XORQ(oldStride, oldStride)
	VMOVQ(beta.AsX(), betaBits)
	pick(v, ADDL, ADDQ)(pick(v, betaBits.As32(), betaBits.As64()), pick(v, betaBits.As32(), betaBits.As64()))
	CMOVQNE(c, old)
	CMOVQNE(cStride, oldStride)
	var lanes, lastLanes reg.Register // the masks of this row, and of a row below the diagonal
	if masked {
		lanes, lastLanes = v.firstLanes(integer("diagonal")).Base, v.firstLanes(integer("cols")).Base
	}
	for _, row := range sums {
		if masked {
			CMPQ(lanes, lastLanes)
			CMOVQCS(lastLanes, lanes)
		}
		for j, sum := range row {
			var mask Op
			if masked {
				mask = v.maskAt(Mem{Base: lanes, Disp: j * v.bytes})
			}
			updated := v.mul(beta, v.loadMasked(Mem{Base: old, Disp: j * v.bytes}, mask))
			v.addProduct(updated, alpha, sum)
			v.storeMasked(Mem{Base: c, Disp: j * v.bytes}, mask, updated)
		}
		ADDQ(cStride, c)
		ADDQ(oldStride, old)
		if masked {
			SUBQ(U8(v.size), lanes)
		}
	}
}

func substitute(v vector) {
	l, lAcross, lAlong := integer("l"), v.stride("lAcross"), v.stride("lAlong")
	x, xAlong := integer("x"), v.stride("xAlong")
	target, solved := copyOf(x), GP64()
	XORQ(solved, solved)
	repeat(integer("rows"), func() {
		row, factor, earlier := v.loadRow(target, tileVectors), copyOf(l), copyOf(x)
		repeat(copyOf(solved), func() {
			multiple := v.splat(Mem{Base: factor})
			for j := range row {
				v.subProduct(row[j], multiple, Mem{Base: earlier, Disp: j * v.bytes})
			}
			ADDQ(lAlong, factor)
			ADDQ(xAlong, earlier)
		})
		pivot := v.splat(Mem{Base: factor})
		for j := range row {
			VMOVUPS(v.div(row[j], pivot), Mem{Base: target, Disp: j * v.bytes})
		}
		ADDQ(lAcross, l)
		ADDQ(xAlong, target)
		INCQ(solved)
	})
}
