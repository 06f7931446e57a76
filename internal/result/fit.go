// Package result holds what an analysis found, as plain values. The command's
// JSON is these types; a number that is undefined is NaN, and null in JSON.
package result

import (
	"github.com/ridge/ridge/internal/spec"
)

// A Summary describes a fitted model.
type Summary struct {
	Formula     string
	Family      spec.Family
	Rows        int64
	RowsDropped int64
	Solver      string
	Warnings    []string
	// Terms names the coefficients of every fit, the intercept first if there is one.
	Terms []string
	// Scales holds what each term was divided by; it is NaN for the intercept.
	Scales []float64
	Fits   []Fit
}

// Intercept is the name of the constant term.
const Intercept = "(Intercept)"

// A Fit is the estimates for one target, or for one class of it.
type Fit struct {
	Target string
	Class  string // empty unless the target has classes
	// Lambda is NaN for an estimator that has none.
	Lambda float64
	// Select is the rule that chose λ, or "fixed", "df" or "bound".
	Select  string
	L1Ratio float64
	// Bands holds the λ of each band and spline.
	Bands []Setting
	// Settings holds whatever else was chosen or estimated, such as "gamma",
	// "size", "steps" or "heritability". Each is a key of the fit in JSON.
	Settings []Setting

	DF, RSS, R2, Sigma float64
	Deviance           float64 // NaN but for GLMs
	// Criteria holds the value at Lambda of each rule that was computed.
	Criteria map[spec.Rule]float64

	// Estimates follows Summary.Terms, in the data's units. So do StdErrors and
	// PosteriorSDs, which are nil where they were not computed.
	Estimates, StdErrors, PosteriorSDs []float64
	// Curve holds the rule's score at each λ tried, from the smallest λ.
	Curve []Point
}

// A Setting is a named number.
type Setting struct {
	Name  string
	Value float64
}

// A Point is a rule's score at one λ. SE is NaN without folds.
type Point struct {
	Lambda, DF, Score, SE float64
}
