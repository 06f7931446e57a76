package quadratic

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

const influentialRows = 10

// Diagnose describes a problem with one target. It also returns the terms' scales.
func Diagnose(p *plan.Problem) (*result.Diagnosis, []float64, error) {
	whole := *p
	whole.Spec.Inference, whole.LeavesOut = spec.NoInference, true
	p, repeats := withoutRepeats(&whole)
	tr, err := reduce(p)
	if err != nil {
		return nil, nil, err
	}
	d, err := tr.accurately(true, func(*decomposition) (float64, error) { return 0, nil })
	if err != nil {
		return nil, nil, err
	}
	found := &result.Diagnosis{Target: p.Targets[0], Sigma: math.NaN(), R2: math.NaN()}
	if repeats > 0 {
		found.Warnings = append(found.Warnings, tune.RepeatsWarning(repeats))
	}
	if found.Lambdas, err = d.lambdas(spec.Rules...); err != nil {
		return nil, nil, err
	}
	d.describeSpectrum(found)
	sway := noSway
	if !d.Interpolates() && d.primal != nil {
		if err := d.leastSquares(found); err != nil {
			return nil, nil, err
		}
		if sway, err = d.influence(found); err != nil {
			return nil, nil, err
		}
	}
	found.Findings = d.findings(found, sway)
	return found, tr.scales, nil
}

// lambdas returns the λ of each rule but cross-validation, or NaN where it has none.
func (d *decomposition) lambdas(rules ...spec.Rule) (map[spec.Rule]float64, error) {
	lambdas := map[spec.Rule]float64{}
	for _, rule := range rules {
		if rule == spec.CV {
			continue
		}
		lambdas[rule] = math.NaN()
		if rule == spec.LOO && d.Moments != nil || tune.NeedsResidual(rule) && d.Interpolates() || d.rows <= int64(d.Fixed) {
			continue
		}
		chosen, _, err := d.search(&spec.Spec{Select: rule}, nil)
		if err == nil {
			lambdas[rule] = chosen[0].Lambda
		} else if !errors.Is(err, tune.ErrUndefined) {
			return nil, err
		}
	}
	return lambdas, nil
}

func (d *decomposition) describeSpectrum(found *result.Diagnosis) {
	values := slices.Clone(d.Values)
	slices.SortFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
	found.ConditionNumber = math.NaN()
	for _, e := range values {
		found.SingularValues = append(found.SingularValues, math.Sqrt(e))
		found.Shrinkage = append(found.Shrinkage, e/(e+found.Lambdas[spec.REML]))
		found.ConditionNumber = math.Sqrt(values[0] / e)
	}
}

// leastSquares fills in the table that R's lm prints, with each term's variance inflation factor.
func (d *decomposition) leastSquares(found *result.Diagnosis) error {
	fits := []spectrum.Pick{{}}
	s, err := d.solve(fits)
	if err != nil {
		return err
	}
	gauge := s.gauges[0]
	found.Sigma, found.R2, found.Warnings = gauge.Sigma(), gauge.R2(d.totals[0]), append(found.Warnings, s.warnings...)
	posterior, _ := d.primal.Covariances(fits)
	variances, deviations, dependent := posterior.Variances(d.Team, d.centre).Data, d.deviations(), d.dependentTerms()
	line := func(term string, estimate, variance, vif float64) result.OLSTerm {
		stdError := found.Sigma * math.Sqrt(variance)
		t := estimate / stdError
		pValue := math.NaN()
		if !math.IsNaN(t) {
			pValue = 2 * distuv.StudentsT{Sigma: 1, Nu: gauge.Residual}.Survival(math.Abs(t))
		}
		return result.OLSTerm{Term: term, Estimate: estimate, StdError: stdError, T: t, PValue: pValue, VIF: vif}
	}
	if d.Intercept {
		found.OLS = append(found.OLS, line(result.Intercept, s.intercepts[0], variances[0], math.NaN()))
	}
	for j, term := range d.Terms {
		variance := variances[1+j]
		vif := variance * deviations[j] * deviations[j] * d.weight
		if d.scales[j] == 0 {
			variance, vif = math.NaN(), math.NaN()
		} else if dependent[j] {
			variance, vif = math.NaN(), math.Inf(1)
		}
		found.OLS = append(found.OLS, line(term, s.slopes.At(0, j), variance, vif))
	}
	return nil
}

// A sway is what leaving out the most influential row does to leave-one-out's λ.
type sway struct{ with, without float64 }

var noSway = sway{math.NaN(), math.NaN()}

// fitsExactly reports whether least squares leaves nothing of the target but rounding.
func (d *decomposition) fitsExactly(found *result.Diagnosis) bool {
	return found.Sigma*found.Sigma*float64(d.rows) < 1e-26*d.totals[0]
}

// influence lists the rows with the largest Cook's distance.
func (d *decomposition) influence(found *result.Diagnosis) (sway, error) {
	if d.Moments != nil || !(found.Sigma > 0) || d.fitsExactly(found) {
		return noSway, nil
	}
	coefficients := float64(d.Fixed + d.Rank())
	var rows []result.InfluentialRow
	err := d.eachRow(0, func(o *design.Outcomes, residuals linalg.Dense, slack []float64) {
		for i, left := range slack {
			miss := residuals.At(0, i) / left / found.Sigma
			row := result.InfluentialRow{Row: o.Index[i] + 1, Leverage: 1 - left, CooksDistance: miss * miss * (1 - left) / coefficients}
			// A row that alone settles a coefficient has no residual, and so no distance.
			if left > 1e-9 && (len(rows) < influentialRows || row.CooksDistance > rows[len(rows)-1].CooksDistance) {
				rows = append(rows, row)
				slices.SortStableFunc(rows, func(a, b result.InfluentialRow) int { return cmp.Compare(b.CooksDistance, a.CooksDistance) })
				rows = rows[:min(len(rows), influentialRows)]
			}
		}
	})
	if found.InfluentialRows = rows; err != nil || len(rows) == 0 || rows[0].CooksDistance < largeDistance {
		return noSway, err
	}
	others := *d.Problem
	others.Data = design.Filter(d.Data, func(o *design.Outcomes, i int) bool { return o.Index[i]+1 != rows[0].Row })
	others.Spec.Select = spec.LOO
	tr, err := reduceToMoments(&others)
	if err != nil {
		return noSway, err
	}
	_, chosen, _, err := tr.choose(nil)
	if err != nil {
		return noSway, d.Team.Err() // too few rows may be left, which only loses a remark
	}
	return sway{with: found.Lambdas[spec.LOO], without: chosen[0].Lambda}, nil
}
