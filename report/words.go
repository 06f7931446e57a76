package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// overview says what was fitted to what.
func overview(summary *result.Summary, asked spec.Spec) string {
	what := summary.Fits[0].Target
	if summary.Family.HasClasses() {
		what = "the class of " + what
	} else if len(summary.Fits) > 1 {
		what = present.Count(len(summary.Fits), "target")
	}
	if asked.Kernel.Kind == "" {
		what += " from " + present.Count(len(summary.Terms)-present.Slopes(summary.Terms), "term")
	}
	text := fmt.Sprintf("This model predicts %s. It was fitted to %s", what, present.Count(summary.Rows, "row"))
	if summary.RowsDropped > 0 {
		text += fmt.Sprintf(", leaving out %s with a missing value", present.Grouped(summary.RowsDropped))
	}
	return text + "."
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
	switch lead := "A penalty " + effect + ", so that it follows the noise less."; {
	case asked.Estimator != "":
	case f.Lambda == 0 && len(f.Bands) == 0:
		sentences = []string{"There is no penalty: " + present.Choice(f, asked) + "."}
	case math.IsNaN(f.Lambda):
		sentences = []string{lead, "Each spline or band has its own strength λ, " + present.HowChosen(f, asked) + "."}
	default:
		sentences = []string{lead, "Its strength is " + present.Choice(f, asked) + "."}
	}
	if len(f.Bands) > 1 || len(f.Bands) == 1 && f.Bands[0].Value != f.Lambda {
		sentences = append(sentences, "By group, λ is "+settings(f.Bands, "%[2]s for %[1]s")+".")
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
