package result

import (
	"io"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/spec"
)

// WriteJSON writes what "ridge fit --json" prints.
func (s *Summary) WriteJSON(out io.Writer) error {
	return writeJSON(out, func(w *jsonWriter) {
		w.key("formula").text(s.Formula)
		w.key("family").text(string(s.Family))
		w.key("rows").integer(s.Rows)
		w.key("rows_dropped").integer(s.RowsDropped)
		w.key("solver").text(s.Solver)
		w.key("warnings").texts(s.Warnings)
		w.key("fits").objects(len(s.Fits), func(k int) {
			w.fit(&s.Fits[k])
			w.key("coefficients").objects(len(s.Terms), func(j int) { w.coefficient(s.Coefficient(k, j)) })
			w.key("curve").curve(s.Fits[k].Curve)
		})
	})
}

func (w *jsonWriter) fit(fit *Fit) {
	w.target(fit.Target, fit.Class)
	w.key("lambda").number(fit.Lambda)
	w.key("select").text(fit.Select)
	w.optional("l1_ratio", fit.L1Ratio)
	w.settings(fit.Settings)
	if len(fit.Bands) > 0 {
		w.key("bands").object(func() { w.settings(fit.Bands) })
	}
	w.key("df").number(fit.DF)
	w.key("rss").number(fit.RSS)
	w.key("r2").number(fit.R2)
	w.key("sigma").number(fit.Sigma)
	w.optional("deviance", fit.Deviance)
	w.key("criteria").byRule(fit.Criteria, spec.GCV, spec.AIC, spec.BIC, spec.Cp)
}

func (w *jsonWriter) target(target, class string) {
	w.key("target").text(target)
	if class != "" {
		w.key("class").text(class)
	}
}

func (w *jsonWriter) settings(settings []Setting) {
	for _, setting := range settings {
		w.anyKey(setting.Name).number(setting.Value)
	}
}

// byRule writes an object with the rules that have a value, and null for any other that is always listed.
func (w *jsonWriter) byRule(values map[spec.Rule]float64, always ...spec.Rule) {
	w.object(func() {
		for _, rule := range spec.Rules {
			if value, ok := values[rule]; ok {
				w.key(string(rule)).number(value)
			} else if slices.Contains(always, rule) {
				w.key(string(rule)).number(math.NaN())
			}
		}
	})
}

func (w *jsonWriter) coefficient(c Coefficient) {
	w.estimate(c.Term, c.Estimate, c.Scale)
	w.key("scale").number(c.Scale)
	w.key("std_error").number(c.StdError)
	w.key("posterior_sd").number(c.PosteriorSD)
}

func (w *jsonWriter) estimate(term string, estimate, scale float64) {
	w.key("term").text(term)
	w.key("estimate").number(estimate)
	w.key("standardized").number(estimate * scale)
}

func (w *jsonWriter) estimates(terms []string, estimates, scales []float64) {
	w.objects(len(estimates), func(j int) { w.estimate(terms[j], estimates[j], scales[j]) })
}

func (w *jsonWriter) curve(curve []Point) {
	w.objects(len(curve), func(i int) {
		w.key("lambda").number(curve[i].Lambda)
		w.key("df").number(curve[i].DF)
		w.key("score").number(curve[i].Score)
		w.optional("se", curve[i].SE)
	})
}

// WriteJSON writes what "ridge path --json" prints.
func (p *Paths) WriteJSON(out io.Writer) error {
	return writeJSON(out, func(w *jsonWriter) {
		w.key("warnings").texts(p.Warnings)
		w.key("paths").objects(len(p.Paths), func(k int) {
			path := &p.Paths[k]
			w.target(path.Target, path.Class)
			w.key("steps").objects(len(path.Steps), func(i int) {
				step := &path.Steps[i]
				w.key("lambda").number(step.Lambda)
				w.key("df").number(step.DF)
				w.key("rss").number(step.RSS)
				w.key("gcv").number(step.GCV)
				w.optional("deviance", step.Deviance)
				w.key("coefficients").estimates(p.Terms, step.Estimates, p.Scales)
			})
		})
	})
}

