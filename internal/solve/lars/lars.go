// Package lars follows the lasso's piecewise linear path from knot to knot.
// See Efron, Hastie, Johnstone and Tibshirani, Ann. Statist. 32(2), 2004.
package lars

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/team"
)

// A Problem is to minimise βᵀHβ − 2·XYᵀβ + 2λ Σ fⱼsⱼ|βⱼ| at every λ.
type Problem struct {
	// Column returns column j of H, which is then kept while term j is in the fit.
	Column func(j int) []float64
	XY     []float64
	// Limits holds ‖xⱼ‖·‖y‖, against which a gradient is judged to be rounding.
	Limits          []float64
	Factors, Scales []float64 // a term whose scale is 0 stays out
}

// A Path is the solutions of a Problem. It finds its knots as they are needed.
type Path struct {
	Problem
	team   team.Team
	knots  []knot // from the largest λ
	lambda float64
	active []member
	factor descent.Factor
	// barred marks the terms that cannot enter: the active ones, and those that they span.
	barred []bool
	events int
}

type member struct {
	term   int
	sign   float64
	column []float64
}

// A knot is a λ at which a term enters or leaves, with the slopes that are not 0 there.
type knot struct {
	lambda float64
	terms  []int
	slopes []float64
}

// New returns the path of a problem.
func New(t team.Team, problem Problem) *Path {
	p := &Path{Problem: problem, team: t, lambda: math.Inf(1), barred: make([]bool, len(problem.XY))}
	for j, factor := range p.Factors {
		if factor == 0 && p.Scales[j] != 0 {
			p.enter(j, 0)
		}
	}
	return p
}

// Knots returns every λ at which a term enters or leaves, from the largest, and then 0.
func (p *Path) Knots() ([]float64, error) {
	if err := p.descendTo(0); err != nil {
		return nil, err
	}
	lambdas := make([]float64, len(p.knots))
	for i, k := range p.knots {
		lambdas[i] = k.lambda
	}
	return lambdas, nil
}

// At returns the slopes at λ.
func (p *Path) At(lambda float64) ([]float64, error) {
	if err := p.descendTo(lambda); err != nil {
		return nil, err
	}
	// A λ that has been through a change of units still means its knot.
	const rounding = 1e-14
	i := sort.Search(len(p.knots), func(i int) bool { return p.knots[i].lambda <= lambda*(1+rounding) })
	slopes, below := make([]float64, len(p.XY)), p.knots[i]
	share := 0.0
	if i > 0 && lambda > below.lambda*(1+rounding) {
		share = (lambda - below.lambda) / (p.knots[i-1].lambda - below.lambda)
		p.knots[i-1].addTo(slopes, share)
	}
	below.addTo(slopes, 1-share)
	return slopes, nil
}

func (k knot) addTo(slopes []float64, share float64) {
	for i, j := range k.terms {
		slopes[j] += share * k.slopes[i]
	}
}

var errCycling = errors.New("--solver lars cannot find the path: the terms are too nearly dependent; use --solver cd")

func (p *Path) descendTo(lambda float64) error {
	for p.lambda > lambda {
		if p.events++; p.events > 50*len(p.XY)+50 {
			return errCycling
		}
		if err := p.team.Err(); err != nil {
			return err
		}
		p.advance()
	}
	return nil
}

// advance goes to the next knot. Until then the active slopes are u − λv.
func (p *Path) advance() {
	u, v := make([]float64, len(p.active)), make([]float64, len(p.active))
	for i, m := range p.active {
		u[i], v[i] = p.XY[m.term], m.sign*p.weight(m.term)
	}
	u, v = p.factor.Solve(u), p.factor.Solve(v)
	lambda, entering, sign := p.nextEntry(u, v)
	leaving := -1
	for i, m := range p.active {
		if m.sign*v[i] < 0 && u[i]/v[i] > lambda {
			lambda, leaving = u[i]/v[i], i
		}
	}
	lambda = min(lambda, p.lambda)
	next := knot{lambda: lambda}
	for i, m := range p.active {
		if slope := u[i] - lambda*v[i]; i != leaving && slope*m.sign >= 0 {
			next.terms, next.slopes = append(next.terms, m.term), append(next.slopes, slope)
		}
	}
	if leaving >= 0 {
		p.leave(leaving)
	} else if entering >= 0 && !p.enter(entering, sign) {
		return
	}
	// Terms that tie share a knot.
	const tie = 1e-12
	if lambda < p.lambda*(1-tie) {
		p.knots, p.lambda = append(p.knots, next), lambda
	}
}

// nextEntry returns the largest λ at which some term's gradient, a + λb, grows
// to its penalty; that term; and the gradient's sign. Without one it returns 0 and -1.
func (p *Path) nextEntry(u, v []float64) (lambda float64, term int, sign float64) {
	const rounding = 1e-12
	a, b := slices.Clone(p.XY), make([]float64, len(p.XY))
	for i, m := range p.active {
		simd.Axpy(-u[i], m.column, a)
		simd.Axpy(v[i], m.column, b)
	}
	term = -1
	for j := range a {
		if p.barred[j] || p.weight(j) == 0 || math.Abs(a[j]) <= rounding*p.Limits[j] {
			continue
		}
		s := math.Copysign(1, a[j])
		if at := s * a[j] / (p.weight(j) - s*b[j]); at > lambda {
			lambda, term, sign = at, j, s
		}
	}
	return lambda, term, sign
}

func (p *Path) weight(j int) float64 { return p.Factors[j] * p.Scales[j] }

// enter makes a term active, unless the active terms span it.
func (p *Path) enter(j int, sign float64) bool {
	column := p.Column(j)
	var products []float64
	for _, m := range p.active {
		products = append(products, column[m.term])
	}
	if p.barred[j] = true; p.factor.Append(p.team, linalg.RowVector(append(products, column[j])), []float64{0}) == 0 {
		return false
	}
	p.active = append(p.active, member{j, sign, column})
	return true
}

func (p *Path) leave(i int) {
	p.active = slices.Delete(p.active, i, i+1)
	p.factor.Remove(i)
	clear(p.barred)
	for _, m := range p.active {
		p.barred[m.term] = true
	}
}
