package linalg

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// roundoff is the largest relative error of one operation.
const roundoff = 0x1p-53

// A secular is the eigenproblem of diag(poles) + rho·z·zᵀ, where the poles
// strictly ascend, rho is positive, ‖z‖ ≤ 1 and no element of z is 0.
// Eigenvalue j is origins[j] + offsets[j], and its origin is the nearest pole.
type secular struct {
	rho              float64
	poles, z         []float64
	origins, offsets []float64
}

// solve finds the eigenvalues, and replaces z by the vector for which they are exact. That keeps the
// eigenvectors orthogonal: Gu and Eisenstat, "A stable and efficient algorithm for the rank-one
// modification of the symmetric eigenproblem" (1994). z is left right only up to a factor.
func (s secular) solve(t team.Team) {
	k := len(s.poles)
	if t = staffed(t, 100*k*k); t.Workers() == 1 {
		s.findRoots(0, k)
		s.refit(0, k)
		return
	}
	s.solveTogether(t)
}

func (s secular) solveTogether(t team.Team) {
	eachRange(t, len(s.poles), 8, s.findRoots)
	eachRange(t, len(s.poles), 8, s.refit)
}

func (s *secular) findRoots(first, end int) {
	for j := first; j < end; j++ {
		s.origins[j], s.offsets[j] = s.root(j)
	}
}

func (s *secular) refit(first, end int) {
	for i := first; i < end; i++ {
		pole := s.poles[i]
		below := simd.GapRatios(s.poles[:i], s.origins, s.offsets, pole)
		above := simd.GapRatios(s.poles[i+1:], s.origins[i+1:], s.offsets[i+1:], pole)
		s.z[i] = math.Copysign(math.Sqrt(below*above*(s.origins[i]-pole+s.offsets[i])), s.z[i])
	}
}

// root returns the jth zero of f(λ) = 1/rho + Σ zᵢ²/(poleᵢ − λ). Each step matches f and its slope with
// a constant and the two nearest poles, Li's "middle way", and falls back on bisection outside the bracket.
func (s *secular) root(j int) (origin, offset float64) {
	last := j == len(s.poles)-1
	if last && j == 0 {
		return s.poles[0], s.rho * s.z[0] * s.z[0]
	}
	right, low, high := j, 0.0, 2*s.rho // the second of the two poles, and the bracket
	if !last {
		right, high = j+1, s.poles[j+1]-s.poles[j]
	}
	origin, offset = s.poles[j], high/2
	for step := range 400 {
		psi, psiSlope := simd.PoleSums(s.poles[:right], s.z, origin, offset)
		phi, phiSlope := simd.PoleSums(s.poles[right:], s.z[right:], origin, offset)
		f := 1/s.rho + psi + phi
		if math.Abs(f) <= 4*roundoff*(1/s.rho+math.Abs(psi)+math.Abs(phi)) {
			break
		}
		if step == 0 && f < 0 && !last {
			origin, offset, high = s.poles[right], -offset, 0
		}
		if f < 0 {
			low = offset
		} else {
			high = offset
		}
		p, q := s.poles[right-1]-origin, s.poles[right]-origin
		a, b := psiSlope*(p-offset)*(p-offset), phiSlope*(q-offset)*(q-offset)
		if step == 0 { // from afar, the poles' own weights are the better guide
			a, b = s.z[right-1]*s.z[right-1], s.z[right]*s.z[right]
		}
		next := twoPoleRoot(f-a/(p-offset)-b/(q-offset), a, p, b, q, last)
		if step > 0 && math.Abs(next-offset) <= 4*roundoff*math.Abs(offset) {
			break
		}
		if !(low < next && next < high) {
			if next = (low + high) / 2; next == low || next == high {
				break
			}
		}
		offset = next
	}
	return origin, offset
}

// twoPoleRoot solves c + a/(p − x) + b/(q − x) = 0, where p or q is 0, between the poles or else beyond them.
func twoPoleRoot(c, a, p, b, q float64, beyond bool) float64 {
	linear, constant := c*(p+q)+a+b, a*q+b*p
	root := math.Sqrt(math.Abs(linear*linear - 4*c*constant))
	if beyond {
		root = -root
	}
	if linear*root > 0 {
		return 2 * constant / (linear + root)
	}
	return (linear - root) / (2 * c)
}

// eigenvectors sets the rows of dst to the unit eigenvectors from number first.
// The poles and z may have been reordered together.
func (s secular) eigenvectors(dst Dense, first int) {
	for i := range dst.Rows {
		row := dst.Row(i)
		simd.PoleQuotients(row, s.poles, s.z, s.origins[first+i], s.offsets[first+i])
		simd.Scale(1/math.Sqrt(simd.SumSquares(row)), row)
	}
}

func (s secular) eigenvectorsTogether(t team.Team, dst Dense, first int) {
	eachRange(t, dst.Rows, 8, func(i, end int) { s.eigenvectors(dst.View(i, 0, end-i, dst.Cols), first+i) })
}
