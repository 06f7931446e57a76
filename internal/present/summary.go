package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// More targets or classes than these get a line each instead of their coefficients.
const (
	fewTargets = 4
	fewClasses = 10
)

// Summary describes a model that was fitted as s says.
func Summary(summary *result.Summary, s spec.Spec) string {
	var p page
	p.line("%s: %s", MethodName(summary, s), Shorten(summary.Formula, 2*pageWidth))
	p.line("%s", size(summary, s))
	switch fits := summary.Fits; {
	case len(fits) > 1 && fits[0].Class != "":
		p.classes(summary, s)
	case len(fits) > fewTargets:
		p.manyTargets(summary, s)
	default:
		for k := range fits {
			p.gap()
			if len(fits) > 1 {
				p.line("Target %s", fits[k].Target)
			}
			p.tuning(&fits[k], s)
			p.coefficients(summary, k, s)
		}
	}
	return p.String()
}

func size(summary *result.Summary, s spec.Spec) string {
	text := Count(summary.Rows, "row")
	if summary.RowsDropped > 0 {
		text += fmt.Sprintf(" (%s dropped)", Grouped(summary.RowsDropped))
	}
	if s.Kernel.Kind == "" {
		text += ", " + Count(len(summary.Terms)-Slopes(summary.Terms), "term")
	}
	if fits := len(summary.Fits); fits > 1 && summary.Family.HasClasses() {
		text += ", " + Count(fits, "class")
	} else if fits > 1 {
		text += ", " + Count(fits, "target")
	}
	return text + "; solver: " + summary.Solver
}

// tuning says how λ and any other settings were chosen, and how well the result fits.
func (p *page) tuning(fit *result.Fit, s spec.Spec) {
	var bands, settings figures
	for _, band := range fit.Bands {
		bands.add(band.Name, band.Value)
	}
	if fit.L1Ratio > 0 && fit.L1Ratio < 1 || len(s.L1Ratio) > 1 {
		settings.add("L1 ratio", fit.L1Ratio)
	}
	for _, setting := range fit.Settings {
		settings.add(strings.NewReplacer("_", " ", "lambda", "λ").Replace(setting.Name), setting.Value)
	}
	switch how := HowChosen(fit, s); {
	case s.Estimator != "":
		if fit.Select != "fixed" && how != "" && len(settings) > 0 {
			settings[0] += " " + how
		}
	case math.IsNaN(fit.Lambda): // every term is in a group
		p.wrap("", "Each group's λ is "+how)
	default:
		p.wrap("", Choice(fit, s))
	}
	p.list("λ by group: ", bands)
	p.list("", settings)
	p.list("", quality(fit))
}

func quality(fit *result.Fit) (all figures) {
	all.add("effective degrees of freedom", fit.DF)
	if math.IsNaN(fit.Deviance) {
		all.add("R²", fit.R2)
		all.add("residual standard deviation", fit.Sigma)
	}
	all.add("deviance", fit.Deviance)
	if loo, ok := fit.Criteria[spec.LOO]; ok {
		all.add("leave-one-out error", loo)
	}
	if cv, ok := fit.Criteria[spec.CV]; ok {
		all.add("held-out error", cv)
	}
	return all
}

// WithoutSplines returns the positions and names of the terms that are not a
// spline's basis, whose coefficients say nothing one at a time.
func WithoutSplines(terms []string, fit *result.Fit) (kept []int, names []string) {
	for j, term := range terms {
		inBasis := func(band result.Setting) bool {
			return strings.HasPrefix(band.Name, "s(") && strings.HasPrefix(term, band.Name)
		}
		if !slices.ContainsFunc(fit.Bands, inBasis) {
			kept, names = append(kept, j), append(names, term)
		}
	}
	return kept, names
}

func (p *page) coefficients(summary *result.Summary, k int, s spec.Spec) {
	if len(summary.Terms) == 0 {
		return
	}
	fit := &summary.Fits[k]
	plain, terms := WithoutSplines(summary.Terms, fit)
	coefficient := func(i int) result.Coefficient { return summary.Coefficient(k, plain[i]) }
	standardized := func(i int) float64 { return coefficient(i).Standardized }
	listed := Shown(terms, standardized)
	columns := []column{
		termColumn(terms, listed),
		numbers("Estimate", listed, func(i int) float64 { return coefficient(i).Estimate }),
		numbers("Std. error", listed, func(i int) float64 { return coefficient(i).StdError }),
		numbers("Posterior SD", listed, func(i int) float64 { return coefficient(i).PosteriorSD }),
	}
	if !s.NoStandardize {
		columns = append(columns, numbers("Standardized", listed, standardized))
	}
	p.gap()
	p.table(columns...)
	p.noteCut(terms, listed, Measure(s), "--coefficients FILE")
	if basis := len(summary.Terms) - len(terms); basis > 0 {
		p.line("Splines add %s; --coefficients FILE gives them.", Count(basis, "basis term"))
	}
	if fit.Class != "" {
		p.line("Positive estimates favour %s = %s.", fit.Target, fit.Class)
	}
	if estimates := fit.Estimates[Slopes(summary.Terms):]; fit.L1Ratio > 0 || s.Estimator == spec.Subset {
		kept := slices.DeleteFunc(slices.Clone(estimates), func(estimate float64) bool { return estimate == 0 })
		p.line("Kept %s of %s; the rest are exactly 0.", Grouped(len(kept)), Count(len(estimates), "term"))
	}
}

