package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A table lists the coefficients of a fit that the printed summary does.
type table struct {
	Rows                    []row
	HasErrors, Standardized bool
	Note                    string

	terms   []int // of the rows, in the summary
	summary *result.Summary
	fit     *result.Fit
	longest float64 // the size that fills half of a bar's room
}

type row struct {
	Term, StdError string
	Color          string // of its line in the trace, if that has one
	values
}

// values are what the slider changes in a row.
type values struct {
	Estimate, Standardized string
	Bar                    int // from −100 to 100
}

// MarshalJSON writes a list, since a page holds thousands of these.
func (v values) MarshalJSON() ([]byte, error) {
	return json.Marshal([]string{v.Estimate, v.Standardized, fmt.Sprint(v.Bar)})
}

// newTable returns nil for a fit whose coefficients say nothing one at a time.
func newTable(summary *result.Summary, k int, asked spec.Spec) *table {
	t := &table{summary: summary, fit: &summary.Fits[k], HasErrors: summary.Fits[k].StdErrors != nil, Standardized: !asked.NoStandardize}
	plain, names := present.WithoutSplines(summary.Terms, t.fit)
	first := present.Slopes(names)
	if len(names) == first && len(summary.Terms) > first || asked.Kernel.Kind != "" {
		return nil
	}
	for _, i := range present.Shown(names, func(i int) float64 { return summary.Coefficient(k, plain[i]).Standardized }) {
		t.terms = append(t.terms, plain[i])
		t.Rows = append(t.Rows, row{Term: present.Shorten(names[i], 100), StdError: present.Formatted(summary.Coefficient(k, plain[i]).StdError)})
	}
	t.Note = "An estimate is the change for one unit of its term."
	if t.Standardized {
		t.Note += " Standardized, it is that for one standard deviation, so that terms can be compared."
	}
	if t.HasErrors {
		t.Note += " Standard errors are for the fit's own λ, and leave out the bias of shrinking."
	}
	if len(t.Rows) < len(names) {
		t.Note += fmt.Sprintf(" These are the %d largest of %s.", len(t.Rows)-first, present.Count(len(names)-first, "term"))
	}
	t.follow([]result.Step{{Estimates: t.fit.Estimates}}, nil)
	return t
}

// follow scales the bars to hold some steps, and gives the labelled terms the colours of their lines.
func (t *table) follow(steps []result.Step, labelled []int) {
	own := t.longest
	for _, step := range steps {
		for _, j := range t.terms[present.Slopes(t.summary.Terms):] {
			t.longest = max(t.longest, math.Abs(step.Estimates[j]*t.summary.Scales[j]))
		}
	}
	if own > 0 {
		t.longest = min(t.longest, 2*own) // or the fit's own bars could be too short to see
	}
	for i, v := range t.values(t.fit.Estimates) {
		t.Rows[i].values = v
		if line := slices.Index(labelled, t.terms[i]); line >= 0 {
			t.Rows[i].Color = chart.Hex(chart.Palette[line])
		}
	}
}

// values returns the rows at some estimates.
func (t *table) values(estimates []float64) []values {
	all := make([]values, len(t.terms))
	for i, j := range t.terms {
		size := estimates[j] * t.summary.Scales[j]
		all[i] = values{Estimate: present.Formatted(estimates[j]), Standardized: present.Formatted(size)}
		if share := size / t.longest; !math.IsNaN(share) {
			all[i].Bar = int(math.Round(100 * max(-1, min(share, 1))))
		}
	}
	return all
}
