// Package iterative is conjugate gradients, and the Gaussian ridge regression
// that it gives on designs too big to decompose.
package iterative

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A System is a symmetric positive definite matrix A = B + diag(Penalty), where
// B is positive semidefinite and known only by its products.
type System struct {
	// Apply sets out = B·v.
	Apply func(v, out []float64)
	// Penalty is not negative. Where all of it is positive, it bounds the error of a solution.
	Penalty []float64
	// Diagonal is that of B, or near it; it preconditions the system.
	// An unknown whose Diagonal and Penalty are both 0 keeps its starting value.
	Diagonal []float64
	// Residual, which may be nil, sets out = b − B·x with less rounding than that subtraction has.
	Residual func(x, out []float64)
}

const (
	aim       = 1e-10   // the relative error at which the iterations stop
	tolerance = 1e-8    // the relative error that a solution may have
	rounding  = 0x1p-52 // the relative error of one operation
)

// A StallError says that conjugate gradients could not reach 8 digits.
type StallError struct {
	Steps     int
	Dependent []string // the unpenalised terms that depend on each other, where those are the cause
}

func (e *StallError) Error() string {
	if e.Dependent != nil {
		return fmt.Sprintf("these terms have no penalty and depend on each other, which conjugate gradients cannot resolve: %s; "+
			"penalise them or leave some out", result.List(e.Dependent))
	}
	return fmt.Sprintf("conjugate gradients cannot reach 8 digits (stopped after %d steps): the terms are too nearly dependent "+
		"for this penalty; use a larger --lambda or fewer terms", e.Steps)
}

// Solve improves x until A·x = b holds to 8 digits of x, or returns a *StallError.
//
// With P = diag(Penalty) and r = b − A·x, the error e has eᵀPe ≤ eᵀAe ≤ rᵀP⁻¹r.
// Where that bound is out of reach, as it is without a penalty, the iterations go on
// until r is rounding noise, and the smallest Ritz value stands in for the penalty.
// Either way r is computed afresh before the answer is accepted. If the rounding
// in r alone spoils the bound, and Residual is given, e itself is measured by solving A·e = r.
func (s System) Solve(t team.Team, b, x []float64) error {
	const rounds = 4
	c := newRecurrence(s)
	c.restart(b, x)
	smallest, largest := 1.0, 1.0 // of the preconditioned matrix's eigenvalues, as far as they are known
	noise := func() float64 { return rounding * largest * weightedNorm(x, c.diagonal) }
	for round := range rounds {
		measuring, start := s.Residual != nil && round > 0 && slices.Max(s.Penalty) > 0, slices.Clone(x)
		floor := noise
		if measuring {
			least := min(smallest, c.leastPenalty())
			floor = func() float64 { return aim * least * weightedNorm(x, c.diagonal) }
		}
		for !c.bounded(x, aim) && math.Sqrt(c.rho) > floor() {
			if err := c.advance(t, x); err != nil {
				return err
			}
		}
		if simd.Sub(start, x, start); measuring && weightedNorm(start, c.diagonal) <= tolerance*weightedNorm(x, c.diagonal) {
			return t.Err()
		}
		exhausted := !c.bounded(x, aim)
		if exhausted && len(c.alphas) > 0 {
			ritz := c.ritzValues()
			smallest, largest = min(smallest, ritz[0]), max(largest, ritz[len(ritz)-1])
		}
		c.restart(b, x)
		if c.bounded(x, tolerance) || exhausted && math.Sqrt(c.rho)+noise() <= tolerance*smallest*weightedNorm(x, c.diagonal) {
			return t.Err()
		}
	}
	return &StallError{Steps: c.steps}
}

// Reduce improves x until the residual of A·x = b, in the preconditioner's norm, is
// at most the given fraction of what it was. It serves inexact Newton steps.
func (s System) Reduce(t team.Team, b, x []float64, fraction float64) error {
	c := newRecurrence(s)
	c.restart(b, x)
	for goal := fraction * fraction * c.rho; c.rho > goal; {
		if err := c.advance(t, x); err != nil {
			return err
		}
	}
	return t.Err()
}

