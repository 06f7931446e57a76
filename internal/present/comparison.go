package present

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/result"
)

// Comparison shows the methods' errors, and their estimates side by side.
func Comparison(c *result.Comparison) string {
	var p page
	methods := c.Methods
	p.line("Mean squared errors for %s; each method is tuned again inside each fold", c.Target)
	if len(methods) == 0 {
		return p.String()
	}
	p.gap()
	p.table(
		labels("Method", methods, func(m result.Method) string { return m.Method }),
		numbers("λ", methods, func(m result.Method) float64 { return m.Lambda }),
		numbers("df", methods, func(m result.Method) float64 { return m.DF }),
		numbers("CV error", methods, func(m result.Method) float64 { return m.CVError }),
		numbers("Std. error", methods, func(m result.Method) float64 { return m.CVSE }),
		numbers("Test error", methods, func(m result.Method) float64 { return m.TestError }),
	)
	p.wrap("", verdict(methods))

	listed := Shown(c.Terms, func(j int) (size float64) {
		for _, m := range methods {
			size = max(size, math.Abs(m.Estimates[j]*c.Scales[j]))
		}
		return size
	})
	columns := []column{termColumn(c.Terms, listed)}
	for _, m := range methods {
		columns = append(columns, numbers(m.Method, listed, func(j int) float64 { return m.Estimates[j] }))
	}
	p.gap()
	p.table(columns...)
	p.noteCut(c.Terms, listed, "standardized estimate", "--json")
	return p.String()
}

// verdict names the best method and says whether the others can be told from it.
func verdict(methods []result.Method) string {
	best := slices.MinFunc(methods, func(a, b result.Method) int { return cmp.Compare(a.CVError, b.CVError) })
	var near figures
	for _, m := range methods {
		if m.Method != best.Method && m.CVError <= best.CVError+best.CVSE {
			near = append(near, m.Method)
		}
	}
	text := "The lowest CV error is " + best.Method + "'s"
	switch len(near) {
	case 0:
		return text + "."
	case len(methods) - 1:
		return text + ", but every method is within one standard error of it."
	}
	return text + "; within one standard error of it: " + near.String() + "."
}
