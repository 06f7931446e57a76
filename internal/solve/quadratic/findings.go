package quadratic

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// The customary marks of trouble.
const (
	largeVIF      = 10
	largeDistance = 0.5
)

// findings says in plain sentences what stands out in a diagnosis.
func (d *decomposition) findings(found *result.Diagnosis, sway sway) []string {
	sentences := []string{d.collinearity(found)}
	if d.fitsExactly(found) {
		return append(sentences, fmt.Sprintf("The terms give %s exactly. If one of them was worked out from it, leave that one out of the formula.", found.Target))
	}
	if lambda := found.Lambdas[spec.REML]; !math.IsNaN(lambda) && d.Rank() > 0 {
		sentences = append(sentences, fmt.Sprintf("REML chooses λ = %s, which keeps %.1f of %.0f degrees of freedom.",
			rounded(lambda), d.DF(lambda, d.Intercept), d.DF(0, d.Intercept)))
	}
	if len(found.InfluentialRows) == 0 {
		return sentences
	}
	row := found.InfluentialRows[0]
	if row.CooksDistance < largeDistance {
		return append(sentences, fmt.Sprintf("No single row dominates the fit: the largest Cook's distance is %s.", rounded(row.CooksDistance)))
	}
	sentences = append(sentences, fmt.Sprintf("Row %d pulls the fit strongly (leverage %s, Cook's distance %s); check it for a mistake.",
		row.Row, rounded(row.Leverage), rounded(row.CooksDistance)))
	if math.Abs(math.Log(sway.with/sway.without)) > math.Log(3) {
		sentences = append(sentences, fmt.Sprintf("That one row moves leave-one-out's λ from %s without it to %s with it.", rounded(sway.without), rounded(sway.with)))
	}
	return sentences
}

func (d *decomposition) collinearity(found *result.Diagnosis) string {
	if len(found.OLS) == 0 {
		return fmt.Sprintf("With %d terms and %d rows, least squares cannot be judged: it can fit every row. A penalty is needed.", len(d.Terms), d.rows)
	}
	inflated := slices.DeleteFunc(slices.Clone(found.OLS), func(term result.OLSTerm) bool { return !(term.VIF >= largeVIF) })
	if len(inflated) == 0 {
		return fmt.Sprintf("The terms are not seriously collinear: every VIF is below %d.", largeVIF)
	}
	slices.SortStableFunc(inflated, func(a, b result.OLSTerm) int { return cmp.Compare(b.VIF, a.VIF) })
	var names, dependent []string
	for _, term := range inflated {
		if names = append(names, term.Term); math.IsInf(term.VIF, 1) {
			dependent = names
		}
	}
	if dependent != nil {
		return fmt.Sprintf("These terms depend on each other exactly, so least squares cannot separate them: %s.", result.List(dependent))
	}
	return fmt.Sprintf("The terms are collinear: the VIF is %d or more for %s. That makes the standard error of %s %s times what it would be alone.",
		largeVIF, result.List(names), names[0], rounded(math.Sqrt(inflated[0].VIF)))
}

// rounded writes a number to three digits, without an exponent where it is of everyday size.
func rounded(value float64) string {
	short := strconv.FormatFloat(value, 'g', 3, 64)
	if size := math.Abs(value); size >= 100 && size < 1e6 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return short
}
