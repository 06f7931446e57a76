package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A block of b is packed to stay in the level 2 cache, while strips of a pass through level 1.
const (
	blockDepth  = 256
	blockPanels = 10 // panels of b in a block
	packedRows  = 48 // rows of a that are packed at once, if they must be
)

// byBlocks cuts c among the workers. Every element sums its terms in order,
// step at a time, so the cut does not change the rounding.
func (p product[T]) byBlocks(t team.Team, step int) {
	width, rows, cols := simd.PanelWidth[T](), p.c.Rows, p.c.Cols
	t = staffed(t, rows*cols*(p.depth+elementWork))
	across := ceilDiv(cols, blockPanels*width)
	if t.Workers() > 1 {
		p.byWorkers(t, step, across)
		return
	}
	for j := range across {
		firstCol, endCol := part(cols, across, j, width)
		p.region(t, step, p.firstRow(firstCol), rows, firstCol, endCol)
	}
}

// firstRow returns the first row of c that is wanted in a column.
func (p product[T]) firstRow(col int) int {
	if p.lower {
		return col
	}
	return 0
}

// byWorkers prefers to cut the columns, since each cut of the rows packs b once more.
func (p product[T]) byWorkers(t team.Team, step, across int) {
	width, rows, cols := simd.PanelWidth[T](), p.c.Rows, p.c.Cols
	if across > 1 || cols > rows {
		across = min(roundUp(across, t.Workers()), ceilDiv(cols, width))
	}
	down := min(ceilDiv(4*t.Workers(), across), ceilDiv(rows, 8*packedRows))
	if p.b.packed || across*down < t.Workers() || p.lower && across*down < 2*t.Workers() {
		down = min(ceilDiv(4*t.Workers(), across), ceilDiv(rows, width))
	}
	t.Each(across*down, func(_, piece int) {
		firstCol, endCol := part(cols, across, piece/down, width)
		top := p.firstRow(firstCol)
		firstRow, endRow := part(rows-top, down, down-1-piece%down, width)
		if firstRow < endRow {
			p.region(t, step, top+firstRow, top+endRow, firstCol, endCol)
		}
	})
}

// region computes one rectangle of c, whose corner is at a multiple of the panel width.
func (p product[T]) region(t team.Team, step, firstRow, endRow, firstCol, endCol int) {
	cols, height := endCol-firstCol, endRow-firstRow
	var aMemory, bMemory []T
	if !p.b.packed {
		aSize, bSize := packedRows*step, roundUp(cols, simd.PanelWidth[T]())*step
		memory := borrow[T](bSize + aSize)
		defer memory.release()
		bMemory, aMemory = memory.data[:bSize], memory.data[bSize:]
	}
	// A strip of a is read in place unless its elements are far apart.
	inPlace := p.a.packed || p.a.Along == 1
	if !inPlace {
		height = packedRows
	}
	for k, beta := 0, p.beta; k < p.depth && t.Err() == nil; k, beta = k+step, 1 {
		depth := min(step, p.depth-k)
		b := p.b.deeper(k).pack(firstCol, cols, depth, bMemory)
		for i := firstRow; i < endRow; i += height {
			c := simd.Block[T]{Data: p.c.Data[i*p.c.Stride+firstCol:], Rows: min(height, endRow-i), Cols: cols, Stride: p.c.Stride, Diagonal: cols}
			if p.lower {
				c.Diagonal = i - firstCol + 1
			}
			a := p.a.deeper(k).From(i)
			if !inPlace {
				a = p.a.deeper(k).pack(i, c.Rows, depth, aMemory)
			}
			simd.MulPanels(p.alpha, a, b, depth, beta, c)
		}
	}
}
