package present

import (
	"math"

	"github.com/ridge/ridge/internal/result"
)

// traceTerms is the number of terms that fit beside each other in a trace.
const traceTerms = 10

// Paths shows each trace as a table with a line for each λ.
func Paths(paths *result.Paths) string {
	var p page
	listed := paths.Paths[:min(len(paths.Paths), fewTargets)]
	for _, path := range listed {
		p.gap()
		p.trace(paths, path)
	}
	if len(listed) < len(paths.Paths) {
		p.gap()
		p.line("The first %d of %s; --json gives them all.", len(listed), Count(len(paths.Paths), "path"))
	}
	return p.String()
}

func (p *page) trace(paths *result.Paths, path result.Path) {
	name := path.Target
	if path.Class != "" {
		name += " = " + path.Class
	}
	p.line("Standardized coefficients for %s along λ", name)
	p.gap()

	var steps []result.Step
	for _, i := range Spread(len(path.Steps), longTable) {
		steps = append(steps, path.Steps[i])
	}
	first := Slopes(paths.Terms)
	terms := positions(len(paths.Terms))[first:]
	if len(terms) > traceTerms {
		terms = Largest(first, len(paths.Terms), traceTerms, func(j int) (size float64) {
			for _, step := range steps {
				size = max(size, math.Abs(step.Estimates[j]*paths.Scales[j]))
			}
			return size
		})
	}
	columns := []column{
		numbers("λ", steps, func(step result.Step) float64 { return step.Lambda }),
		numbers("df", steps, func(step result.Step) float64 { return step.DF }),
		numbers("RSS", steps, func(step result.Step) float64 { return step.RSS }),
		numbers("Deviance", steps, func(step result.Step) float64 { return step.Deviance }),
		numbers("GCV", steps, func(step result.Step) float64 { return step.GCV }),
	}
	for _, j := range terms {
		columns = append(columns, levelled(paths.Terms[j], steps, func(step result.Step) float64 { return step.Estimates[j] * paths.Scales[j] }))
	}
	p.table(columns...)
	if len(steps) < len(path.Steps) {
		p.line("%d of %s; --json gives them all.", len(steps), Count(len(path.Steps), "step"))
	}
	p.noteCut(paths.Terms[first:], terms, "standardized estimate", "--json")
}
