package quadratic

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/plan"
)

// fitApart fits each target by itself, for a penalty that differs between them.
func fitApart(p *plan.Problem) (*plan.Solution, error) {
	var all *plan.Solution
	var posteriors []*model.Posterior
	for target := range p.Targets {
		one, err := Fit(p.OfTarget(target))
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = &plan.Solution{Solver: one.Solver, Scales: one.Scales}
		}
		all.Fits, all.Warnings = append(all.Fits, one.Fits...), append(all.Warnings, one.Warnings...)
		posteriors = append(posteriors, one.Posterior)
	}
	if posteriors[0] != nil {
		all.Posterior = stack(posteriors)
	}
	return all, nil
}

// stack joins the posteriors of single fits. Each fit weighs only its own part of the basis.
func stack(posteriors []*model.Posterior) *model.Posterior {
	rank, terms := 0, len(posteriors[0].Centre)
	for _, one := range posteriors {
		rank += one.Basis.Rows
	}
	all := &model.Posterior{
		Centre: posteriors[0].Centre, Basis: linalg.New(rank, terms),
		Weights: linalg.New(len(posteriors), rank), Diagonal: linalg.New(len(posteriors), terms),
	}
	first := 0
	for k, one := range posteriors {
		all.Base = append(all.Base, one.Base...)
		all.Basis.View(first, 0, one.Basis.Rows, terms).CopyFrom(one.Basis)
		copy(all.Weights.Row(k)[first:], one.Weights.Data)
		copy(all.Diagonal.Row(k), one.Diagonal.Data)
		first += one.Basis.Rows
	}
	return all
}
