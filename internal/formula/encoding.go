// Package formula is R's model formulas in three stages: Parse reads one, Bind
// matches it to a table's columns, and an Encoder turns rows into terms. The
// bound form, an Encoding, is saved in the model, so that fitting, prediction
// and export build terms in one way.
package formula

// An Encoding is a formula bound to a table, with all that it learned from the
// rows. Its fields are its saved form; call Validate after reading them.
type Encoding struct {
	Formula   string `json:"formula"`
	Intercept bool   `json:"intercept"`
	// Left gives the targets. For classes it is one factor, whose levels are Classes.
	Left    Side     `json:"left"`
	Classes []string `json:"classes,omitempty"`
	// Right gives the terms, without the intercept.
	Right Side `json:"right"`
	// Decimal and DateOrder are the conventions of the training file, as in data.Schema.
	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
}

// A Side is one side of a formula: the input columns that it reads and the columns that it gives.
type Side struct {
	Numbers []string `json:"numbers,omitempty"` // the inputs read as numbers
	Texts   []string `json:"texts,omitempty"`   // the inputs read as text
	Dates   []int    `json:"dates,omitempty"`   // which of Numbers were dates
	// Alleles holds allele 1 and allele 2 of the leading Numbers, which are variants.
	Alleles [][2]string `json:"alleles,omitempty"`
	// Means stand in for missing values of the leading Numbers: all of them if
	// Fills, else the variants. A factor never takes them.
	Means []float64 `json:"means,omitempty"`
	// Fills says that no row is lost to a missing value. A factor then takes its
	// level MissingLevel, or its training average if it has no such level.
	Fills bool `json:"fills,omitempty"`

	Variables []Variable `json:"variables,omitempty"`
	Effects   []Effect   `json:"effects,omitempty"`
	Offsets   []*Expr    `json:"offsets,omitempty"` // their sum is added to the linear predictor
}

// An Effect is some consecutive columns: either Count inputs as they are,
// starting at Numbers[First], or every product of one column from each of some
// variables, with the first variable's column changing fastest.
type Effect struct {
	First   int      `json:"first,omitempty"`
	Count   int      `json:"count,omitempty"`
	Product []Coding `json:"product,omitempty"`
}

// A Coding is a variable's part in an effect.
type Coding struct {
	Variable int `json:"variable"`
	Skip     int `json:"skip,omitempty"` // 1 where a factor's first level is left out
}

// Kind says how a variable turns into columns.
type Kind string

// The kinds of variable.
const (
	Numeric    Kind = "numeric"    // one column: Expr
	Factor     Kind = "factor"     // an indicator for each of Levels, of Expr or else of Texts[Text]
	Powers     Kind = "powers"     // Expr to the powers 1 to Degree
	Orthogonal Kind = "orthogonal" // Polynomials of Expr
	Smoothed   Kind = "spline"     // Spline of Expr
)

// MissingLevel is the level that fills in for a factor's missing values.
const MissingLevel = "(missing)"

// A Variable is what a formula multiplies together: a column, or a function of columns.
type Variable struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Expr *Expr  `json:"expr,omitempty"`

	Text   int       `json:"text,omitempty"`
	Levels []string  `json:"levels,omitempty"` // a whole number is written in full, any other to 15 digits
	Shares []float64 `json:"shares,omitempty"` // each level's share of the training weight
	// Spellings gives the level of each other spelling that was merged into one.
	Spellings map[string]int `json:"spellings,omitempty"`
	// Exact says that a spelling which is not listed is never matched by ignoring its letter case.
	Exact bool `json:"exact,omitempty"`

	Degree      int          `json:"degree,omitempty"`
	Polynomials *Polynomials `json:"polynomials,omitempty"`
	Spline      *Spline      `json:"spline,omitempty"`

	knots           int  // the size asked of a spline that has not been learned
	endsWithAverage bool // the last of Levels stands for the training average
}

// A Smooth is the terms of one s(). The first is linear and unpenalised. The
// penalty on the curvature is the plain sum of squares of the others' coefficients.
type Smooth struct {
	Name         string
	First, Count int
}

// String returns the formula.
func (e *Encoding) String() string { return e.Formula }

// HasOffset reports whether the formula has an offset.
func (e *Encoding) HasOffset() bool { return len(e.Right.Offsets) > 0 }

// Smooths lists the splines.
func (e *Encoding) Smooths() []Smooth {
	var smooths []Smooth
	first := 0
	for _, effect := range e.Right.Effects {
		count := e.Right.width(effect)
		if len(effect.Product) == 1 {
			if v := &e.Right.Variables[effect.Product[0].Variable]; v.Kind == Smoothed {
				smooths = append(smooths, Smooth{Name: v.Name, First: first, Count: count})
			}
		}
		first += count
	}
	return smooths
}

// Width returns the number of columns that the side gives.
func (s *Side) Width() int {
	total := 0
	for _, effect := range s.Effects {
		total += s.width(effect)
	}
	return total
}

// width returns the number of columns in an effect, or just over MaxTerms if there are more.
func (s *Side) width(effect Effect) int {
	if effect.Product == nil {
		return effect.Count
	}
	width := 1
	for _, coding := range effect.Product {
		width = min(width*(s.Variables[coding.Variable].width()-coding.Skip), MaxTerms+1)
	}
	return width
}

// width returns the number of columns that a variable gives, with every level of a factor.
func (v *Variable) width() int {
	switch v.Kind {
	case Factor:
		return len(v.Levels)
	case Powers, Orthogonal:
		return v.Degree
	case Smoothed:
		return v.Spline.width()
	default:
		return 1
	}
}
