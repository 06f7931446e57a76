package linalg

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A PivotError reports that a matrix is not positive definite.
type PivotError struct {
	Pivot int // the first row whose pivot is not positive; Cholesky leaves the rows before it factorised
}

func (e *PivotError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite at pivot %d", e.Pivot)
}

// Cholesky replaces the lower triangle of a by L, where a = L·Lᵀ. The upper triangle is neither read nor written.
// The error is a *PivotError or the team's.
func Cholesky[T Float](t team.Team, a Matrix[T]) error {
	done := choleskyByBlocks(t, a)
	if err := t.Err(); err != nil {
		return err
	}
	if done < a.Rows {
		return &PivotError{Pivot: done}
	}
	return nil
}

// choleskyPanel is the most columns that are eliminated at once.
const choleskyPanel = 2 * 240

// choleskyByBlocks returns the number of positive pivots before the first that is not.
func choleskyByBlocks[T Float](t team.Team, a Matrix[T]) int {
	n := a.Rows
	if n <= 16 {
		return choleskyByElements(a)
	}
	h := min(halve(n), choleskyPanel)
	early, corner, late := a.View(0, 0, h, h), a.View(h, 0, n-h, h), a.View(h, h, n-h, n-h)
	if done := choleskyByBlocks(t, early); done < h || t.Err() != nil {
		return done
	}
	SolveTriangular(t, Right, Transposed, early, corner)
	Syrk(t, -1, corner, AsIs, 1, late)
	return h + choleskyByBlocks(t, late)
}

func choleskyByElements[T Float](a Matrix[T]) int {
	for i := range a.Rows {
		row := a.Row(i)
		for j := range i + 1 {
			earlier, rest := a.Row(j), row[j]
			for k, v := range earlier[:j] {
				rest -= row[k] * v
			}
			switch {
			case j < i:
				row[j] = rest / earlier[j]
			case rest > 0 && !math.IsInf(float64(rest), 1):
				row[j] = T(math.Sqrt(float64(rest)))
			default:
				return i
			}
		}
	}
	return a.Rows
}

// CholeskySolve replaces each row y of b by (l·lᵀ)⁻¹y.
func CholeskySolve[T Float](t team.Team, l, b Matrix[T]) {
	SolveTriangular(t, Right, Transposed, l, b)
	SolveTriangular(t, Right, AsIs, l, b)
}

// SymmetricNorm1 returns the 1-norm of the symmetric matrix whose lower triangle is in a.
func SymmetricNorm1[T Float](a Matrix[T]) float64 {
	sums := make([]float64, a.Rows)
	for i := range sums {
		sum := math.Abs(float64(a.At(i, i)))
		for j, v := range a.Row(i)[:i] {
			size := math.Abs(float64(v))
			sum += size
			sums[j] += size
		}
		sums[i] = sum
	}
	var norm float64
	for _, sum := range sums {
		norm = max(norm, sum)
	}
	return norm
}

// CholeskyCondition estimates the 1-norm condition number of l·lᵀ, whose 1-norm is norm1, by
// Hager and Higham's method. The estimate is a lower bound, nearly always within a factor of 3.
func CholeskyCondition[T Float](l Matrix[T], norm1 float64) float64 {
	n := l.Rows
	if n == 0 {
		return 1
	}
	x, work, signs, rounded := make([]float64, n), make([]float64, n), make([]int, n), make([]T, n)
	var state [3]int
	for estimate, request := 0.0, 0; ; {
		if estimate, request = (gonum.Implementation{}).Dlacn2(n, work, x, signs, estimate, request, &state); request == 0 {
			return estimate * norm1
		}
		simd.Convert(rounded, x)
		CholeskySolve(team.Team{}, l, Of(1, n, rounded))
		if !simd.AllFinite(rounded) {
			return math.Inf(1)
		}
		simd.Convert(x, rounded)
	}
}
