package linalg

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// The matrix is scaled to have its largest element near 2^svdExponent, and a vector whose
// squared norm is then below negligibleSquares counts as 0. No square overflows or underflows.
const (
	svdExponent       = 470
	negligibleSquares = 0x1p-900
)

// A matrix is peeled if it has this many columns, and their lengths differ by less than this factor.
const (
	peeledOrder = 160
	peeledRange = 1e12
)

// SVD returns a = Σ valuesⱼ·uⱼ·vⱼᵀ for a square or tall a, which it leaves unchanged.
// The values descend, and uⱼ and vⱼ are the orthonormal rows of u and v.
//
// However the columns of a are scaled, each value has a relative error of about the roundoff times
// the condition number of a with unit columns.
func SVD(t team.Team, a Dense) (values []float64, u, v Dense, err error) {
	n := a.Cols
	if a.Rows < n {
		panic("linalg: the SVD of a wide matrix")
	}
	columns := New(n, a.Rows)
	Transpose(t, a, columns)
	if !simd.AllFinite(columns.Data) {
		return nil, Dense{}, Dense{}, ErrNoConvergence
	}
	exponent := svdExponent - exponentOf(simd.MaxAbs(columns.Data))
	scaleByPowerOfTwo(exponent, columns.Data)
	lengths, shortest := make([]float64, n), math.Inf(1)
	for k := range lengths {
		if lengths[k] = math.Ldexp(math.Sqrt(simd.SumSquares(columns.Row(k))), -exponent); simd.MaxAbs(columns.Row(k)) > 0 {
			shortest = min(shortest, lengths[k])
		}
	}
	decompose := rotate
	if n >= peeledOrder && slices.Max(lengths) < peeledRange*shortest {
		scaleByPowerOfTwo(-svdExponent, columns.Data)
		decompose, exponent = peel, exponent-svdExponent
	}
	if values, u, v, err = decompose(t, columns); err != nil {
		return nil, Dense{}, Dense{}, err
	}
	scaleByPowerOfTwo(-exponent, values)
	sharpen(t, a, lengths, values, u, v)
	return values, u, v, t.Err()
}

// rotate decomposes the matrix whose columns are the rows of columns, which it takes over.
// The method is QR with column pivoting and then one-sided Jacobi on the rows of R:
// Drmač and Veselić, "New fast and accurate Jacobi SVD algorithm" (2008).
func rotate(t team.Team, columns Dense) (values []float64, u, v Dense, err error) {
	// Rotating the rows of [R I] gives [Σ·V J], where R = Jᵀ·Σ·V.
	n := columns.Rows
	width := roundUp(n, 8)
	both := New(n, 2*width)
	r, rotations := both.View(0, 0, n, n), both.View(0, width, n, n)
	q := pivotedQR(t, columns, r)
	rotations.setIdentity()
	if err := orthogonalize(t, both, width); err != nil {
		return nil, Dense{}, Dense{}, err
	}

	for i := range n { // rotations through tiny angles have lengthened the rows a little
		simd.Scale(1/math.Sqrt(simd.SumSquares(rotations.Row(i))), both.Row(i))
	}

	values, u, v = make([]float64, n), New(n, columns.Cols), New(n, n)
	rank := 0
	for j, row := range byDescendingNorm(r) {
		copy(u.Row(j), rotations.Row(row))
		if squares := simd.SumSquares(r.Row(row)); squares >= negligibleSquares {
			values[j], rank = math.Sqrt(squares), j+1
			for i, x := range r.Row(row) {
				v.Set(j, q.order[i], x/values[j])
			}
		}
	}
	q.apply(t, u)
	completeBasis(t, v, rank)
	return values, u, v, nil
}

// sharpen takes out of each vⱼ the rounding that it holds of earlier vectors, as a·vⱼ shows it.
// Where the columns of a differ in scale, even that little of a long column would swamp a small value.
// lengths are the norms of those columns.
func sharpen(t team.Team, a Dense, lengths, values []float64, u, v Dense) {
	n := len(values)
	for reach := 1e4; n > 0 && reach < 1e40 && values[n-1]*reach < values[0]; reach *= 1e14 {
		shares := Product(t, Product(t, v, AsIs, a, Transposed), AsIs, u, Transposed)
		for j := range n {
			var noise float64 // the rounding of a·vⱼ itself, which says nothing about vⱼ
			for k, x := range v.Row(j) {
				noise += 8 * roundoff * math.Abs(x) * lengths[k]
			}
			for i, image := range shares.Row(j) {
				share := image / values[i]
				if i >= j || math.Abs(image) <= noise || !(math.Abs(share) < 1e-13) {
					share = 0
				}
				shares.Set(j, i, share)
			}
		}
		Mul(t, -1, shares, AsIs, v.Clone(), AsIs, 1, v)
	}
}

func byDescendingNorm(m Dense) []int {
	order, squares := make([]int, m.Rows), make([]float64, m.Rows)
	for i := range order {
		order[i], squares[i] = i, simd.SumSquares(m.Row(i))
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(squares[j], squares[i]) })
	return order
}

// completeBasis fills the zero rows that follow the first rank rows of v, which are orthonormal, so that all are.
func completeBasis(t team.Team, v Dense, rank int) {
	n := v.Rows
	if rank == n {
		return
	}
	q := pivotedQR(t, v.View(0, 0, rank, v.Cols).Clone(), New(rank, rank))
	v.View(rank, rank, n-rank, n-rank).setIdentity()
	q.apply(t, v.View(rank, 0, n-rank, v.Cols))
}

// A pivoted is the Q = H₀·H₁⋯ and the column order of a QR factorisation.
type pivoted struct {
	vectors Dense
	tau     []float64
	order   []int
}

// pivotedQR factorises the matrix whose columns are the rows of columns, taking the longest
// that remains at each step. It takes over their memory, and writes the upper triangle of r.
func pivotedQR(t team.Team, columns, r Dense) pivoted {
	n := columns.Rows
	q := pivoted{vectors: columns, tau: make([]float64, n), order: make([]int, n)}
	squares := make([]float64, n)
	for i := range n {
		q.order[i], squares[i] = i, simd.SumSquares(columns.Row(i))
	}
	for i := 0; i < n && t.Err() == nil; i++ {
		longest := i + slices.Index(squares[i:], slices.Max(squares[i:]))
		q.order[i], q.order[longest] = q.order[longest], q.order[i]
		column := columns.Row(i)
		swap(column, columns.Row(longest))
		column[i], q.tau[i] = householder(column[i], column[i+1:])
		for k := range i + 1 {
			r.Set(k, i, column[k])
			column[k] = 0
		}
		if q.tau[i] != 0 {
			column[i] = 1
		}
		eachRange(staffed(t, (n-i)*(len(column)-i)*elementWork), n-i-1, 1, func(first, end int) {
			for j := i + 1 + first; j <= i+end; j++ {
				rest := columns.Row(j)[i:]
				simd.Axpy(-q.tau[i]*simd.Dot(rest, column[i:]), column[i:], rest)
				squares[j] = simd.SumSquares(rest[1:])
			}
		})
	}
	return q
}

// apply replaces each row y by Q·y.
func (q pivoted) apply(t team.Team, rows Dense) {
	for end := len(q.tau); end > 0; end -= reflectorBlock {
		first := max(0, end-reflectorBlock)
		length := rows.Cols - first
		reflectRows(t, rows.View(0, first, rows.Rows, length), q.vectors.View(first, first, end-first, length), q.tau[first:end], Transposed)
	}
}
