package quadratic

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// Refinement converges from Cholesky's factor up to about this condition number.
const refinableCondition = 1e12

// byCholeskyAlone reports whether nothing that is asked for needs a spectrum.
func byCholeskyAlone(p *plan.Problem) bool {
	s := &p.Spec
	return p.Selection() == "fixed" && s.Inference == spec.NoInference && !p.LeavesOut && (s.Solver == "" || s.Solver == spec.Cholesky)
}

// atOneLambda is the whole of a fit byCholeskyAlone. It returns nil where that would not be accurate.
func (tr *training) atOneLambda() (*solved, error) {
	lambda := tr.Spec.Lambda[0]
	s, err := tr.cholesky(lambda * tr.unit)
	if s == nil || err != nil {
		return nil, err
	}
	s.chosen = slices.Repeat([]spectrum.Chosen{{Lambda: lambda, Score: math.NaN()}}, len(s.fits))
	s.intercepts = tr.centre.Intercepts(s.fits, s.slopes)
	return s, tr.refine(s)
}

// cholesky solves every target at one λ, which is the quickest route where no
// spectrum is needed. It returns nil where that would not be accurate.
func (tr *training) cholesky(lambda float64) (*solved, error) {
	s := &solved{solver: spec.Cholesky, fits: make([]spectrum.Pick, len(tr.totals))}
	for target := range s.fits {
		s.fits[target] = spectrum.Pick{Target: target, Lambda: lambda}
	}
	solve := tr.choleskyOfMoments
	if tr.moments == nil {
		solve = tr.choleskyOfRows
	}
	ok, err := solve(s, lambda)
	if pivot := new(linalg.PivotError); errors.As(err, &pivot) || errors.Is(err, spectrum.ErrDependent) || err == nil && !ok {
		return nil, nil
	}
	return s, err
}

func (tr *training) choleskyOfMoments(s *solved, lambda float64) (bool, error) {
	t, b, products := tr.Team, tr.basis, tr.products()
	factor, err := products.Factorise(t, lambda)
	if err != nil {
		return false, err
	}
	accurate := factor.Condition <= tr.conditionLimit()
	if tr.rough && !(factor.Condition <= roughCondition) || !accurate && (tr.WantsDF() || tr.Moments != nil || factor.Condition > refinableCondition) {
		return false, nil
	}
	theta := factor.Solve(t, products.YX)
	s.slopes, s.condition = b.Push(t, theta), factor.Condition
	s.correct = func(_ float64, gradient []float64) []float64 {
		solo := t.Solo()
		return b.Push(solo, factor.Solve(solo, b.Pull(solo, linalg.RowVector(gradient)))).Data
	}
	residual, noise := math.NaN(), func(int) float64 { return math.NaN() }
	if accurate && !tr.rough && tr.worthDF(b.Size) {
		residual, noise = tr.leastSquaresResidual(), tr.noise(products)
		root := factor.InverseRoot(t)
		for i := b.Free; i < b.Size; i++ {
			residual += lambda * simd.SumSquares(root.Row(i)[b.Free:i+1])
		}
	}
	for target, total := range tr.totals {
		row := theta.Row(target)
		rss := total - simd.Dot(row, products.YX.Row(target)) - lambda*simd.SumSquares(row[b.Free:])
		s.gauges = append(s.gauges, tune.Gauge{Rows: float64(tr.rows), Residual: residual, RSS: max(rss, 0), Noise: noise(target)})
	}
	return true, t.Err()
}

// worthDF reports whether to spend on df and the criteria, which take twice the factorisation's time.
func (tr *training) worthDF(order int) bool { return tr.WantsDF() || order <= 300 }

// leastSquaresResidual returns n less the number of coefficients that are fitted.
func (tr *training) leastSquaresResidual() float64 {
	return float64(tr.rows) - float64(tr.basis.Size+len(tr.Estimates(0, nil)))
}

// noise returns each target's σ̂² from least squares, or NaN where the moments do not give it well.
func (tr *training) noise(products *spectrum.Products) func(target int) float64 {
	factor, err := products.Factorise(tr.Team, 0)
	if err != nil || factor.Condition > momentsCondition || tr.leastSquaresResidual() <= 0 {
		return func(int) float64 { return math.NaN() }
	}
	theta := factor.Solve(tr.Team, products.YX)
	return func(target int) float64 {
		rss := tr.totals[target] - simd.Dot(theta.Row(target), products.YX.Row(target))
		if rss*momentsCondition < tr.totals[target] {
			return math.NaN()
		}
		return rss / tr.leastSquaresResidual()
	}
}

func (tr *training) choleskyOfRows(s *solved, lambda float64) (bool, error) {
	if lambda == 0 {
		return false, nil
	}
	gram, err := tr.gram()
	if err != nil {
		return false, err
	}
	// The factor's own estimate can be too large by the number of rows. No eigenvalue is below λ.
	bound := 1 + gram.Top(tr.Team)/lambda
	factored, err := gram.Factor(tr.Team, lambda)
	if err != nil || min(factored.Condition, bound) > tr.conditionLimit() {
		return false, err
	}
	s.slopes = tr.slopesOf(factored.Coefficients)
	residual := math.NaN()
	if tr.worthDF(int(tr.rows)) {
		residual = factored.Residual(tr.Team)
	}
	for _, rss := range factored.RSS {
		s.gauges = append(s.gauges, tune.Gauge{Rows: float64(tr.rows), Residual: residual, RSS: rss, Noise: math.NaN()})
	}
	return true, tr.Team.Err()
}
