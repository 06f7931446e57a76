// Package recipe restates a model as sums of products and table look-ups, which
// is all that another engine needs in order to predict as ridge does.
package recipe

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

// MaxBytes is the most that an export may take. It is the limit of a protocol buffer.
const MaxBytes = math.MaxInt32

// An UnsupportedError says that a format cannot express a model.
type UnsupportedError struct {
	Format  string // such as "SQL"
	Feature string // what the model has, such as "the rbf kernel"
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s cannot express %s; export the model to JSON, which holds any model", e.Format, e.Feature)
}

// A Recipe works out some sums for each row:
//
//	sum k = Constants[k] + Σ Value × Weights[cell][k], over the Summands.
type Recipe struct {
	Inputs    *formula.Side // for its Numbers, Texts, Dates and Means
	Missing   *cell.Tokens
	Selectors []Selector
	Constants []float64
	Summands  []Summand
}

// A Summand is a value times the row of weights that some selectors pick.
type Summand struct {
	// Value reads inputs whose missing values are filled, and may hold PastKnot. Nil stands for 1.
	Value *formula.Expr
	// Selectors are positions in Recipe.Selectors. The first one's choice changes fastest from cell to cell.
	Selectors []int
	Weights   linalg.Dense // cells × sums
}

// PastKnot is the operation that gives how far the Expr of Selectors[Input] is past the Origin of its choice.
const PastKnot formula.Op = "past knot"

// Scores returns the recipe of each fit's linear prediction, without the offsets.
// It reports false for a kernel that is not linear, whose recipe is Scaled.
func Scores(m *model.Model, unseenMean bool) (*Recipe, bool) {
	intercepts, slopes := m.Coefficients()
	if k := m.Kernel; k != nil {
		if k.Function.Kind != spec.Linear || k.Phases != nil {
			return nil, false
		}
		slopes = linalg.New(len(intercepts), k.Points.Cols)
		linalg.Mul(solo, 1, k.Coefficients, linalg.AsIs, k.Points, linalg.AsIs, 0, slopes)
		for fit := range intercepts {
			for j, factor := range k.Factors {
				slopes.Row(fit)[j] *= factor
				intercepts[fit] -= slopes.At(fit, j) * k.Centre[j]
			}
		}
	}
	return build(m, intercepts, slopes, unseenMean), true
}

// Scaled returns the recipe of the scaled terms that a model's kernel sees. It takes memory for the square of their number.
func Scaled(m *model.Model, unseenMean bool) *Recipe {
	k := m.Kernel
	constants, slopes := make([]float64, len(k.Factors)), linalg.New(len(k.Factors), len(k.Factors))
	for j, factor := range k.Factors {
		constants[j] = -k.Centre[j] * factor
		slopes.Set(j, j, factor)
	}
	return build(m, constants, slopes, unseenMean)
}

// IsDate reports whether a numeric input is a date.
func (r *Recipe) IsDate(input int) bool { return slices.Contains(r.Inputs.Dates, input) }

// Logits returns a and b such that class c has a probability in proportion to exp(a·score + b[c]).
// Where two classes share one fit, the first has a score of 0.
func Logits(m *model.Model) (a float64, b []float64) {
	b = make([]float64, len(m.Encoding.Classes))
	if len(m.Calibration) == 0 {
		return 1, b
	}
	copy(b[len(b)-len(m.Summary.Fits):], m.Calibration[1:])
	return m.Calibration[0], b
}