// WriteJSON writes what "ridge diagnose --json" prints.
func (d *Diagnosis) WriteJSON(out io.Writer) error {
	return writeJSON(out, func(w *jsonWriter) {
		w.key("target").text(d.Target)
		w.key("rows").integer(d.Rows)
		w.key("warnings").texts(d.Warnings)
		w.key("ols").objects(len(d.OLS), func(j int) {
			term := &d.OLS[j]
			w.key("term").text(term.Term)
			w.key("estimate").number(term.Estimate)
			w.key("std_error").number(term.StdError)
			w.key("t").number(term.T)
			w.key("p_value").number(term.PValue)
			w.key("vif").number(term.VIF)
		})
		w.key("sigma").number(d.Sigma)
		w.key("r2").number(d.R2)
		w.key("condition_number").number(d.ConditionNumber)
		w.key("singular_values").numbers(d.SingularValues)
		w.key("shrinkage").numbers(d.Shrinkage)
		w.key("lambdas").byRule(d.Lambdas, spec.REML, spec.LOO, spec.GCV, spec.AIC, spec.BIC, spec.Cp, spec.HKB, spec.LW)
		w.key("influential_rows").objects(len(d.InfluentialRows), func(i int) {
			row := d.InfluentialRows[i]
			w.key("row").integer(row.Row)
			w.key("leverage").number(row.Leverage)
			w.key("cooks_distance").number(row.CooksDistance)
		})
		w.key("findings").texts(d.Findings)
	})
}

// WriteJSON writes what "ridge compare --json" prints.
func (c *Comparison) WriteJSON(out io.Writer) error {
	return writeJSON(out, func(w *jsonWriter) {
		w.key("target").text(c.Target)
		w.key("warnings").texts(c.Warnings)
		w.key("methods").objects(len(c.Methods), func(i int) {
			method := &c.Methods[i]
			w.key("method").text(method.Method)
			w.optional("lambda", method.Lambda)
			w.key("df").number(method.DF)
			w.key("cv_error").number(method.CVError)
			w.key("cv_se").number(method.CVSE)
			w.optional("test_error", method.TestError)
			w.key("coefficients").estimates(c.Terms, method.Estimates, c.Scales)
		})
	})
}

// WriteJSON writes what "ridge score --json" prints.
func (s *Scores) WriteJSON(out io.Writer) error {
	return writeJSON(out, func(w *jsonWriter) {
		w.key("rows").integer(s.Rows)
		w.key("warnings").texts(s.Warnings)
		w.key("scores").objects(len(s.Scores), func(k int) {
			score := &s.Scores[k]
			w.key("target").text(score.Target)
			if !math.IsNaN(score.RMSE) {
				w.key("rmse").number(score.RMSE)
				w.key("mae").number(score.MAE)
				w.key("r2").number(score.R2)
			}
			if !math.IsNaN(score.Accuracy) {
				w.key("accuracy").number(score.Accuracy)
				w.key("log_loss").number(score.LogLoss)
			}
			w.optional("auc", score.AUC)
			w.optional("deviance", score.Deviance)
		})
	})
}

// MarshalJSON returns what WriteJSON writes.
func (s *Summary) MarshalJSON() ([]byte, error) { return marshal(s.WriteJSON) }

// MarshalJSON returns what WriteJSON writes.
func (p *Paths) MarshalJSON() ([]byte, error) { return marshal(p.WriteJSON) }

// MarshalJSON returns what WriteJSON writes.
func (d *Diagnosis) MarshalJSON() ([]byte, error) { return marshal(d.WriteJSON) }

// MarshalJSON returns what WriteJSON writes.
func (c *Comparison) MarshalJSON() ([]byte, error) { return marshal(c.WriteJSON) }

// MarshalJSON returns what WriteJSON writes.
func (s *Scores) MarshalJSON() ([]byte, error) { return marshal(s.WriteJSON) }
