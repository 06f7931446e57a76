package spectrum

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A Search is a request to choose λ from a spectrum. λ is as the user reads it
// throughout; Unit times it is the objective's.
type Search struct {
	Spec      *spec.Spec
	Targets   []string
	Intercept bool
	Weight    float64 // Σw
	Unit      float64
	// LeaveOneOut returns the weighted sums of squared errors (targets × λ).
	LeaveOneOut func(lambdas []float64) (linalg.Dense, error)
	// CrossValidate returns the same for each fold's held-out rows, and their weights.
	CrossValidate func(lambdas []float64) ([]linalg.Dense, []float64, error)
}

// Chosen is the λ for one target.
type Chosen struct {
	Lambda float64
	Score  float64 // by the rule; NaN without one
	Curve  []result.Point
}

// TotalScore returns the sum of the targets' scores, leaving out any that is infinitely good at every λ.
func TotalScore(chosen []Chosen) float64 {
	var sum float64
	for _, choice := range chosen {
		if !math.IsInf(choice.Score, -1) {
			sum += choice.Score
		}
	}
	return sum
}

// Describe records in a fit its λ and how well it fits. total is the RSS without any term.
func (c Chosen) Describe(fit *result.Fit, gauge tune.Gauge, total float64, rule spec.Rule) {
	fit.Lambda, fit.Curve, fit.Criteria = c.Lambda, c.Curve, gauge.Criteria()
	fit.RSS, fit.R2, fit.Sigma = gauge.RSS, gauge.R2(total), gauge.Sigma()
	if rule == spec.REML || rule == spec.LOO || rule == spec.CV {
		fit.Criteria[rule] = c.Score
	}
}

// DF returns the degrees of freedom at λ, without the intercept.
func (s *Spectrum) DF(lambda float64, intercept bool) float64 {
	df := s.Shrinkage(lambda) + float64(s.Fixed)
	if intercept {
		df--
	}
	return df
}

// Choose returns each target's λ, and any warnings about the choice.
func (s *Spectrum) Choose(t team.Team, search Search) ([]Chosen, []string, error) {
	rule := search.Spec.Select
	switch {
	case tune.NeedsResidual(rule) && s.Interpolates():
		return nil, nil, tune.NoResidualError{Rule: rule}
	case rule != "" && s.Rows <= int64(s.Fixed):
		return nil, nil, errors.New("there are too few rows to choose λ; give --lambda a single value")
	case rule != "" && rule != spec.HKB && rule != spec.LW:
		return s.minimise(t, search)
	}
	chosen := make([]Chosen, len(s.Rest))
	for target := range chosen {
		lambda, err := s.compute(search, target)
		if err != nil {
			return nil, nil, err
		}
		chosen[target] = Chosen{Lambda: lambda, Score: math.NaN()}
	}
	return chosen, nil, nil
}

// compute returns a λ that is given, or follows from an equation.
func (s *Spectrum) compute(search Search, target int) (float64, error) {
	smallest, largest := s.Span()
	fallTo := func(value float64, f func(lambda float64) float64) float64 {
		if f(0) <= value {
			return 0
		}
		return tune.Solve(max(smallest*1e-20, 1e-300), min(largest*1e100, 1e300), value, f) / search.Unit
	}
	switch given := search.Spec; {
	case given.DF > 0:
		df := func(lambda float64) float64 { return s.DF(lambda, search.Intercept) }
		if least, most := df(math.Inf(1)), df(0); given.DF <= least || given.DF > most {
			return 0, fmt.Errorf("--df %v is out of reach: these terms give more than %v and at most %v degrees of freedom", given.DF, least, most)
		}
		return fallTo(given.DF, df), nil
	case given.Bound > 0:
		return fallTo(given.Bound, func(lambda float64) float64 { return s.SquaredNorm(Pick{target, lambda}) }), nil
	case given.Select != "":
		return s.PlugIn(given.Select, target, search.Weight) / search.Unit, nil
	default:
		return given.Lambda[0], nil
	}
}

// minimise finds the best score along the list, or along a grid and between its points.
func (s *Spectrum) minimise(t team.Team, search Search) ([]Chosen, []string, error) {
	lambdas, listed := tune.Sorted(search.Spec.Lambda), len(search.Spec.Lambda) > 0
	switch {
	case listed:
	case s.Rank() == 0:
		lambdas = []float64{0} // nothing is penalised
	default:
		lambdas = s.Grid()
		simd.Scale(1/search.Unit, lambdas)
	}
	curves, err := s.curves(t, search, lambdas)
	if err != nil {
		return nil, nil, err
	}
	df := make([]float64, len(lambdas))
	for l, lambda := range lambdas {
		df[l] = s.DF(lambda*search.Unit, search.Intercept)
	}
	for i := range curves {
		curves[i].Smooth = !listed
	}
	var edges tune.EdgeCount
	var choice tune.Choice
	chosen, shared := make([]Chosen, len(s.Rest)), search.Spec.SharedLambda
	for target := range chosen {
		own, deciding := curves[target], curves[target]
		if shared {
			deciding = curves[len(chosen)]
		}
		if !shared || target == 0 {
			if choice, err = deciding.Best(search.Spec.Folds.OneSE); err != nil {
				return nil, nil, err
			}
			if !s.isFlat(target) {
				edges.Note(search.Targets[target], choice)
			}
		}
		chosen[target] = Chosen{Lambda: choice.Lambda, Score: choice.Value(own.Scores), Curve: own.Points(df)}
	}
	return chosen, edges.Warnings(listed), nil
}

// isFlat reports whether the unpenalised terms leave nothing of a target to explain.
func (s *Spectrum) isFlat(target int) bool {
	return s.Rest[target] == 0 && simd.MaxAbs(s.Coordinates.Row(target)) == 0
}

// curves returns each target's curve, and then with a shared λ that of their mean.
func (s *Spectrum) curves(t team.Team, search Search, lambdas []float64) ([]tune.Curve, error) {
	var (
		parts   = make([]linalg.Dense, 1)
		weights []float64
		err     error
	)
	switch rule := search.Spec.Select; rule {
	case spec.CV:
		parts, weights, err = search.CrossValidate(lambdas)
	case spec.LOO:
		parts[0], err = search.LeaveOneOut(lambdas)
		simd.Scale(1/search.Weight, parts[0].Data)
	default:
		scaled := slices.Clone(lambdas)
		simd.Scale(search.Unit, scaled)
		parts[0] = s.Scores(t, rule, scaled)
	}
	if err != nil {
		return nil, err
	}
	if search.Spec.SharedLambda {
		for k, part := range parts {
			parts[k] = linalg.Of(part.Rows+1, part.Cols, append(part.Data, s.meanOfTargets(part)...))
		}
	}
	curves := make([]tune.Curve, parts[0].Rows)
	for target := range curves {
		curves[target] = tune.Curve{Lambdas: lambdas, Scores: parts[0].Row(target)}
		if weights != nil {
			losses := make([][]float64, len(parts))
			for k, part := range parts {
				losses[k] = part.Row(target)
			}
			curves[target] = tune.Pool(lambdas, losses, weights)
		}
	}
	return curves, nil
}

func (s *Spectrum) meanOfTargets(scores linalg.Dense) []float64 {
	mean := make([]float64, scores.Cols)
	for target := range scores.Rows {
		if !s.isFlat(target) { // whose likelihood is infinite at every λ
			simd.Axpy(1/float64(scores.Rows), scores.Row(target), mean)
		}
	}
	return mean
}
