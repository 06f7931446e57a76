package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Side says on which side of the unknown a triangular matrix stands.
type Side bool

// op(l)·x = b, or x·op(l) = b.
const (
	Left  Side = false
	Right Side = true
)

// triangleSide is the size up to which a triangle is used by substitution, from the level 2 cache.
const triangleSide = 288

// SolveTriangular replaces b by op(l)⁻¹·b (Left) or b·op(l)⁻¹ (Right). Only the lower triangle of l is read.
func SolveTriangular[T Float](t team.Team, side Side, op Op, l, b Matrix[T]) {
	n, systems := b.shape(Op(side))
	if l.Rows != n || l.Cols != n {
		panic("linalg: the shapes of a triangular system do not match")
	}
	// Each system is a column of b with op(l), or a row with op(l)ᵀ.
	backward := (op == Transposed) == (side == Left)
	switch {
	case n == 0 || systems == 0:
	case n > triangleSide:
		solveByHalves(t, side, op, backward, l, b)
	case side == Right && systems <= 2:
		for i := range systems {
			solveVector(backward, l, b.Row(i))
		}
	default:
		eachRange(staffed(t, n*n*systems), systems, simd.PanelWidth[T](), func(first, end int) {
			solveByPanels(side, backward, l, b, first, end)
		})
	}
}

func solveByHalves[T Float](t team.Team, side Side, op Op, backward bool, l, b Matrix[T]) {
	n, h := l.Rows, halve(l.Rows)
	early, corner, late := l.View(0, 0, h, h), l.View(h, 0, n-h, h), l.View(h, h, n-h, n-h)
	var solved, rest Matrix[T]
	if side == Left {
		solved, rest = b.View(0, 0, h, b.Cols), b.View(h, 0, n-h, b.Cols)
	} else {
		solved, rest = b.View(0, 0, b.Rows, h), b.View(0, h, b.Rows, n-h)
	}
	if backward {
		early, late, solved, rest = late, early, rest, solved
	}
	SolveTriangular(t, side, op, early, solved)
	if side == Left {
		Mul(t, -1, corner, op, solved, AsIs, 1, rest)
	} else {
		Mul(t, -1, solved, AsIs, corner, op, 1, rest)
	}
	SolveTriangular(t, side, op, late, rest)
}

// solveVector replaces x by l⁻¹x, or by l⁻ᵀx going backward.
func solveVector[T Float](backward bool, l Matrix[T], x []T) {
	if !backward {
		for i := range x {
			x[i] = (x[i] - simd.Dot(x[:i], l.Row(i))) / l.At(i, i)
		}
		return
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= l.At(i, i)
		simd.Axpy(-x[i], l.Row(i)[:i], x)
	}
}

// solveByPanels solves systems [first, end), packed so that each lane of a vector holds one.
func solveByPanels[T Float](side Side, backward bool, l, b Matrix[T], first, end int) {
	n, width := l.Rows, simd.PanelWidth[T]()
	memory := borrow[T](n * width)
	defer memory.release()
	panel, systems := memory.data, factorOf(b, Op(!side))
	for j := first; j < end; j += width {
		count := min(width, end-j)
		systems.pack(j, count, n, panel)
		simd.SolvePanel(l.Data, l.Stride, n, backward, panel)
		if side == Left {
			simd.CopyBlock(b.Data[j:], b.Stride, panel, width, n, count)
		} else {
			simd.Transpose(b.Data[j*b.Stride:], b.Stride, panel, width, n, count)
		}
	}
}

// InvertTriangular replaces lower-triangular l by its inverse, with zeros above the diagonal.
func InvertTriangular[T Float](t team.Team, l Matrix[T]) {
	n := l.Rows
	if n <= 24 {
		memory := borrow[T](n * n)
		defer memory.release()
		factor := Of(n, n, memory.data)
		factor.CopyFrom(l)
		l.setIdentity()
		SolveTriangular(t, Left, AsIs, factor, l)
		return
	}
	h := halve(n)
	early, corner, late := l.View(0, 0, h, h), l.View(h, 0, n-h, h), l.View(h, h, n-h, n-h)
	SolveTriangular(t, Right, AsIs, early, corner)
	SolveTriangular(t, Left, AsIs, late, corner)
	for i := range corner.Rows {
		simd.Scale(-1, corner.Row(i))
	}
	l.View(0, h, h, n-h).Zero()
	InvertTriangular(t, early)
	InvertTriangular(t, late)
}

// setIdentity puts ones on the diagonal of m and zeros elsewhere.
func (m Matrix[T]) setIdentity() {
	m.Zero()
	for i := range min(m.Rows, m.Cols) {
		m.Set(i, i, 1)
	}
}
