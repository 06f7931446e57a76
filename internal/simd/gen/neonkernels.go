package main

// The arm64 kernels name their registers, as the assembler has no allocator.

// twoSlices loads x into R0, y into R1 and the length into R2.
func (a *assembler) twoSlices() {
	a.integer(a.param("x").Base(), 0)
	a.integer(a.param("y").Base(), 1)
	a.integer(a.param("x").Len(), 2)
}

// dotNEON sums in V0–V7.
func dotNEON(a *assembler) {
	a.twoSlices()
	a.zero(0, 8)
	a.countDown(2, 8*a.lanes(), func() {
		for first := 0; first < 8; first += 4 {
			a.emit("VLD1.P 64(R0), %s", four(16))
			a.emit("VLD1.P 64(R1), %s", four(20))
			for j := range 4 {
				a.emit("VFMLA V%d.T, V%d.T, V%d.T", 16+j, 20+j, first+j)
			}
		}
	})
	a.countDown(2, a.lanes(), func() {
		a.emit("VLD1.P 16(R0), [V16.T]")
		a.emit("VLD1.P 16(R1), [V20.T]")
		a.emit("VFMLA V16.T, V20.T, V0.T")
	})
	a.emit("FMOV~ $1.0, F16") // Go's assembler has no vector addition of floats
	a.emit("VDUP V16.~[0], V16.T")
	for half := 4; half > 0; half /= 2 {
		for j := range half {
			a.emit("VFMLA V16.T, V%d.T, V%d.T", j+half, j)
		}
	}
	for lane := 1; lane < a.lanes(); lane++ {
		a.emit("VDUP V0.~[%d], V%d.T", lane, lane)
	}
	for lane := 1; lane < a.lanes(); lane++ {
		a.emit("FADD~ F%d, F0", lane)
	}
	a.countDown(2, 1, func() {
		a.emit("FMOV~.P @(R0), F1")
		a.emit("FMOV~.P @(R1), F2")
		a.emit("FMADD~ F1, F0, F2, F0")
	})
	a.emit("FMOV~ F0, %s", address(a.signature.Results().At(0)))
}

func axpyNEON(a *assembler) {
	a.twoSlices()
	a.splat("alpha", 0)
	a.countDown(2, 4*a.lanes(), func() {
		a.emit("VLD1.P 64(R0), %s", four(16))
		a.emit("VLD1 (R1), %s", four(20))
		for j := range 4 {
			a.emit("VFMLA V0.T, V%d.T, V%d.T", 16+j, 20+j)
		}
		a.emit("VST1.P %s, 64(R1)", four(20))
	})
	a.countDown(2, 1, func() {
		a.emit("FMOV~.P @(R0), F1")
		a.emit("FMOV~ (R1), F2")
		a.emit("FMADD~ F0, F2, F1, F2")
		a.emit("FMOV~.P F2, @(R1)")
	})
}

// neonTileRows is the height of a tile, which is four registers wide. simd.tileShapes must agree.
const neonTileRows = 4

// tileNEON sums a whole tile in V0–V15, with its shape in R10–R12.
// Rows past the end repeat the first, and are not stored.
func tileNEON(a *assembler) {
	for r, name := range []string{"rows", "cols", "diagonal"} {
		a.integer(a.param(name), 10+r)
	}
	multiplyTileNEON(a)
	a.integer(a.param("c"), 0)
	a.stride("cStride", 1)
	a.splat("alpha", 30)
	a.splat("beta", 31)
	a.emit("CMP R11, R12")
	a.emit("CSEL LT, R12, R11, R2")
	a.emit("MUL R10, R2")
	a.emit("CMP $%d, R2", neonTileRows*4*a.lanes())
	a.emit("BNE partial")
	storeTileNEON(a)
	a.emit("RET")
	a.label("partial")
	storePartialTileNEON(a)
}

// multiplyTileNEON walks the rows of a with R0–R3, and b with R5.
func multiplyTileNEON(a *assembler) {
	a.integer(a.param("a"), 0)
	a.stride("aAcross", 4)
	for i := 1; i < neonTileRows; i++ {
		a.emit("ADD R4, R%d, R%d", i-1, i)
		a.emit("CMP $%d, R10", i)
		a.emit("CSEL GT, R%d, R0, R%[1]d", i)
	}
	a.stride("aAlong", 4)
	a.integer(a.param("b"), 5)
	a.stride("bAlong", 6)
	a.integer(a.param("depth"), 7)
	a.zero(0, 4*neonTileRows)
	a.countDown(7, 1, func() {
		a.emit("VLD1.P (R5)(R6), %s", four(16))
		for i := range neonTileRows {
			a.emit("VLD1R.P (R%d)(R4), [V%d.T]", i, 20+i)
		}
		for i := range neonTileRows {
			for j := range 4 {
				a.emit("VFMLA V%d.T, V%d.T, V%d.T", 16+j, 20+i, 4*i+j)
			}
		}
	})
}

// storeTileNEON writes to R0, with stride R1, alpha in V30 and beta in V31.
func storeTileNEON(a *assembler) {
	a.emit("FCMP~ $(0.0), F31")
	for i := range neonTileRows {
		unread := label("unread")
		a.zero(20, 4)
		a.emit("BEQ %s", unread)
		a.emit("VLD1 (R0), %s", four(16))
		for j := range 4 {
			a.emit("VFMLA V31.T, V%d.T, V%d.T", 16+j, 20+j)
		}
		a.label(unread)
		for j := range 4 {
			a.emit("VFMLA V30.T, V%d.T, V%d.T", 4*i+j, 20+j)
		}
		a.emit("VST1.P %s, (R0)(R1)", four(20))
	}
}

// storePartialTileNEON spills the sums to the stack and writes them one at a time, rounding as storeTileNEON does.
func storePartialTileNEON(a *assembler) {
	a.frame = 64 * neonTileRows
	a.emit("MOVD $sums-%d(SP), R2", a.frame)
	a.emit("MOVD R2, R3")
	for i := range neonTileRows {
		a.emit("VST1.P %s, 64(R3)", four(4*i))
	}
	a.countDown(10, 1, func() {
		a.emit("CMP R11, R12")
		a.emit("CSEL LT, R12, R11, R5")
		a.emit("MOVD R2, R3")
		a.emit("MOVD R0, R4")
		a.countDown(5, 1, func() {
			a.zero(0, 1)
			a.emit("FCMP~ $(0.0), F31")
			a.emit("BEQ unread")
			a.emit("FMOV~ (R4), F0")
			a.emit("FMUL~ F31, F0")
			a.label("unread")
			a.emit("FMOV~.P @(R3), F1")
			a.emit("FMADD~ F30, F0, F1, F0")
			a.emit("FMOV~.P F0, @(R4)")
		})
		a.emit("ADD $64, R2")
		a.emit("ADD R1, R0")
		a.emit("ADD $1, R12")
	})
}
