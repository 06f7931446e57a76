package spectrum

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Factor is Cholesky's factorisation of a matrix scaled to a unit diagonal.
// Its accuracy depends on Condition alone, not on the units of the rows.
type Factor struct {
	Condition float64 // an estimate
	lower     linalg.Dense
	scales    []float64 // 1/√diagonal
}

// Factorise takes over the symmetric matrix whose lower triangle is in a.
// The error is a *linalg.PivotError if it is not positive definite.
func Factorise(t team.Team, a linalg.Dense) (*Factor, error) {
	f := &Factor{Condition: 1, lower: a, scales: make([]float64, a.Rows)}
	for i := range a.Rows {
		if !(a.At(i, i) > 0) {
			return nil, &linalg.PivotError{Pivot: i}
		}
		f.scales[i] = 1 / math.Sqrt(a.At(i, i))
		row := a.Row(i)[:i+1]
		simd.MulElem(row, row, f.scales[:i+1])
		simd.Scale(f.scales[i], row)
	}
	if a.Rows == 0 {
		return f, nil
	}
	norm := linalg.SymmetricNorm1(a)
	if err := linalg.Cholesky(t, a); err != nil {
		return nil, err
	}
	f.Condition = linalg.CholeskyCondition(a, norm)
	return f, nil
}

// Factorise factorises XᵀWX plus λ times the penalty.
func (s *Products) Factorise(t team.Team, lambda float64) (*Factor, error) {
	a := s.XX.Clone()
	for i := s.Basis.Free; i < a.Rows; i++ {
		a.Set(i, i, a.At(i, i)+lambda)
	}
	return Factorise(t, a)
}

// Solve returns the matrix's inverse times each row of b.
func (f *Factor) Solve(t team.Team, b linalg.Dense) linalg.Dense {
	x := b.Clone()
	f.scaleColumns(x)
	linalg.CholeskySolve(t, f.lower, x)
	f.scaleColumns(x)
	return x
}

// Lower returns the L for which the matrix is L·Lᵀ.
func (f *Factor) Lower() linalg.Dense {
	lower := linalg.New(f.lower.Rows, f.lower.Cols)
	for i, scale := range f.scales {
		simd.Axpy(1/scale, f.lower.Row(i)[:i+1], lower.Row(i)[:i+1])
	}
	return lower
}

// InverseRoot returns the lower-triangular B for which the matrix's inverse is BᵀB.
func (f *Factor) InverseRoot(t team.Team) linalg.Dense {
	root := f.lower.Clone()
	linalg.InvertTriangular(t, root)
	f.scaleColumns(root)
	return root
}

func (f *Factor) scaleColumns(a linalg.Dense) {
	for i := range a.Rows {
		simd.MulElem(a.Row(i), a.Row(i), f.scales)
	}
}

func (f *Factor) logDeterminant() float64 {
	var sum float64
	for i, scale := range f.scales {
		sum += 2 * math.Log(f.lower.At(i, i)/scale)
	}
	return sum
}
