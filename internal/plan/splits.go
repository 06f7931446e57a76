package plan

import (
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// RuleFolds returns the problem's folds if its rule is cross-validation, and otherwise nil.
func (p *Problem) RuleFolds() (*tune.Folds, error) {
	if p.Spec.Select != spec.CV {
		return nil, nil
	}
	return p.Folds()
}

// A Split returns the moments of the rows on which a fit is trained, and of those on which it is scored.
type Split func() (trained, scored *moments.Moments)

// Splits reads the rows once. It returns the split that trains and scores on
// them all, and then that of each fold. folds may be nil.
func (p *Problem) Splits(folds *tune.Folds) ([]Split, error) {
	var total *moments.Moments
	splits := []Split{func() (_, _ *moments.Moments) { return total, total }}
	if folds == nil {
		var err error
		total, err = p.TotalMoments()
		return splits, err
	}
	segments, err := p.FoldMoments(folds)
	if err != nil {
		return nil, err
	}
	total = moments.Sum(segments...)
	sumOf := moments.Sums(segments)
	for fold := range folds.Count {
		splits = append(splits, func() (_, _ *moments.Moments) {
			return sumOf(func(segment int) bool { return folds.Trains(fold, segment) }), segments[folds.Tested(fold)]
		})
	}
	return splits, nil
}

// LeastSquares returns the problem of the same rows without penalty, bounds or standard errors.
func (p *Problem) LeastSquares() *Problem {
	plain, s := *p, p.Spec
	plain.Spec = spec.Spec{Lambda: []float64{0}, Family: s.Family, NoStandardize: s.NoStandardize, Inference: spec.NoInference, Memory: s.Memory}
	plain.defaultRule, plain.declinedInference = false, false
	return &plain
}
