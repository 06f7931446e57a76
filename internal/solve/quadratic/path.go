package quadratic

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// Paths returns the ridge trace of each target. Without a list it runs from
// all but least squares to all but zero. Bands and splines share each λ.
func Paths(p *plan.Problem) (*plan.Trace, error) {
	if len(p.Targets) > 1 && p.Spec.GlmnetScale {
		return pathsApart(p)
	}
	tr, err := reduce(p)
	if err != nil {
		return nil, err
	}
	lambdas, listed := tune.Sorted(p.Spec.Lambda), len(p.Spec.Lambda) > 0
	d, err := tr.accurately(!listed, func(d *decomposition) (float64, error) {
		if smallest, largest := d.Span(); !listed {
			lambdas = tune.Grid(max(smallest, largest*1e-14)/100/tr.unit, largest*100/tr.unit)
		}
		return lambdas[0] * tr.unit, nil
	})
	if err != nil {
		return nil, err
	}
	const copies = 4
	if err := p.Need(copies*8*int64(len(lambdas))*int64(len(p.Targets))*int64(len(p.Terms)+1), "this path", "give fewer values of --lambda"); err != nil {
		return nil, err
	}
	objective := slices.Clone(lambdas)
	simd.Scale(tr.unit, objective)
	var fits []spectrum.Pick
	for target := range p.Targets {
		fits = append(fits, spectrum.Along(target, objective)...)
	}
	s, err := d.solve(fits)
	if err != nil {
		return nil, err
	}
	trace := &plan.Trace{Scales: tr.scales, Warnings: s.warnings, Paths: make([]result.Path, len(p.Targets)), Spectrum: d.Spectrum, Unit: tr.unit}
	for i, fit := range fits {
		path := &trace.Paths[fit.Target]
		path.Target = p.Targets[fit.Target]
		path.Steps = append(path.Steps, result.Step{
			Lambda: lambdas[i%len(lambdas)], DF: tr.df(s, i), RSS: s.gauges[i].RSS, GCV: s.gauges[i].Score(spec.GCV), Deviance: math.NaN(),
			Estimates: p.Estimates(s.intercepts[i], s.slopes.Row(i)),
		})
	}
	return trace, nil
}

func pathsApart(p *plan.Problem) (*plan.Trace, error) {
	all := new(plan.Trace)
	for target := range p.Targets {
		one, err := Paths(p.OfTarget(target))
		if err != nil {
			return nil, err
		}
		all.Scales, all.Warnings, all.Paths = one.Scales, one.Warnings, append(all.Paths, one.Paths...)
	}
	return all, nil
}
