package present

import (
	"cmp"
	"math"
	"strconv"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// Diagnosis shows the least-squares fit, the spectrum, λ by every rule and the influential rows.
func Diagnosis(d *result.Diagnosis) string {
	var p page
	p.leastSquares(d)
	p.spectrum(d)

	var rules []spec.Rule
	for _, rule := range spec.Rules {
		if _, ok := d.Lambdas[rule]; ok {
			rules = append(rules, rule)
		}
	}
	p.gap()
	p.table(
		labels("--select", rules, func(rule spec.Rule) string { return string(rule) }),
		numeric(labels("λ", rules, func(rule spec.Rule) string { return cmp.Or(Formatted(d.Lambdas[rule]), "none") })),
		labels("Chosen by", rules, RuleName),
	)

	if rows := d.InfluentialRows; len(rows) > 0 {
		rows = rows[:min(len(rows), 5)]
		p.gap()
		p.line("The most influential rows")
		p.table(
			numeric(labels("Row", rows, func(row result.InfluentialRow) string { return strconv.FormatInt(row.Row, 10) })),
			numbers("Leverage", rows, func(row result.InfluentialRow) float64 { return row.Leverage }),
			numbers("Cook's distance", rows, func(row result.InfluentialRow) float64 { return row.CooksDistance }),
		)
	}
	if len(d.Findings) > 0 {
		p.gap()
	}
	for _, finding := range d.Findings {
		p.wrap("- ", finding)
	}
	return p.String()
}

func (p *page) leastSquares(d *result.Diagnosis) {
	if len(d.OLS) == 0 {
		p.line("Least squares fits the %s of %s exactly, so it has no table.", Count(d.Rows, "row"), d.Target)
		return
	}
	p.line("Least squares for %s on %s", d.Target, Count(d.Rows, "row"))
	p.list("", quality(&result.Fit{DF: math.NaN(), R2: d.R2, Sigma: d.Sigma, Deviance: math.NaN()}))

	terms := make([]string, len(d.OLS))
	for j, term := range d.OLS {
		terms[j] = term.Term
	}
	listed := Shown(terms, func(j int) float64 { return d.OLS[j].T })
	p.gap()
	p.table(
		termColumn(terms, listed),
		numbers("Estimate", listed, func(j int) float64 { return d.OLS[j].Estimate }),
		numbers("Std. error", listed, func(j int) float64 { return d.OLS[j].StdError }),
		numbers("t", listed, func(j int) float64 { return d.OLS[j].T }),
		numeric(labels("p-value", listed, func(j int) string { return PValue(d.OLS[j].PValue) })),
		numbers("VIF", listed, func(j int) float64 { return d.OLS[j].VIF }),
	)
	p.noteCut(terms, listed, "|t|", "--json")
}

// PValue writes a p-value to four decimals. It is empty for NaN.
func PValue(p float64) string {
	switch {
	case p < 1e-4:
		return "<0.0001"
	case p <= 1:
		return strconv.FormatFloat(p, 'f', 4, 64)
	}
	return ""
}

func (p *page) spectrum(d *result.Diagnosis) {
	if len(d.SingularValues) == 0 {
		return
	}
	listed := Spread(len(d.SingularValues), longTable)
	columns := []column{
		numeric(labels("Direction", listed, func(i int) string { return strconv.Itoa(i + 1) })),
		numbers("Singular value", listed, func(i int) float64 { return d.SingularValues[i] }),
	}
	if len(d.Shrinkage) == len(d.SingularValues) {
		columns = append(columns, numbers("Share kept at REML's λ", listed, func(i int) float64 { return d.Shrinkage[i] }))
	}
	p.gap()
	p.line("Condition number %s", cmp.Or(Brief(d.ConditionNumber), "undefined"))
	p.table(columns...)
	if len(listed) < len(d.SingularValues) {
		p.line("%d of %s; --json gives them all.", len(listed), Count(len(d.SingularValues), "direction"))
	}
}
