package linalg

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// scaleByPowerOfTwo multiplies x by 2^exponent, which may itself be out of range.
func scaleByPowerOfTwo(exponent int, x []float64) {
	for exponent != 0 {
		step := max(-1000, min(1000, exponent))
		simd.Scale(math.Ldexp(1, step), x)
		exponent -= step
	}
}

// exponentOf returns the e for which |x|/2ᵉ is in [½, 1), or 0 if there is none.
func exponentOf(x float64) int {
	_, exponent := math.Frexp(x)
	return exponent
}

// householder finds the reflection I − tau·u·uᵀ, with u = (1, v), that takes
// (alpha, x) to (beta, 0). It replaces x by v. If x is already 0, so is tau.
func householder(alpha float64, x []float64) (beta, tau float64) {
	squares, exponent := simd.SumSquares(x), 0
	if !(squares > 1e-280 && squares+alpha*alpha < 1e280) {
		largest := simd.MaxAbs(x)
		if largest == 0 && squares == 0 {
			return alpha, 0
		}
		exponent = exponentOf(max(largest, math.Abs(alpha)))
		scaleByPowerOfTwo(-exponent, x)
		alpha, squares = math.Ldexp(alpha, -exponent), simd.SumSquares(x)
	}
	beta = -math.Copysign(math.Sqrt(alpha*alpha+squares), alpha)
	simd.Scale(1/(alpha-beta), x)
	return math.Ldexp(beta, exponent), (beta - alpha) / beta
}

// reflectorTriangle returns the lower-triangular L for which H₀·H₁⋯ = I − Uᵀ·L⁻ᵀ·U, where Hᵢ = I − tauᵢ·uᵢ·uᵢᵀ
// and uᵢ is row i of U. v holds the columns of U in which its rows overlap. A row whose tau is 0 must be 0.
// This is the UT transform of Joffrain et al., "Accumulating Householder transformations, revisited" (2006).
func reflectorTriangle(t team.Team, v Dense, tau, memory []float64) Dense {
	l := Of(v.Rows, v.Rows, memory)
	Syrk(t, 1, v, AsIs, 0, l)
	for i := range l.Rows {
		if l.Set(i, i, 1); tau[i] != 0 {
			l.Set(i, i, 1/tau[i])
		}
	}
	return l
}

// reflectorBlock is the most reflections that are applied at once.
const reflectorBlock = 96

// reflectRows multiplies rows on the right by op(H₀·H₁⋯), where row i of u is the whole vector of Hᵢ.
func reflectRows(t team.Team, rows, u Dense, tau []float64, op Op) {
	if rows.Rows <= 4 {
		for r := range rows.Rows {
			for i := range u.Rows {
				if op == Transposed {
					i = u.Rows - 1 - i
				}
				simd.Axpy(-tau[i]*simd.Dot(u.Row(i), rows.Row(r)), u.Row(i), rows.Row(r))
			}
		}
		return
	}
	memory := borrow[float64](u.Rows * (u.Rows + rows.Rows))
	defer memory.release()
	w, l := Of(rows.Rows, u.Rows, memory.data), reflectorTriangle(t, u, tau, memory.data[rows.Rows*u.Rows:])
	Mul(t, 1, rows, AsIs, u, Transposed, 0, w)
	SolveTriangular(t, Right, !op, l, w)
	Mul(t, -1, w, AsIs, u, AsIs, 1, rows)
}
