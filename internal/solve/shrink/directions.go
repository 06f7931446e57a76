package shrink

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// directions is the singular value decomposition of a sample's weighted, scaled terms.
type directions struct {
	values      []float64    // each d² that is not rounding, from the smallest
	coordinates linalg.Dense // targets × directions: the targets along the left singular vectors
	// slopes turns rows of fitted coordinates, which it destroys, into slopes in the data's units.
	slopes func(t team.Team, fitted linalg.Dense) linalg.Dense
}

func (r *sample) directions(t team.Team) (*directions, error) {
	if r.decomposed != nil {
		return r.decomposed, nil
	}
	factors := make([]float64, len(r.scales))
	for j, scale := range r.scales {
		if scale != 0 {
			factors[j] = 1 / scale
		}
	}
	decompose := r.amongTerms
	if r.held != nil {
		decompose = r.amongRows
	}
	var err error
	r.decomposed, err = decompose(t, factors)
	return r.decomposed, err
}

// eigen decomposes diag(factors)·m·diag(factors), destroying m. It returns the
// values that are not rounding, and their vectors multiplied by the factors.
func eigen(t team.Team, m linalg.Dense, factors []float64) ([]float64, linalg.Dense, error) {
	const resolution = 1e-14
	for i, factor := range factors {
		simd.Scale(factor, m.Row(i))
	}
	scaleRows(m, factors)
	values, vectors, err := linalg.SymEigen(t, m)
	if err != nil {
		return nil, vectors, err
	}
	first := 0
	for first < len(values) && values[first] <= resolution*values[len(values)-1] {
		first++
	}
	vectors = vectors.View(first, 0, len(values)-first, vectors.Cols)
	scaleRows(vectors, factors)
	return values[first:], vectors, nil
}

// scaleRows multiplies each row of m by factors, element by element.
func scaleRows(m linalg.Dense, factors []float64) {
	for i := range m.Rows {
		simd.MulElem(m.Row(i), m.Row(i), factors)
	}
}

func powers(values []float64, power float64) []float64 {
	raised := make([]float64, len(values))
	for j, v := range values {
		raised[j] = math.Pow(v, power)
	}
	return raised
}

func (r *sample) amongTerms(t team.Team, factors []float64) (*directions, error) {
	values, vectors, err := eigen(t, r.xx.Clone(), factors)
	if err != nil {
		return nil, err
	}
	d := &directions{values: values, coordinates: linalg.Product(t, r.yx, linalg.AsIs, vectors, linalg.Transposed)}
	scaleRows(d.coordinates, powers(values, -0.5))
	d.slopes = func(t team.Team, fitted linalg.Dense) linalg.Dense {
		scaleRows(fitted, powers(values, -0.5))
		return linalg.Product(t, fitted, linalg.AsIs, vectors, linalg.AsIs)
	}
	return d, nil
}

func (r *sample) amongRows(t team.Team, factors []float64) (*directions, error) {
	held, roots := r.held, slices.Repeat([]float64{1}, r.held.Y.Rows)
	if held.W != nil {
		simd.Sqrt(roots, held.W)
	}
	values, vectors, err := eigen(t, held.X.Gram(t, r.centre, factors), roots)
	if err != nil {
		return nil, err
	}
	y := held.Response(new(linalg.Dense)).Clone()
	for i := range y.Rows {
		simd.Sub(y.Row(i), y.Row(i), r.targetCentre)
	}
	d := &directions{values: values, coordinates: linalg.Product(t, y, linalg.Transposed, vectors, linalg.Transposed)}
	d.slopes = func(t team.Team, fitted linalg.Dense) linalg.Dense {
		scaleRows(fitted, powers(values, -1))
		duals, slopes := linalg.Product(t, fitted, linalg.AsIs, vectors, linalg.AsIs), linalg.New(fitted.Rows, len(factors))
		x, rest := design.Centred(t, held.X, r.centre)
		x.MulT(t, duals, slopes)
		for i := range slopes.Rows {
			simd.Axpy(-simd.Sum(duals.Row(i)), rest, slopes.Row(i))
		}
		scaleRows(slopes, powers(factors, 2))
		return slopes
	}
	return d, nil
}
