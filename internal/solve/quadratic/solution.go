package quadratic

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
)

// solution puts the fits in the user's terms.
func (tr *training) solution(s *solved) *plan.Solution {
	solution := &plan.Solution{Solver: string(s.solver), Scales: tr.scales, Warnings: s.warnings}
	for target, gauge := range s.gauges {
		fit := tr.NewFit(target)
		s.chosen[target].Describe(&fit, gauge, tr.totals[target], tr.Spec.Select)
		fit.DF, fit.Estimates = tr.df(s, target), tr.Estimates(s.intercepts[target], s.slopes.Row(target))
		tr.Penalty.Report(&fit, s.bands)
		if tr.Spec.Select == spec.REML && tr.Moments == nil && tr.Data.Shape().Storage == design.GenotypeStorage {
			fit.Settings = append(fit.Settings, result.Setting{Name: "heritability", Value: tr.heritability(s, target)})
		}
		solution.Fits = append(solution.Fits, fit)
	}
	if d := s.source; d != nil && tr.LeavesOut && tr.Moments == nil {
		solution.LeaveOneOut = func() (linalg.Dense, []int64, error) { return d.leftOutPredictions(s.fits[0].Lambda) }
	}
	if tr.Spec.Inference == spec.WithInference {
		s.source.infer(s.fits, solution)
	}
	return solution
}

// df returns a fit's degrees of freedom without the intercept.
func (tr *training) df(s *solved, i int) float64 {
	if s.source != nil {
		return s.source.DF(s.fits[i].Lambda, tr.Intercept)
	}
	return s.gauges[i].Rows - s.gauges[i].Residual - float64(len(tr.Estimates(0, nil)))
}

// heritability returns σ²g/(σ²g + σ²), where σ²g = (σ²/λ)·Σ var(z) over the penalised terms.
func (tr *training) heritability(s *solved, target int) float64 {
	penalised := tr
	if s.source != nil {
		penalised = s.source.training // its penalty holds the bands' own λ
	}
	var variance float64
	for j, prior := range penalised.prior() {
		variance += tr.squares[j] / tr.weight * prior
	}
	return variance / (variance + s.fits[target].Lambda)
}

// infer adds the standard errors and the posterior.
func (d *decomposition) infer(fits []spectrum.Pick, solution *plan.Solution) {
	primal := d.primal
	if primal == nil {
		primal = d.dual.Primal(d.Team, d.centre, d.prior(), d.correlate)
	}
	posterior, sampling := primal.Covariances(fits)
	posteriors, samplings := posterior.Variances(d.Team, d.centre), sampling.Variances(d.Team, d.centre)
	for i := range solution.Fits {
		fit := &solution.Fits[i]
		deviations := func(variances []float64) []float64 {
			for j, variance := range variances {
				variances[j] = fit.Sigma * math.Sqrt(max(variance, 0))
			}
			return d.Estimates(variances[0], variances[1:])
		}
		fit.StdErrors, fit.PosteriorSDs = deviations(samplings.Row(i)), deviations(posteriors.Row(i))
	}
	solution.Posterior = &model.Posterior{
		Centre: d.centre.Terms, Base: slices.Repeat([]float64{d.centre.Variance}, len(fits)),
		Basis: posterior.Basis, Weights: posterior.Weights, Diagonal: posterior.Diagonal,
	}
}

// dependenceWarning names the terms that least squares cannot tell apart, if there are any.
func (d *decomposition) dependenceWarning() []string {
	const outcome = "; at λ = 0 the estimates are those of least norm"
	if d.Rank() == d.basis.Size-d.basis.Free {
		return nil
	}
	if d.Interpolates() || d.primal == nil {
		return []string{"there are more terms than the rows can settle" + outcome}
	}
	involved := d.dependentTerms()
	var names []string
	for j, name := range d.Terms {
		if involved[j] {
			names = append(names, name)
		}
	}
	return []string{fmt.Sprintf("these terms depend on each other: %s%s", result.List(names), outcome)}
}

// dependentTerms marks the terms that take part in an exact dependence.
func (d *decomposition) dependentTerms() []bool {
	involved, deviations := make([]bool, len(d.scales)), d.deviations()
	for k, e := range d.Values {
		if e != 0 {
			continue
		}
		shares := slices.Clone(d.primal.Directions().Row(k))
		for j := range shares {
			shares[j] = math.Abs(shares[j]) * deviations[j]
		}
		for j, largest := 0, slices.Max(shares); j < len(shares); j++ {
			involved[j] = involved[j] || shares[j] > 1e-7*largest
		}
	}
	return involved
}
