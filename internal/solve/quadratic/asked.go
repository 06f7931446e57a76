package quadratic

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/iterative"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/team"
)

func iterates(solver spec.Solver) bool {
	return solver == spec.CG || solver == spec.CD || solver == spec.GD
}

// A method solves (XᵀWX + λP)θ = Xᵀy in the penalty's basis. theta starts at zero.
type method func(t team.Team, s *spectrum.Products, fit spectrum.Pick, theta []float64) error

var methods = map[spec.Solver]method{
	spec.Cholesky: byCholesky, spec.CG: byConjugateGradients, spec.CD: byCoordinateDescent, spec.GD: byGradientDescent,
}

// solveAsAsked finds the estimates again by the solver that the user named.
// The spectrum still gives λ, df and the errors.
func (d *decomposition) solveAsAsked(s *solved) error {
	asked := d.Spec.Solver
	method, differs := methods[asked]
	// Cholesky's method gives way to the accurate route as it does when the planner picks it.
	if !differs || asked == spec.Cholesky && d.solver == spec.SVD {
		return nil
	}
	if d.moments == nil {
		return d.choleskyAsAsked(s)
	}
	products, theta := d.products(), linalg.New(len(s.fits), d.basis.Size)
	for i, fit := range s.fits {
		err := method(d.Team, products, fit, theta.Row(i))
		if pivot := new(linalg.PivotError); asked == spec.Cholesky && errors.As(err, &pivot) {
			return nil
		} else if err != nil {
			return err
		}
	}
	slopes := d.basis.Push(d.Team, theta)
	if !d.agree(slopes, s.slopes) {
		return errShortOfDigits(asked)
	}
	if s.solver, s.slopes = asked, slopes; iterates(asked) {
		s.correct = nil // the answer is the solver's own
	}
	return nil
}

func errShortOfDigits(solver spec.Solver) error {
	return fmt.Errorf("--solver %s cannot reach 8 digits on terms this nearly dependent; leave out --solver, or give a larger --lambda", solver)
}

// agree reports whether two sets of estimates share eight digits, on the terms' own scales.
func (tr *training) agree(a, b linalg.Dense) bool {
	deviations := tr.deviations()
	for i := range a.Rows {
		var gap, size float64
		for j, deviation := range deviations {
			gap, size = max(gap, math.Abs(a.At(i, j)-b.At(i, j))*deviation), max(size, math.Abs(b.At(i, j))*deviation)
		}
		if !(gap <= 1e-8*size) {
			return false
		}
	}
	return true
}

// choleskyAsAsked solves a wide design's fits by Cholesky's method, if it can solve them all.
func (d *decomposition) choleskyAsAsked(s *solved) error {
	slopes := linalg.New(len(s.fits), len(d.scales))
	var last *solved
	for i, fit := range s.fits {
		if last == nil || last.fits[0].Lambda != fit.Lambda {
			var err error
			if last, err = d.cholesky(fit.Lambda); last == nil {
				return err
			}
		}
		copy(slopes.Row(i), last.slopes.Row(fit.Target))
	}
	s.solver, s.slopes = spec.Cholesky, slopes
	return nil
}

func byCholesky(t team.Team, s *spectrum.Products, fit spectrum.Pick, theta []float64) error {
	factor, err := s.Factorise(t, fit.Lambda)
	if err == nil {
		copy(theta, factor.Solve(t, linalg.RowVector(s.YX.Row(fit.Target))).Data)
	}
	return err
}

// penalties returns each coordinate's penalty at λ.
func penalties(s *spectrum.Products, lambda float64) []float64 {
	each := slices.Repeat([]float64{lambda}, s.Basis.Size)
	clear(each[:s.Basis.Free])
	return each
}

func byConjugateGradients(t team.Team, s *spectrum.Products, fit spectrum.Pick, theta []float64) error {
	system := iterative.System{
		Apply:   func(v, out []float64) { linalg.MulVec(t, s.XX, linalg.AsIs, v, out) },
		Penalty: penalties(s, fit.Lambda), Diagonal: make([]float64, len(theta)),
	}
	for i := range theta {
		system.Diagonal[i] = s.XX.At(i, i)
	}
	return system.Solve(t, s.YX.Row(fit.Target), theta)
}

func byCoordinateDescent(t team.Team, s *spectrum.Products, fit spectrum.Pick, theta []float64) error {
	penalty := descent.Penalty{Factors: penalties(s, 1), Scales: slices.Repeat([]float64{1}, len(theta))}
	solver := descent.OnProducts(t, s.XX, s.YX.Row(fit.Target), s.YY[fit.Target], penalty)
	err := solver.Solve(descent.Strength{Squared: fit.Lambda}, descent.Exact)
	copy(theta, solver.Slopes())
	return err
}

// byGradientDescent takes steps of θ ← (1 − ηλ)·θ + η·Xᵀr: gradient descent with
// weight decay. With the extreme curvatures μ and L, the best η is 2/(μ + L), and the
// error is at most the gradient over μ.
func byGradientDescent(t team.Team, s *spectrum.Products, fit spectrum.Pick, theta []float64) error {
	if len(theta) == 0 {
		return nil
	}
	decay, curved := penalties(s, fit.Lambda), s.XX.Clone()
	for i, lambda := range decay {
		curved.Set(i, i, curved.At(i, i)+lambda)
	}
	curvatures, err := linalg.Tridiagonalize(t, curved).Values(t)
	if err != nil {
		return err
	}
	// Steps from zero never enter a direction that is flat, so such directions do not count.
	steepest := slices.Max(curvatures)
	flattest := curvatures[slices.IndexFunc(curvatures, func(c float64) bool { return c >= 1e-13*steepest })]
	const mostWork = 1e11 // multiplications
	steps := 20*steepest/flattest + 100
	if steps*float64(len(theta)*len(theta)+100) > mostWork || steepest/flattest > fastCondition {
		return errShortOfDigits(spec.GD)
	}
	rate, gradient, shrunk := 2/(steepest+flattest), make([]float64, len(theta)), make([]float64, len(theta))
	for step := 0; step < int(steps) && t.Err() == nil; step++ {
		linalg.MulVec(t, s.XX, linalg.AsIs, theta, gradient)
		simd.Sub(gradient, s.YX.Row(fit.Target), gradient)
		simd.MulElem(shrunk, decay, theta)
		simd.Sub(gradient, gradient, shrunk)
		if simd.MaxAbs(gradient)*math.Sqrt(float64(len(theta)))/flattest <= 1e-10*simd.MaxAbs(theta) {
			break
		}
		simd.Axpy(rate, gradient, theta)
	}
	return t.Err()
}
