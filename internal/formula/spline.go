package formula

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A Spline is a basis of the natural cubic splines on k knots, less the
// constant. Column 0 is x itself. The other k − 2 are curves whose second
// derivatives are orthogonal and of equal norm, so that ∫f″² is proportional to
// the sum of their squared coefficients. They do not depend on the units of x.
type Spline struct {
	Knots []float64 `json:"knots"`
	// Pieces[i][j] is curve j where i knots are below x: the coefficients of 1, t,
	// t² and t³, for t = (x − Knots[max(i−1, 0)]) / Span(). The outer pieces are linear.
	Pieces [][][4]float64 `json:"pieces"`
}

// Span returns the distance from the first knot to the last.
func (s *Spline) Span() float64 { return s.Knots[len(s.Knots)-1] - s.Knots[0] }

func (s *Spline) width() int { return 1 + len(s.Pieces[0]) }

// Evaluate sets out to the columns at x.
func (s *Spline) Evaluate(x float64, out []float64) {
	piece := 0
	for _, knot := range s.Knots {
		var below int
		if knot < x {
			below = 1
		}
		piece += below
	}
	t := (x - s.Knots[max(piece-1, 0)]) / s.Span()
	curves := s.Pieces[piece]
	out[0] = x
	out = out[1:][:len(curves)]
	for j := range curves {
		c := &curves[j]
		out[j] = c[0] + t*(c[1]+t*(c[2]+t*c[3]))
	}
}

// newSpline returns the basis with at most k knots, at evenly spaced quantiles
// of the distinct values, which are in order.
func newSpline(distinct []float64, k int) (*Spline, error) {
	k = min(k, len(distinct))
	s := &Spline{Knots: []float64{distinct[0]}}
	for i := 1; i < k; i++ {
		whole, fraction := math.Modf(float64(i*(len(distinct)-1)) / float64(k-1))
		knot := distinct[int(whole)]
		if fraction > 0 {
			knot += fraction * (distinct[int(whole)+1] - knot)
		}
		s.Knots = append(s.Knots, knot)
	}
	s.Knots = slices.Compact(s.Knots)
	k = len(s.Knots)
	s.Pieces = make([][][4]float64, k+1)
	if k < 3 {
		return s, nil
	}
	gaps := make([]float64, k-1)
	for i := range gaps {
		gaps[i] = (s.Knots[i+1] - s.Knots[i]) / s.Span()
	}
	curvatures, err := unitCurvatures(gaps)
	if err != nil {
		return nil, err
	}
	for j := range k - 2 {
		for i, piece := range integrate(gaps, mat.Col(nil, j, curvatures)) {
			s.Pieces[i] = append(s.Pieces[i], piece)
		}
	}
	return s, nil
}

// unitCurvatures returns each curve's second derivatives γ at the inner knots,
// as a column. As ∫f″² = γᵀBγ for a tridiagonal B = UᵀU, the columns of U⁻¹ have
// the identity as their penalty, and so has any rotation of them. The rotation
// taken makes the curves orthogonal over the knots, smoothest first, and their
// mean squares there are scaled to add up to 1.
func unitCurvatures(gaps []float64) (*mat.Dense, error) {
	errCrowded := errors.New("its values are too unevenly spread for a spline")
	inner := len(gaps) - 1
	penalty := mat.NewSymDense(inner, nil)
	for i := range inner {
		penalty.SetSym(i, i, (gaps[i]+gaps[i+1])/3)
		if i > 0 {
			penalty.SetSym(i-1, i, gaps[i]/6)
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(penalty) {
		return nil, errCrowded
	}
	var root, whitened mat.TriDense
	cholesky.UTo(&root)
	if whitened.InverseTri(&root) != nil {
		return nil, errCrowded
	}
	values := mat.NewDense(inner+2, inner, nil)
	for j := range inner {
		for i, piece := range integrate(gaps, mat.Col(nil, j, &whitened))[1:] {
			values.Set(i, j, piece[0])
		}
	}
	var svd mat.SVD
	if !svd.Factorize(values, mat.SVDThinV) {
		return nil, errCrowded
	}
	var rotation, curvatures mat.Dense
	svd.VTo(&rotation)
	curvatures.Mul(&whitened, &rotation)
	curvatures.Scale(math.Sqrt(float64(inner+2))/floats.Norm(svd.Values(nil), 2), &curvatures)
	return &curvatures, nil
}

// integrate returns the pieces of the natural spline that has the given second
// derivatives at the inner knots, and no least-squares line over the knots.
func integrate(gaps, inner []float64) [][4]float64 {
	k := len(gaps) + 1
	curvature := slices.Concat([]float64{0}, inner, []float64{0})
	at, value, slope := make([]float64, k), make([]float64, k), make([]float64, k)
	for i, h := range gaps {
		at[i+1] = at[i] + h
		value[i+1] = value[i] + h*(slope[i]+h*(2*curvature[i]+curvature[i+1])/6)
		slope[i+1] = slope[i] + h*(curvature[i]+curvature[i+1])/2
	}
	level, trend := stat.LinearRegression(at, value, nil, false)
	pieces := make([][4]float64, k+1)
	for i := range k {
		pieces[i+1] = [4]float64{value[i] - level - trend*at[i], slope[i] - trend, curvature[i] / 2}
		if i < k-1 {
			pieces[i+1][3] = (curvature[i+1] - curvature[i]) / (6 * gaps[i])
		}
	}
	pieces[0] = [4]float64{pieces[1][0], pieces[1][1]}
	return pieces
}
