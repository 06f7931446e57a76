package linalg

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	gblas "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	glapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/team"
)

// Op says how a matrix enters an operation.
type Op bool

// The matrix itself, or its transpose.
const (
	AsIs       Op = false
	Transposed Op = true
)

// Side says on which side of the unknown a triangular matrix stands.
type Side bool

// op(l)·x = b, or x·op(l) = b.
const (
	Left  Side = false
	Right Side = true
)

func (m Matrix[T]) shape(op Op) (int, int) {
	if op {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

func trans(op Op) blas.Transpose {
	if op {
		return blas.Trans
	}
	return blas.NoTrans
}

// Mul sets c = alpha·op(a)·op(b) + beta·c. With beta = 0, c is not read.
func Mul[T Float](t team.Team, alpha T, a Matrix[T], opA Op, b Matrix[T], opB Op, beta T, c Matrix[T]) {
	_, k := a.shape(opA)
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	if k == 0 {
		for i := range c.Rows {
			for j := range c.Cols {
				c.Row(i)[j] *= beta
			}
		}
		return
	}
	switch d := any(c.Data).(type) {
	case []float64:
		gblas.Implementation{}.Dgemm(trans(opA), trans(opB), c.Rows, c.Cols, k, float64(alpha), any(a.Data).([]float64), a.Stride, any(b.Data).([]float64), b.Stride, float64(beta), d, c.Stride)
	case []float32:
		gblas.Implementation{}.Sgemm(trans(opA), trans(opB), c.Rows, c.Cols, k, float32(alpha), any(a.Data).([]float32), a.Stride, any(b.Data).([]float32), b.Stride, float32(beta), d, c.Stride)
	}
}

// Syrk sets the lower triangle of c to that of alpha·op(a)·op(a)ᵀ + beta·c. The rest of c is untouched.
func Syrk[T Float](t team.Team, alpha T, a Matrix[T], op Op, beta T, c Matrix[T]) {
	full := c.Clone()
	Mul(t, alpha, a, op, a, !op, beta, full)
	for i := range c.Rows {
		copy(c.Row(i)[:i+1], full.Row(i))
	}
}

// Cross adds ZᵀZ to the lower triangle of c, where zᵢⱼ = (xᵢⱼ − centreⱼ)·scaleⱼ·rootWeightsᵢ.
// Each of centre, scale and rootWeights may be nil.
func Cross[T Float](t team.Team, x Dense, centre, scale, rootWeights []float64, c Matrix[T]) {
	CrossBeside(t, x, Dense{Rows: x.Rows}, centre, scale, rootWeights, c, nil)
}

// CrossBeside is Cross for the matrix [x y]; centre and scale cover the columns of both.
// Unless sums is nil it also adds Σᵢ rootWeightsᵢ·zᵢⱼ, the weighted sum of each centred and scaled column, to sums[j].
func CrossBeside[T Float](t team.Team, x, y Dense, centre, scale, rootWeights []float64, c Matrix[T], sums []float64) {
	z := Matrix[T]{}.Resized(x.Rows, x.Cols+y.Cols)
	for i := range z.Rows {
		for j := range z.Cols {
			var v float64
			if j < x.Cols {
				v = x.At(i, j)
			} else {
				v = y.At(i, j-x.Cols)
			}
			if centre != nil {
				v -= centre[j]
			}
			if scale != nil {
				v *= scale[j]
			}
			w := 1.0
			if rootWeights != nil {
				w = rootWeights[i]
			}
			z.Set(i, j, T(v*w))
			if sums != nil {
				sums[j] += v * w * w
			}
		}
	}
	Syrk(t, 1, z, Transposed, 1, c)
}

// Mirror copies the lower triangle of c to the upper.
func Mirror[T Float](t team.Team, c Matrix[T]) {
	for i := range c.Rows {
		for j := range i {
			c.Set(j, i, c.At(i, j))
		}
	}
}

// Transpose sets dst = srcᵀ. They must not overlap.
func Transpose[T Float](t team.Team, src, dst Matrix[T]) {
	for i := range src.Rows {
		for j := range src.Cols {
			dst.Set(j, i, src.At(i, j))
		}
	}
}

// MulVec sets y = op(a)·x.
func MulVec[T Float](t team.Team, a Matrix[T], op Op, x, y []T) {
	clear(y)
	Mul(t, 1, Of(1, len(x), x), AsIs, a, !op, 0, Of(1, len(y), y))
}

// A PivotError reports that a matrix is not positive definite.
type PivotError struct {
	Pivot int // the first row whose pivot is not positive
}

func (e *PivotError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite at pivot %d", e.Pivot)
}

// Cholesky replaces the lower triangle of a by L, where a = L·Lᵀ. The upper triangle is neither read nor written.
// The error is a *PivotError or the team's.
func Cholesky[T Float](t team.Team, a Matrix[T]) error {
	for i := range a.Rows {
		ri := a.Row(i)
		for j := range i + 1 {
			s := ri[j]
			for k, v := range a.Row(j)[:j] {
				s -= ri[k] * v
			}
			if j < i {
				ri[j] = s / a.At(j, j)
			} else if s > 0 {
				ri[j] = T(math.Sqrt(float64(s)))
			} else {
				return &PivotError{i}
			}
		}
	}
	return nil
}

// SolveTriangular replaces b by op(l)⁻¹·b (Left) or b·op(l)⁻¹ (Right). Only the lower triangle of l is read.
func SolveTriangular[T Float](t team.Team, side Side, op Op, l, b Matrix[T]) {
	if b.Rows == 0 || b.Cols == 0 {
		return
	}
	s := blas.Left
	if side == Right {
		s = blas.Right
	}
	switch d := any(b.Data).(type) {
	case []float64:
		gblas.Implementation{}.Dtrsm(s, blas.Lower, trans(op), blas.NonUnit, b.Rows, b.Cols, 1, any(l.Data).([]float64), l.Stride, d, b.Stride)
	case []float32:
		gblas.Implementation{}.Strsm(s, blas.Lower, trans(op), blas.NonUnit, b.Rows, b.Cols, 1, any(l.Data).([]float32), l.Stride, d, b.Stride)
	}
}

// CholeskySolve replaces each row y of b by (l·lᵀ)⁻¹y.
func CholeskySolve[T Float](t team.Team, l, b Matrix[T]) {
	SolveTriangular(t, Right, Transposed, l, b)
	SolveTriangular(t, Right, AsIs, l, b)
}

// InvertTriangular replaces lower-triangular l by its inverse, with zeros above the diagonal.
func InvertTriangular[T Float](t team.Team, l Matrix[T]) {
	x := l.Clone()
	x.Zero()
	for i := range x.Rows {
		x.Set(i, i, 1)
	}
	SolveTriangular(t, Left, AsIs, l, x)
	l.CopyFrom(x)
}

// SymmetricNorm1 returns the 1-norm of the symmetric matrix whose lower triangle is in a.
func SymmetricNorm1[T Float](a Matrix[T]) float64 {
	var norm float64
	for i := range a.Rows {
		var s float64
		for j := range a.Rows {
			s += math.Abs(float64(a.At(max(i, j), min(i, j))))
		}
		norm = max(norm, s)
	}
	return norm
}

// CholeskyCondition estimates the 1-norm condition number of l·lᵀ, whose 1-norm is norm1.
func CholeskyCondition[T Float](l Matrix[T], norm1 float64) float64 {
	n := l.Rows
	if n == 0 {
		return 1
	}
	d := New(n, n)
	for i := range n {
		for j := range i + 1 {
			d.Set(i, j, float64(l.At(i, j)))
		}
	}
	return 1 / glapack.Implementation{}.Dpocon(blas.Lower, n, d.Data, n, norm1, make([]float64, 3*n), make([]int, n))
}

// ErrNoConvergence means that an eigenvalue or singular value iteration failed, which takes a NaN or an infinity.
var ErrNoConvergence = errors.New("the matrix decomposition did not converge")

// SymEigen returns the eigenvalues, ascending, and the eigenvectors, as rows,
// of the symmetric matrix whose lower triangle is in a. It destroys a.
func SymEigen(t team.Team, a Dense) (values []float64, vectors Dense, err error) {
	return Tridiagonalize(t, a).Eigen(t)
}

// Tridiagonal is the factorisation A = Q·T·Qᵀ of a symmetric matrix, with Q orthogonal and T tridiagonal.
// Its methods leave it unchanged.
type Tridiagonal struct {
	Diagonal, OffDiagonal []float64 // of T
	q                     Dense
}

// Tridiagonalize factorises the symmetric matrix whose lower triangle is in a. The result takes over all of a's memory.
func Tridiagonalize(t team.Team, a Dense) *Tridiagonal {
	n := a.Rows
	f := &Tridiagonal{make([]float64, n), make([]float64, max(n-1, 0)), a}
	if n > 0 {
		tau, work := make([]float64, n), make([]float64, 64*n)
		glapack.Implementation{}.Dsytrd(blas.Lower, n, a.Data, a.Stride, f.Diagonal, f.OffDiagonal, tau, work, len(work))
		glapack.Implementation{}.Dorgtr(blas.Lower, n, a.Data, a.Stride, tau, work, len(work))
	}
	return f
}

// ApplyQT replaces each row y of rows by Qᵀy.
func (f *Tridiagonal) ApplyQT(t team.Team, rows Dense) {
	Mul(t, 1, rows.Clone(), AsIs, f.q, AsIs, 0, rows)
}

// ApplyQ replaces each row y of rows by Q·y.
func (f *Tridiagonal) ApplyQ(t team.Team, rows Dense) {
	Mul(t, 1, rows.Clone(), AsIs, f.q, Transposed, 0, rows)
}

// Values returns the eigenvalues in ascending order.
func (f *Tridiagonal) Values(t team.Team) ([]float64, error) {
	values, _, err := f.Eigen(t)
	return values, err
}

// Eigen returns the eigenvalues of A, ascending, and its eigenvectors as rows.
func (f *Tridiagonal) Eigen(t team.Team) (values []float64, vectors Dense, err error) {
	n := f.q.Rows
	values, z, vectors := append([]float64{}, f.Diagonal...), f.q.Clone(), New(n, n)
	if n > 0 && !(glapack.Implementation{}).Dsteqr(lapack.EVOrig, n, values, append([]float64{}, f.OffDiagonal...), z.Data, n, make([]float64, 2*n)) {
		return nil, Dense{}, ErrNoConvergence
	}
	Transpose(t, z, vectors)
	return values, vectors, nil
}

// Project returns the eigenvalues of A, ascending, and the coordinates of each row of y in its eigenvectors:
// element (k, j) is the product of row k with eigenvector j. It never forms the eigenvectors, and leaves y unchanged.
func (f *Tridiagonal) Project(t team.Team, y Dense) (values []float64, coordinates Dense, err error) {
	values, vectors, err := f.Eigen(t)
	if err != nil {
		return nil, Dense{}, err
	}
	coordinates = New(y.Rows, y.Cols)
	Mul(t, 1, y, AsIs, vectors, Transposed, 0, coordinates)
	return values, coordinates, nil
}

// SolveShifted replaces each row y of rows by (A + lambda·I)⁻¹y.
// The error is a *PivotError if that matrix is not positive definite.
func (f *Tridiagonal) SolveShifted(t team.Team, lambda float64, rows Dense) error {
	l := New(f.q.Rows, f.q.Rows)
	for i, d := range f.Diagonal {
		l.Set(i, i, d+lambda)
		if i > 0 {
			l.Set(i, i-1, f.OffDiagonal[i-1])
		}
	}
	if err := Cholesky(t, l); err != nil {
		return err
	}
	f.ApplyQT(t, rows)
	CholeskySolve(t, l, rows)
	f.ApplyQ(t, rows)
	return nil
}

// QRUpdate replaces the square upper-triangular r by the R of the QR factorisation of r stacked on rows,
// which it destroys. Start from zeros. The diagonal may have either sign.
func QRUpdate(t team.Team, r, rows Dense) {
	n := r.Rows
	if n == 0 {
		return
	}
	s := New(n+rows.Rows, n)
	s.View(0, 0, n, n).CopyFrom(r)
	s.View(n, 0, rows.Rows, n).CopyFrom(rows)
	glapack.Implementation{}.Dgeqrf(s.Rows, n, s.Data, n, make([]float64, n), make([]float64, 64*n), 64*n)
	for i := range n {
		copy(r.Row(i)[i:], s.Row(i)[i:])
	}
}

// SVD returns a = Σ valuesⱼ·uⱼ·vⱼᵀ for a square or tall a, which it leaves unchanged.
// The values descend, and uⱼ and vⱼ are the rows of u and v.
func SVD(t team.Team, a Dense) (values []float64, u, v Dense, err error) {
	if a.Cols == 0 {
		return nil, New(0, a.Rows), Dense{}, nil
	}
	var svd mat.SVD
	if !svd.Factorize(mat.NewDense(a.Rows, a.Cols, a.Clone().Data), mat.SVDThin) {
		return nil, u, v, ErrNoConvergence
	}
	var mu, mv mat.Dense
	svd.UTo(&mu)
	svd.VTo(&mv)
	return svd.Values(nil), Of(a.Cols, a.Rows, mat.DenseCopyOf(mu.T()).RawMatrix().Data), Of(a.Cols, a.Cols, mat.DenseCopyOf(mv.T()).RawMatrix().Data), nil
}
