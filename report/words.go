package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// overview says what was fitted to what.
func (w writer) overview() string {
	summary := &w.Model.Summary
	what := summary.Fits[0].Target
	if summary.Family.HasClasses() {
		what = "the class of " + what
	} else if len(summary.Fits) > 1 {
		what = present.Count(len(summary.Fits), "target")
	}
	terms, splines := len(w.Problem.Terms), w.Model.Encoding.Smooths()
	for _, spline := range splines {
		terms -= spline.Count
	}
	switch {
	case len(splines) == 0:
		what += " from " + present.Count(terms, "term")
	case terms == 0:
		what += " from " + present.Count(len(splines), "spline")
	default:
		what += " from " + present.Count(len(splines), "spline") + " and " + present.Count(terms, "other term")
	}
	text := fmt.Sprintf("This model predicts %s. It was fitted to %s", what, present.Count(summary.Rows, "row"))
	if summary.RowsDropped > 0 {
		text += fmt.Sprintf(", leaving out %s with a missing value", present.Grouped(summary.RowsDropped))
	}
	return text + "." + w.accuracy()
}

// accuracy says how often a model of classes is right, and is empty for any other.
func (w writer) accuracy() string {
	if w.Problem.Classes == nil {
		return ""
	}
	share, rows, err := w.Accuracy()
	if err != nil {
		return "" // the residuals fail alike, and say why
	}
	which := "them"
	if int64(rows) < w.Model.Summary.Rows {
		which = present.Grouped(rows) + " of them, taken at random"
	}
	return fmt.Sprintf(" It gives the right class for %.1f%% of %s; on new rows it will tend to do less well.", 100*share, which)
}

// words returns paragraphs about fit k for a reader who knows no ridge regression.
func words(summary *result.Summary, k int, asked spec.Spec) (paragraphs []string) {
	f := &summary.Fits[k]
	for _, sentences := range [][]string{penaltyWords(summary, f, asked), qualityWords(summary, f, asked), termWords(summary, k, asked)} {
		if len(sentences) > 0 {
			paragraphs = append(paragraphs, strings.Join(sentences, " "))
		}
	}
	return paragraphs
}

func penaltyWords(summary *result.Summary, f *result.Fit, asked spec.Spec) (sentences []string) {
	effect := "pulls the coefficients towards zero"
	if plain, _ := present.WithoutSplines(summary.Terms, f); asked.Kernel.Kind != "" || len(plain) < len(summary.Terms) {
		effect = "keeps the fit smooth"
	}
	switch lead := "A penalty " + effect + ", so that the model follows the noise less."; {
	case asked.Estimator != "":
	case f.Lambda == 0 && len(f.Bands) == 0:
		sentences = []string{"There is no penalty: " + present.Choice(f, asked) + "."}
	case math.IsNaN(f.Lambda):
		sentences = []string{lead, "Each spline or band has its own strength λ, " + present.HowChosen(f, asked) + "."}
	case slices.ContainsFunc(f.Bands, func(band result.Setting) bool { return band.Value != f.Lambda }):
		sentences = []string{lead, "For the terms in no spline or band, its strength is " + present.Choice(f, asked) + "."}
	default:
		sentences = []string{lead, "Its strength is " + present.Choice(f, asked) + "."}
	}
	if len(f.Bands) > 1 || len(f.Bands) == 1 && f.Bands[0].Value != f.Lambda {
		sentences = append(sentences, "The groups have λ = "+settings(f.Bands, "%[2]s for %[1]s")+".")
	}
	if f.L1Ratio > 0 && f.L1Ratio < 1 {
		sentences = append(sentences, "The L1 ratio is "+present.Brief(f.L1Ratio)+".")
	}
	if len(f.Settings) > 0 {
		sentences = append(sentences, "The fit has "+strings.ReplaceAll(settings(f.Settings, "%s %s"), "_", " ")+".")
	}
	if !math.IsNaN(f.DF) {
		sentences = append(sentences, fmt.Sprintf("The model is as flexible as one with %s free coefficients: its effective degrees of freedom.", present.Brief(f.DF)))
	}
	return sentences
}

func settings(all []result.Setting, format string) string {
	var parts []string
	for _, setting := range all {
		parts = append(parts, fmt.Sprintf(format, setting.Name, present.Brief(setting.Value)))
	}
	return result.List(parts)
}

func qualityWords(summary *result.Summary, f *result.Fit, asked spec.Spec) (sentences []string) {
	say := func(format string, value float64) {
		if !math.IsNaN(value) {
			sentences = append(sentences, fmt.Sprintf(format, present.Brief(value)))
		}
	}
	held, crossValidated := f.Criteria[spec.CV]
	if !crossValidated {
		var leftOut bool
		if held, leftOut = f.Criteria[spec.LOO]; !leftOut {
			held = math.NaN()
		}
	}
	switch {
	case summary.Family.IsGLM():
		say("On the training rows its deviance, a measure of misfit, is %s a row.", f.Deviance/float64(summary.Rows))
		say("On rows that were held out while λ was chosen, the mean deviance is %s.", held)
	case summary.Family == spec.Classifier:
		say("It scores a row +1 for this class and −1 otherwise. On rows that were held out while λ was chosen, the mean squared error of that score is %s.", held)
	default:
		say("On the training rows it explains %s%% of the variation (R²).", math.Round(1000*f.R2)/10)
		if asked.Weights == "" {
			say("The residual standard deviation, the size of a typical miss, is %s.", f.Sigma)
		} else {
			say("The residual standard deviation, for a row of weight 1, is %s.", f.Sigma)
		}
		say("On rows that were held out while the model was tuned, the root mean squared error is %s.", math.Sqrt(held))
	}
	return sentences
}

func termWords(summary *result.Summary, k int, asked spec.Spec) (sentences []string) {
	f := &summary.Fits[k]
	plain, names := present.WithoutSplines(summary.Terms, f)
	first, kept := present.Slopes(names), 0
	size := func(i int) float64 { return summary.Coefficient(k, plain[i]).Standardized }
	var largest []string
	for _, i := range present.Largest(first, len(names), 3, size) {
		if size(i) != 0 {
			largest = append(largest, present.Shorten(names[i], 100)+map[bool]string{true: " (positive)", false: " (negative)"}[size(i) > 0])
		}
	}
	for i := first; i < len(names); i++ {
		if size(i) != 0 {
			kept++
		}
	}
	if f.L1Ratio > 0 || asked.Estimator == spec.Subset {
		sentences = append(sentences, fmt.Sprintf("It keeps %s of %s, and sets the rest to exactly 0.", present.Grouped(kept), present.Count(len(names)-first, "term")))
	}
	if len(largest) > 1 {
		sentences = append(sentences, fmt.Sprintf("The terms with the largest %ss are %s and %s.", present.Measure(asked), strings.Join(largest[:len(largest)-1], ", "), largest[len(largest)-1]))
	}
	if f.Class != "" && len(largest) > 0 {
		sentences = append(sentences, fmt.Sprintf("Positive estimates favour %s = %s.", f.Target, f.Class))
	}
	if summary.Family.IsGLM() && len(largest) > 0 {
		scale := map[spec.Family]string{spec.Binomial: "odds", spec.Multinomial: "relative probability", spec.Poisson: "expected count"}
		sentences = append(sentences, "Estimates are changes in the logarithm of the "+scale[summary.Family]+".")
	}
	return sentences
}
