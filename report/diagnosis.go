package report

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A diagnosis is what "ridge diagnose" says of the model's terms.
type diagnosis struct {
	Lead     string
	Findings []string
	Tables   []grid
}

// A grid is a table of text whose first column names its rows.
type grid struct {
	Title string
	Head  []string
	Rows  [][]string
}

// diagnosis returns nil, and says why, if the model has none.
func (w writer) diagnosis() *diagnosis {
	var why string
	switch {
	case w.Model.Kernel != nil || len(w.Model.Encoding.Smooths()) > 0:
		why = "it is of least squares on plain terms; for splines and kernels, see the residuals"
	case len(w.Problem.Terms) == 0:
		why = "the model has no terms"
	case !w.Small():
		why = `with thousands of both rows and terms it takes long; "ridge diagnose" makes one`
	default:
		found, err := w.Diagnose()
		if err == nil {
			return w.describe(found)
		}
		why = err.Error()
	}
	w.omit("The diagnosis: " + why + ".")
	return nil
}

func (w writer) describe(found *result.Diagnosis) *diagnosis {
	d := &diagnosis{Lead: "This is about the terms, and about plain least squares and ridge regression of " + found.Target + " on them.", Findings: found.Findings}
	gaussian := w.Model.Summary.Family == spec.Gaussian
	if !gaussian {
		// The first finding is about collinearity, and the only one that holds whatever the target.
		d.Lead, d.Findings = "This is about the terms alone, as least squares would see them.", found.Findings[:1]
	}
	if condition := found.ConditionNumber; !math.IsNaN(condition) && !math.IsInf(condition, 0) {
		d.Findings = append(d.Findings, "The condition number, the largest singular value of the terms over the smallest, is "+present.Brief(condition)+".")
	}
	if len(found.OLS) > 0 {
		d.Tables = append(d.Tables, leastSquares(found.OLS, gaussian))
	}
	if !gaussian {
		return d
	}
	rules := grid{Title: "The λ that each rule chooses", Head: []string{"Rule", "λ"}}
	for _, rule := range spec.Rules {
		if lambda, ok := found.Lambdas[rule]; ok && !math.IsNaN(lambda) {
			rules.Rows = append(rules.Rows, []string{present.RuleName(rule), present.Formatted(lambda)})
		}
	}
	rows := grid{Title: "The most influential rows", Head: []string{"Row", "Leverage", "Cook's distance"}}
	for _, row := range found.InfluentialRows[:min(len(found.InfluentialRows), 5)] {
		rows.Rows = append(rows.Rows, []string{fmt.Sprint(row.Row), present.Formatted(row.Leverage), present.Formatted(row.CooksDistance)})
	}
	d.Tables = append(d.Tables, rules, rows)
	return d
}

// leastSquares lists the terms, or those of many whose variance is most inflated.
func leastSquares(terms []result.OLSTerm, whole bool) grid {
	names := make([]string, len(terms))
	for j, term := range terms {
		names[j] = present.Shorten(term.Term, 100)
	}
	g := grid{Title: "Variance inflation factors (VIF)", Head: []string{"Term", "VIF"}}
	if whole {
		g = grid{Title: "Least squares, with variance inflation factors (VIF)", Head: []string{"Term", "Estimate", "Std. error", "p-value", "VIF"}}
	}
	listed := present.Shown(names, func(j int) float64 { return terms[j].VIF })
	for _, j := range listed {
		if t := terms[j]; whole {
			g.Rows = append(g.Rows, []string{names[j], present.Formatted(t.Estimate), present.Formatted(t.StdError), present.PValue(t.PValue), present.Formatted(t.VIF)})
		} else if !math.IsNaN(t.VIF) {
			g.Rows = append(g.Rows, []string{names[j], present.Formatted(t.VIF)})
		}
	}
	if len(listed) < len(terms) {
		g.Title += ": the terms with the largest"
	}
	return g
}
