package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Op says how a matrix enters an operation.
type Op bool

// The matrix itself, or its transpose.
const (
	AsIs       Op = false
	Transposed Op = true
)

// shape returns the shape of op(m).
func (m Matrix[T]) shape(op Op) (rows, cols int) {
	if op == Transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// Mul sets c = alpha·op(a)·op(b) + beta·c. With beta = 0, c is not read. c must not overlap a or b.
func Mul[T Float](t team.Team, alpha T, a Matrix[T], opA Op, b Matrix[T], opB Op, beta T, c Matrix[T]) {
	newProduct(alpha, a, opA, b, opB, beta, c, false).compute(t)
}

// Syrk sets the lower triangle of c to that of alpha·op(a)·op(a)ᵀ + beta·c. The rest of c is untouched.
func Syrk[T Float](t team.Team, alpha T, a Matrix[T], op Op, beta T, c Matrix[T]) {
	newProduct(alpha, a, op, a, !op, beta, c, true).compute(t)
}

// A product is c = alpha·a·bᵀ + beta·c, or only its lower triangle.
type product[T Float] struct {
	alpha, beta T
	a, b        factor[T]
	depth       int // the length of each sum
	c           Matrix[T]
	lower       bool
}

func newProduct[T Float](alpha T, a Matrix[T], opA Op, b Matrix[T], opB Op, beta T, c Matrix[T], lower bool) product[T] {
	rows, depth := a.shape(opA)
	if inner, cols := b.shape(opB); inner != depth || rows != c.Rows || cols != c.Cols {
		panic("linalg: the shapes of a product do not match")
	}
	return product[T]{alpha: alpha, beta: beta, a: factorOf(a, opA), b: factorOf(b, !opB), depth: depth, c: c, lower: lower}
}

// thin is the most rows or columns for which packing the other factor would cost as much as using it.
const thin = 32

// compute picks a route by shape alone, since each route rounds differently.
func (p product[T]) compute(t team.Team) {
	rows, cols := p.c.Rows, p.c.Cols
	switch {
	case rows == 0 || cols == 0:
	case p.depth == 0:
		p.finish(func(int) []T { return nil })
	case min(rows, cols) == 1:
		p.byVector(t)
	case shares(rows*cols, p.depth) > 1:
		p.byShares(t)
	case rows <= thin && cols > 2*rows && p.b.Along == 1, cols <= thin && rows > 2*cols && p.a.Along != 1:
		p.byTranspose(t)
	default:
		p.byBlocks(t, evenStep(p.depth, blockDepth))
	}
}

// finish sets row i of c to alpha·sums(i) + beta·c. A nil row of sums stands for zeros.
func (p product[T]) finish(sums func(i int) []T) {
	for i := range p.c.Rows {
		row := p.c.Row(i)
		if p.lower {
			row = row[:i+1]
		}
		if p.beta == 0 {
			clear(row)
		} else if p.beta != 1 {
			simd.Scale(p.beta, row)
		}
		if sum := sums(i); sum != nil {
			simd.Axpy(p.alpha, sum[:len(row)], row)
		}
	}
}

// transposed returns the product that writes cᵀ into the given memory, and fills that from c if beta needs it.
func (p product[T]) transposed(t team.Team, memory []T) product[T] {
	c := Of(p.c.Cols, p.c.Rows, memory)
	if p.beta != 0 {
		Transpose(t, p.c, c)
	}
	p.a, p.b, p.c = p.b, p.a, c
	return p
}

// byTranspose computes cᵀ, for which the large factor lies the right way round.
func (p product[T]) byTranspose(t team.Team) {
	memory := borrow[T](p.c.Rows * p.c.Cols)
	defer memory.release()
	q := p.transposed(t, memory.data)
	q.byBlocks(t, evenStep(p.depth, blockDepth))
	Transpose(t, q.c, p.c)
}

// byVector computes a single row or column.
func (p product[T]) byVector(t team.Team) {
	n, matrix, vector := p.c.Rows, p.a, p.b
	if n == 1 {
		n, matrix, vector = p.c.Cols, p.b, p.a
	}
	memory := borrow[T](n + p.depth)
	defer memory.release()
	x, y := vector.Data, memory.data[:n]
	if vector.Along != 1 {
		x = memory.data[n:]
		for k := range p.depth {
			x[k] = vector.Data[k*vector.Along]
		}
	}
	if matrix.Along == 1 {
		MulVec(t, Matrix[T]{n, p.depth, matrix.Across, matrix.Data}, AsIs, x[:p.depth], y)
	} else {
		MulVec(t, Matrix[T]{p.depth, n, matrix.Along, matrix.Data}, Transposed, x[:p.depth], y)
	}
	if p.c.Stride == 1 && p.c.Cols == 1 { // a contiguous column is finished faster as a row
		p.c = Of(1, n, p.c.Data)
		p.lower = false
	}
	p.finish(Of(p.c.Rows, p.c.Cols, y).Row)
}

// shares returns into how many parts to cut long sums when the result is too small to divide among workers.
func shares(results, depth int) int {
	if results > 256*256 {
		return 1
	}
	return max(1, min(16, depth/8192))
}

// sumShares returns the sum, in a fixed order, of what add puts into zeroed memory for each share of [0, depth).
func sumShares[T Float](t team.Team, results, depth int, add func(share, first, end int, sums []T)) []T {
	sums := Matrix[T]{}.Resized(shares(results, depth), roundUp(results, 16))
	t.Each(sums.Rows, func(_, share int) {
		first, end := part(depth, sums.Rows, share, 1)
		add(share, first, end, sums.Row(share)[:results])
	})
	for share := 1; share < sums.Rows; share++ {
		simd.Add(sums.Row(0), sums.Row(0), sums.Row(share))
	}
	return sums.Row(0)[:results]
}

func (p product[T]) byShares(t team.Team) {
	rows, cols := p.c.Rows, p.c.Cols
	a, b, lower := p.a, p.b, p.lower
	sums := sumShares(t, rows*cols, p.depth, func(_, first, end int, sums []T) {
		q := product[T]{alpha: 1, a: a.deeper(first), b: b.deeper(first), depth: end - first, c: Of(rows, cols, sums), lower: lower}
		q.compute(t.Solo())
	})
	p.finish(Of(rows, cols, sums).Row)
}

// MulVec sets y = op(a)·x.
func MulVec[T Float](t team.Team, a Matrix[T], op Op, x, y []T) {
	if rows, cols := a.shape(op); rows != len(y) || cols != len(x) {
		panic("linalg: the shapes of a product do not match")
	}
	const unit = 64 // whole groups of rows, and whole vectors
	switch t = staffed(t, a.Rows*a.Cols*elementWork); {
	case op == Transposed && shares(len(y), len(x)) > 1 && len(y) > 0:
		copy(y, sumShares(t, len(y), len(x), func(_, first, end int, sums []T) {
			simd.AddRows(sums, a.Data[first*a.Stride:], a.Stride, x[first:end])
		}))
	case t.Workers() == 1:
		mulVecRange(a, op, x, y, 0, len(y))
	default:
		parts := min(t.Workers(), ceilDiv(len(y), unit))
		t.Each(parts, func(_, i int) {
			first, end := part(len(y), parts, i, unit)
			mulVecRange(a, op, x, y, first, end)
		})
	}
}

func mulVecRange[T Float](a Matrix[T], op Op, x, y []T, first, end int) {
	if op == AsIs {
		simd.DotRows(y[first:end], a.Data[first*a.Stride:], a.Stride, x)
		return
	}
	clear(y[first:end])
	simd.AddRows(y[first:end], a.Data[first:], a.Stride, x)
}
