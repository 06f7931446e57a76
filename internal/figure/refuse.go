package figure

import (
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// Check returns a *spec.Error if a kind of plot, with so many named terms, cannot go with a spec whatever the data holds.
func Check(kind Kind, s spec.Spec, terms []string) error {
	switch {
	case !slices.Contains(Kinds, kind):
		return spec.Errorf("there is no plot %q; use trace, curve, geometry, shrinkage, bias-variance, residuals or smooth", kind)
	case len(terms) > 0 && kind != Trace && kind != Geometry && kind != Smooth:
		return spec.Errorf("--term applies only to the plots trace, geometry and smooth")
	case len(terms) > 0 && kind == Smooth && s.Kernel.Kind != "":
		return spec.Errorf("--term does not apply to the smooth of a --kernel, which has one term")
	case len(terms) > 2 && kind == Geometry:
		return spec.Errorf("the plot geometry takes at most two of --term")
	case len(terms) > mostLabels:
		return spec.Errorf("a plot takes at most %d of --term", mostLabels)
	case len(slices.Compact(slices.Sorted(slices.Values(terms)))) < len(terms):
		return spec.Errorf("--term names a term twice")
	}
	if why := obstacle(kind, askedObstacles(&s)); why != "" {
		return &spec.Error{Message: (&Refusal{kind, why}).Error()}
	}
	return nil
}

// A Refusal says why a model has no plot of some kind.
type Refusal struct {
	Kind Kind
	Why  string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the plot %s does not apply to this model: %s", r.Kind, r.Why)
}

// Refusal returns a *Refusal if the model has no plot of a kind.
func (s *Study) Refusal(kind Kind) error {
	if why := obstacle(kind, append(askedObstacles(&s.Problem.Spec), s.foundObstacles()...)); why != "" {
		return &Refusal{kind, why}
	}
	return nil
}

// A rule keeps some kinds from a model of which something holds.
type rule struct {
	holds bool
	kinds []Kind
	why   string
}

func obstacle(kind Kind, rules []rule) string {
	for _, r := range rules {
		if r.holds && slices.Contains(r.kinds, kind) {
			return r.why
		}
	}
	return ""
}

var (
	alongLambda = []Kind{Trace, Geometry, Shrinkage, BiasVariance}
	spectral    = []Kind{Shrinkage, BiasVariance}
)

// askedObstacles are those that the spec shows.
func askedObstacles(s *spec.Spec) []rule {
	const sums = "it rests on a sum of squares, and a %s fit minimises a deviance"
	return []rule{
		{s.Estimator != "", alongLambda, fmt.Sprintf("--estimator %s has no λ", s.Estimator)},
		{s.Kernel.Kind != "", alongLambda, "a kernel has no coefficient for each term"},
		{s.Family.IsGLM(), []Kind{Geometry, Shrinkage, BiasVariance}, fmt.Sprintf(sums, s.Family)},
		{s.Family == spec.Classifier, []Kind{BiasVariance}, "classes have no constant noise to estimate a variance from"},
		{s.HasL1(), spectral, "an L1 penalty does not shrink each direction by a fixed factor"},
		{s.HasBounds(), spectral, "a fit with bounds does not shrink each direction by a fixed factor"},
		{s.HasBounds(), []Kind{Geometry}, "with bounds the estimates need not lie where an ellipse touches the constraint"},
		{s.PenaltyMatrix != nil, []Kind{Geometry}, "a penalty matrix ties each term to others"},
		{s.Select == spec.HKB || s.Select == spec.LW, []Kind{Curve}, fmt.Sprintf("--select %s computes λ by a formula, and minimises nothing", s.Select)},
		{s.Estimator != "" && !s.Searches(), []Kind{Curve}, "nothing is left for a rule to choose"},
		{s.Estimator == "" && (len(s.Lambda) == 1 || s.DF > 0 || s.Bound > 0), []Kind{Curve}, "λ is set, so no rule scores other values; leave it to a rule, or give --lambda a list"},
	}
}

// foundObstacles are those that only the data or the fit shows.
func (s *Study) foundObstacles() []rule {
	splines, kernel := len(s.Model.Encoding.Smooths()) > 0, s.Model.Kernel != nil
	several := slices.ContainsFunc(s.summary.Fits, func(f result.Fit) bool {
		return slices.ContainsFunc(f.Bands, func(band result.Setting) bool { return band.Value != f.Lambda })
	})
	penalised := func(factor float64) bool { return factor > 0 }
	terms := len(s.Problem.Terms)
	return []rule{
		{s.Problem.Moments != nil, []Kind{Residuals, Smooth}, "it needs the rows themselves, and a moments file holds only their sums"},
		{splines, []Kind{Trace, Geometry}, "a spline's coefficients say nothing one at a time; see the plot smooth"},
		{several, append([]Kind{Curve}, alongLambda...), "each spline or band has a λ of its own, so there is no one λ to follow"},
		{!slices.ContainsFunc(s.Problem.Penalty.Factors, penalised), append([]Kind{Curve}, alongLambda...), "no term is penalised"},
		{s.iterates(), spectral, "the fit was found by iteration, without singular values; --solver eigen computes them"},
		{kernel && terms != 1, []Kind{Smooth}, "it needs a kernel of one term, and this one has " + present.Count(terms, "term")},
		{!kernel && !splines, []Kind{Smooth}, "it needs a spline, such as y ~ s(x), or a --kernel of one term"},
	}
}