// A recurrence is the state of conjugate gradients with a diagonal preconditioner M.
// See Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., §6.7 and §9.2.
type recurrence struct {
	System
	diagonal, inverse []float64 // of M; both are 0 for an unknown that is left alone
	residual          []float64
	direction         []float64
	scratch           []float64
	rho               float64   // rᵀM⁻¹r
	alphas, betas     []float64 // the step lengths and the turns since the restart
	steps             int
}

func newRecurrence(s System) *recurrence {
	n := len(s.Penalty)
	vector := func() []float64 { return make([]float64, n) }
	c := &recurrence{System: s, diagonal: vector(), inverse: vector(), residual: vector(), direction: vector(), scratch: vector()}
	simd.Add(c.diagonal, s.Diagonal, s.Penalty)
	for j, d := range c.diagonal {
		if d > 0 {
			c.inverse[j] = 1 / d
		}
	}
	return c
}

// multiply sets scratch = A·v.
func (c *recurrence) multiply(v []float64) {
	c.Apply(v, c.scratch)
	for j, penalty := range c.Penalty {
		c.scratch[j] += penalty * v[j]
	}
}

// restart begins again from the true residual at x.
func (c *recurrence) restart(b, x []float64) {
	switch {
	case !slices.ContainsFunc(x, isNonzero):
		copy(c.residual, b)
	case c.Residual != nil:
		c.Residual(x, c.residual)
		simd.MulElem(c.scratch, c.Penalty, x)
		simd.Sub(c.residual, c.residual, c.scratch)
	default:
		c.multiply(x)
		simd.Sub(c.residual, b, c.scratch)
	}
	simd.MulElem(c.direction, c.residual, c.inverse)
	c.rho, c.alphas, c.betas = simd.Dot(c.residual, c.direction), c.alphas[:0], c.betas[:0]
}

// advance takes one step, which it adds to x unless x is nil.
func (c *recurrence) advance(t team.Team, x []float64) error {
	c.multiply(c.direction)
	if err := t.Err(); err != nil {
		return err
	}
	// Exact arithmetic would need one step for each unknown at most. Rounding delays that.
	mostSteps := min(500+20*len(c.residual), 20_000)
	alpha := c.rho / simd.Dot(c.direction, c.scratch)
	if !(alpha > 0) || math.IsInf(alpha, 0) || c.steps >= mostSteps {
		return &StallError{Steps: c.steps}
	}
	if x != nil {
		simd.Axpy(alpha, c.direction, x)
	}
	simd.Axpy(-alpha, c.scratch, c.residual)
	simd.MulElem(c.scratch, c.residual, c.inverse)
	rho := simd.Dot(c.residual, c.scratch)
	beta := rho / c.rho
	simd.Axpy(beta, c.direction, c.scratch)
	c.direction, c.scratch = c.scratch, c.direction
	c.rho, c.alphas, c.betas = rho, append(c.alphas, alpha), append(c.betas, beta)
	c.steps++
	return nil
}

// bounded reports whether the penalty proves the relative error of x to be within the limit.
func (c *recurrence) bounded(x []float64, limit float64) bool {
	var bound float64
	for j, r := range c.residual {
		if r != 0 && c.diagonal[j] > 0 {
			bound += r / c.Penalty[j] * r
		}
	}
	return math.Sqrt(bound) <= limit*weightedNorm(x, c.Penalty)
}

// leastPenalty returns the least share of the preconditioner that is a penalty, among the unknowns that have one.
func (c *recurrence) leastPenalty() float64 {
	least := 1.0
	for j, penalty := range c.Penalty {
		if penalty > 0 {
			least = min(least, penalty*c.inverse[j])
		}
	}
	return least
}

// ritzValues returns the eigenvalues, ascending, of the Lanczos matrix of the
// steps since the restart.
func (c *recurrence) ritzValues() []float64 {
	n := len(c.alphas)
	diagonal, beside := make([]float64, n+1), make([]float64, n)
	for k, alpha := range c.alphas {
		diagonal[k] += 1 / alpha
		diagonal[k+1], beside[k] = c.betas[k]/alpha, math.Sqrt(c.betas[k])/alpha
	}
	if !(gonum.Implementation{}).Dsterf(n, diagonal, beside) {
		return []float64{0}
	}
	return diagonal[:n]
}

// weightedNorm returns √Σ wⱼxⱼ².
func weightedNorm(x, w []float64) float64 {
	var sum float64
	for j, v := range x {
		sum += w[j] * v * v
	}
	return math.Sqrt(sum)
}