// Measure names the coefficients that are penalised, and by which terms are ranked.
func Measure(s spec.Spec) string {
	if s.NoStandardize {
		return "estimate"
	}
	return "standardized estimate"
}

// classes describes a model with one fit for each class. The fits share their λ.
func (p *page) classes(summary *result.Summary, s spec.Spec) {
	p.gap()
	shared := summary.Fits[0]
	shared.R2, shared.Sigma = math.NaN(), math.NaN() // these belong to the first class alone
	p.tuning(&shared, s)
	if len(summary.Terms) == 0 {
		return
	}
	p.gap()
	if len(summary.Fits) > fewClasses {
		listed := positions(min(len(summary.Fits), longTable))
		p.table(labels("Class", listed, func(k int) string { return summary.Fits[k].Class }), largestTerms(summary, listed))
		p.line("%s of %s; --coefficients FILE gives every estimate.", Grouped(len(listed)), Count(len(summary.Fits), "class"))
		return
	}
	listed := Shown(summary.Terms, func(j int) (size float64) {
		for k := range summary.Fits {
			size = max(size, math.Abs(summary.Coefficient(k, j).Standardized))
		}
		return size
	})
	columns := []column{termColumn(summary.Terms, listed)}
	for _, fit := range summary.Fits {
		columns = append(columns, numbers(fit.Class, listed, func(j int) float64 { return fit.Estimates[j] }))
	}
	p.line("Estimates for each class of %s", shared.Target)
	p.table(columns...)
	p.noteCut(summary.Terms, listed, Measure(s), "--coefficients FILE")
}

// manyTargets gives a line to each target, or to the first few and the range of the rest.
func (p *page) manyTargets(summary *result.Summary, s spec.Spec) {
	fits := summary.Fits
	p.gap()
	if how := HowChosen(&fits[0], s); how != "" {
		p.wrap("", "λ is "+how+".")
		p.gap()
	}
	statistics := []struct {
		title string
		of    func(result.Fit) float64
	}{
		{"λ", func(fit result.Fit) float64 { return fit.Lambda }},
		{"df", func(fit result.Fit) float64 { return fit.DF }},
		{"R²", func(fit result.Fit) float64 { return fit.R2 }},
		{"σ", func(fit result.Fit) float64 { return fit.Sigma }},
	}
	listed := fits
	if len(fits) > longTable {
		listed = fits[:longTable/3]
	}
	each := []column{labels("Target", listed, func(fit result.Fit) string { return fit.Target })}
	overall := []column{{title: "All targets", cells: []string{"smallest", "median", "largest"}}}
	for _, statistic := range statistics {
		each = append(each, numbers(statistic.title, listed, statistic.of))
		overall = append(overall, numbers(statistic.title, []float64{0, 0.5, 1}, quantiles(fits, statistic.of)))
	}
	p.table(append(each, largestTerms(summary, positions(len(listed))))...)
	if len(listed) < len(fits) {
		p.line("… and %s more", Grouped(len(fits)-len(listed)))
		p.gap()
		p.table(overall...)
	}
	p.line("--coefficients FILE gives every estimate.")
}

// quantiles returns the quantile function of a statistic, over the fits that define it.
func quantiles(fits []result.Fit, of func(result.Fit) float64) func(float64) float64 {
	var values []float64
	for _, fit := range fits {
		if value := of(fit); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, cmp.Compare)
	return func(q float64) float64 {
		if len(values) == 0 {
			return math.NaN()
		}
		place := q * float64(len(values)-1)
		return (values[int(place)] + values[int(math.Ceil(place))]) / 2
	}
}

// largestTerms returns a column that names the few terms that matter most to each listed fit.
func largestTerms(summary *result.Summary, listed []int) column {
	return labels("Largest terms", listed, func(k int) string {
		size := func(j int) float64 { return summary.Coefficient(k, j).Standardized }
		var names []string
		for _, j := range Largest(Slopes(summary.Terms), len(summary.Terms), 3, size) {
			if size(j) != 0 {
				names = append(names, summary.Terms[j])
			}
		}
		return strings.Join(names, ", ")
	})
}
