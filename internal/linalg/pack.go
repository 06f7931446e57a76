package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A factor is one side of a product: a matrix where it lies, or panels that are already packed.
type factor[T Float] struct {
	simd.Panels[T]
	packed bool
}

// factorOf returns op(m) as a factor whose sums run along its rows.
func factorOf[T Float](m Matrix[T], op Op) factor[T] {
	across, along := m.Stride, 1
	if op == Transposed {
		across, along = along, across
	}
	return factor[T]{Panels: simd.Panels[T]{Data: m.Data, Across: across, Along: along, Next: across * simd.PanelWidth[T]()}}
}

// deeper drops the first k terms of the sums.
func (f factor[T]) deeper(k int) factor[T] {
	f.Data = f.Data[k*f.Along:]
	return f
}

// packStreams is the number of rows of a matrix that are read side by side, few enough for the processor to prefetch.
const packStreams = 16

// pack returns count indices from first as packed panels, copying them to memory if need be.
func (f factor[T]) pack(first, count, depth int, memory []T) simd.Panels[T] {
	from := f.From(first)
	if f.packed {
		return from
	}
	width, to := simd.PanelWidth[T](), simd.Packed(memory, depth)
	if count%width != 0 { // stale numbers in the unused lanes could be subnormal, and slow
		clear(memory[count/width*to.Next:][:to.Next])
	}
	if f.Along == 1 {
		for i := 0; i < count; i += width {
			simd.Transpose(memory[i*depth:], width, from.Data[i*f.Across:], f.Across, min(width, count-i), depth)
		}
		return to
	}
	for k := 0; k < depth; k += packStreams {
		for i := 0; i < count; i += width {
			simd.CopyBlock(memory[i*depth+k*width:], width, from.Data[k*f.Along+i:], f.Along, min(packStreams, depth-k), min(width, count-i))
		}
	}
	return to
}

// transposeSide is the side of the squares in which a matrix is transposed.
const transposeSide = 64

// Transpose sets dst = srcᵀ. They must not overlap.
func Transpose[T Float](t team.Team, src, dst Matrix[T]) {
	if src.Rows != dst.Cols || src.Cols != dst.Rows {
		panic("linalg: the shapes of a transpose do not match")
	}
	if t = staffed(t, src.Rows*src.Cols*elementWork); t.Workers() == 1 {
		transposeBySquares(src, dst)
		return
	}
	eachRange(t, dst.Rows, transposeSide, func(first, end int) {
		transposeBySquares(src.View(0, first, src.Rows, end-first), dst.View(first, 0, end-first, dst.Cols))
	})
}

func transposeBySquares[T Float](src, dst Matrix[T]) {
	for j := 0; j < src.Cols; j += transposeSide {
		for i := 0; i < src.Rows; i += transposeSide {
			simd.Transpose(dst.Data[j*dst.Stride+i:], dst.Stride, src.Data[i*src.Stride+j:], src.Stride,
				min(transposeSide, src.Rows-i), min(transposeSide, src.Cols-j))
		}
	}
}

// Mirror copies the lower triangle of c to the upper.
func Mirror[T Float](t team.Team, c Matrix[T]) {
	const side = 32
	n := c.Rows
	staffed(t, n*n*elementWork/2).Each(ceilDiv(n, side), func(_, band int) {
		first, end := band*side, min(n, (band+1)*side)
		for i := first; i < end; i++ {
			for j := first; j < i; j++ {
				c.Set(j, i, c.At(i, j))
			}
		}
		transposeBySquares(c.View(end, first, n-end, end-first), c.View(first, end, end-first, n-end))
	})
}
