package figure

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
)

// A Plane is a fit's problem in two of its standardised coefficients, with the others held at their
// estimates. The estimates solve that problem too, so its contour and its constraint touch there.
// A place in it is a complex number, whose real part is the first coefficient.
type Plane struct {
	study   *Study
	k       int
	terms   [2]int // in the summary
	columns [2]column
	// The RSS rises from its least value by a·x² + 2b·xy + c·y².
	a, b, c float64
}

// The terms of a plane are no more correlated than apart if they can be picked so, and never more than distinct.
const (
	apart    = 0.95
	distinct = 1 - 1e-9
)

// Plane returns the plane of the named terms of fit k. For those not named it picks the largest that leave the ellipses some width.
func (s *Study) Plane(k int) (*Plane, error) {
	named, err := s.namedTerms()
	if err != nil {
		return nil, err
	}
	first := present.Slopes(s.summary.Terms)
	unfit := func(j int) bool { return s.summary.Scales[j] == 0 || s.Problem.Penalty.Factors[j-first] == 0 }
	if i := slices.IndexFunc(named, unfit); i >= 0 {
		return nil, &Refusal{Geometry, s.summary.Terms[named[i]] + " is constant or not penalised"}
	}
	const mostTried = 40
	tried := named
	if len(named) < 2 {
		others := slices.DeleteFunc(s.ranked(k, nil, 10*mostTried), func(j int) bool { return unfit(j) || slices.Contains(named, j) })
		tried = append(named, others[:min(len(others), mostTried)]...)
	}
	if len(tried) < 2 {
		return nil, &Refusal{Geometry, "it needs two penalised terms"}
	}
	own, err := s.column(k, tried[0]-first)
	if err != nil {
		return nil, err
	}
	var best *Plane
	for _, j := range tried[1:] {
		p := &Plane{study: s, k: k, terms: [2]int{tried[0], j}, columns: [2]column{own, s.products(k, j-first)}}
		x, y := s.summary.Scales[tried[0]], s.summary.Scales[j]
		p.a, p.b, p.c = own.terms[tried[0]-first]/x/x, own.terms[j-first]/x/y, p.columns[1].terms[j-first]/y/y
		if best == nil || p.correlation() < best.correlation() {
			best = p
		}
		if best.correlation() <= apart {
			break
		}
	}
	if !(best.correlation() < distinct) {
		return nil, &Refusal{Geometry, fmt.Sprintf("%s and %s depend on each other exactly, so their contours are no ellipses", s.summary.Terms[best.terms[0]], s.summary.Terms[best.terms[1]])}
	}
	return best, nil
}

func (p *Plane) correlation() float64 { return math.Abs(p.b) / math.Sqrt(p.a*p.c) }

func (p *Plane) determinant() float64 { return p.a*p.c - p.b*p.b }

// estimate returns the place of a step.
func (p *Plane) estimate(step *result.Step) complex128 {
	return complex(p.study.standardized(step, p.terms[0]), p.study.standardized(step, p.terms[1]))
}

// centre returns least squares in the plane of a step: one Newton step from its estimate.
func (p *Plane) centre(step *result.Step) complex128 {
	summary := p.study.summary
	var pull [2]float64
	for i, c := range p.columns {
		pull[i] = (c.target - simd.Dot(c.terms, step.Estimates[present.Slopes(summary.Terms):])) / summary.Scales[p.terms[i]]
	}
	return p.estimate(step) + times(1/p.determinant(), complex(p.c*pull[0]-p.b*pull[1], p.a*pull[1]-p.b*pull[0]))
}

// contour returns the ellipse of equal RSS about a centre that passes through centre + radius, as a function of an angle.
func (p *Plane) contour(centre, radius complex128) func(angle float64) complex128 {
	x, y := real(radius), imag(radius)
	conjugate := times(1/math.Sqrt(p.determinant()), complex(-p.b*x-p.c*y, p.a*x+p.b*y))
	return func(angle float64) complex128 {
		return centre + times(math.Cos(angle), radius) + times(math.Sin(angle), conjugate)
	}
}

// penalty returns the squared and the absolute part of the penalty at a place, over λ.
func (p *Plane) penalty(at complex128) (squared, absolute float64) {
	s := p.study
	alpha := s.summary.Fits[p.k].L1Ratio
	for i, value := range [2]float64{real(at), imag(at)} {
		factor := s.Problem.Penalty.Factors[p.terms[i]-present.Slopes(s.summary.Terms)]
		squared += factor * p.columns[i].squared * (1 - alpha) * value * value
		absolute += factor * p.columns[i].absolute * 2 * alpha * math.Abs(value)
	}
	return squared, absolute
}

// constraint returns the places whose penalty is that of one, as a function of their direction.
func (p *Plane) constraint(through complex128) func(angle float64) complex128 {
	squared, absolute := p.penalty(through)
	budget := squared + absolute
	return func(angle float64) complex128 {
		if budget == 0 {
			return 0
		}
		q, l := p.penalty(cmplx.Rect(1, angle))
		return cmplx.Rect(2*budget/(l+math.Sqrt(l*l+4*q*budget)), angle) // the root of q·r² + l·r = budget
	}
}

func times(factor float64, z complex128) complex128 { return complex(factor*real(z), factor*imag(z)) }
