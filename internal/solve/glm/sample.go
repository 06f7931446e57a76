package glm

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A sample is the training rows of one target, and the coordinates in which they are fitted.
//
// A point θ holds, for each fit in turn, a slope for each term and then the intercept.
// The slopes are those of the terms centred and scaled to a mean square of 1,
// whatever scale the penalty is on. A coordinate whose unit is 0 stays at 0.
type sample struct {
	team team.Team
	loss family.Loss
	// data is a *design.Held unless it is streamed. Rows that are held out have the weight 0.
	data design.Data
	census

	origin []float64 // of each term: its mean, or 0 without an intercept
	centre []float64 // what is left of the origin to subtract from data
	units  []float64 // of each term and the intercept: the estimate that a coordinate of 1 stands for

	readers []*reader
}

// newSample reads the rows once, to learn their scales.
func newSample(t team.Team, loss family.Loss, d design.Data, intercept bool) (*sample, error) {
	c, err := takeCensus(t, loss, d)
	if err != nil {
		return nil, err
	}
	terms := len(c.means)
	s := &sample{team: t, loss: loss, data: d, census: c, origin: make([]float64, terms), units: make([]float64, terms+1)}
	if intercept {
		s.origin, s.units[terms] = c.means, 1
	}
	s.centre = s.origin
	far := false
	for j, mean := range c.means {
		if size := math.Hypot(math.Sqrt(c.squares[j]/c.weight), mean-s.origin[j]); size > 0 {
			s.units[j] = 1 / size
		}
		far = far || math.Abs(s.origin[j])*s.units[j] > farFromZero
	}
	if far {
		s.subtractOrigin()
	}
	return s, t.Err()
}

// farFromZero is how many deviations a mean may be before subtracting it from products loses too much.
const farFromZero = 1000

func (s *sample) subtractOrigin() {
	if held := s.held(); held != nil {
		centred := *held
		centred.X, s.centre = design.Centred(s.team, held.X, s.origin)
		s.data = &centred
		return
	}
	s.centre = make([]float64, s.terms())
	s.data = design.MapTerms(s.data, s.terms(), func() func(x, out linalg.Dense) {
		return func(x, out linalg.Dense) {
			for i := range x.Rows {
				simd.Sub(out.Row(i), x.Row(i), s.origin)
			}
		}
	})
}

func (s *sample) terms() int      { return len(s.origin) }
func (s *sample) width() int      { return len(s.units) }
func (s *sample) order() int      { return s.loss.Fits * s.width() }
func (s *sample) intercept() bool { return s.units[s.terms()] != 0 }

// byFit views a point with one fit in each row.
func (s *sample) byFit(theta []float64) linalg.Dense { return linalg.Of(s.loss.Fits, s.width(), theta) }

// held returns the rows if they are in memory, or nil.
func (s *sample) held() *design.Held {
	held, _ := s.data.(*design.Held)
	return held
}

// coefficients are a point in the data's units.
type coefficients struct {
	slopes     linalg.Dense // fits × terms
	intercepts []float64
}

// coefficients restates θ for terms that still need the given centre subtracted.
func (s *sample) coefficients(theta, centre []float64) coefficients {
	c := coefficients{linalg.New(s.loss.Fits, s.terms()), make([]float64, s.loss.Fits)}
	for k := range c.intercepts {
		own, slopes := s.byFit(theta).Row(k), c.slopes.Row(k)
		simd.MulElem(slopes, own, s.units)
		c.intercepts[k] = own[s.terms()] - simd.Dot(slopes, centre)
	}
	return c
}

// point is the inverse of coefficients.
func (s *sample) point(c coefficients, centre []float64) []float64 {
	theta := make([]float64, s.order())
	for k, intercept := range c.intercepts {
		own := s.byFit(theta).Row(k)
		for j, slope := range c.slopes.Row(k) {
			if slope != 0 {
				own[j] = slope / s.units[j]
			}
		}
		own[s.terms()] = intercept + simd.Dot(c.slopes.Row(k), centre)
	}
	return theta
}

// predict sets eta (fits × rows) to the linear predictions at the rows of x.
func (c coefficients) predict(t team.Team, x design.Matrix, eta linalg.Dense) {
	if c.slopes.Cols == 0 {
		eta.Zero()
	} else {
		x.Mul(t, c.slopes, eta)
	}
	for k, intercept := range c.intercepts {
		row := eta.Row(k)
		for i := range row {
			row[i] += intercept
		}
	}
}

// standardise turns sums over the rows of each fit's [x, 1]·r into the derivatives by θ that they give.
func (s *sample) standardise(sums []float64) {
	for k := range s.loss.Fits {
		own := s.byFit(sums).Row(k)
		simd.Axpy(-own[s.terms()], s.centre, own)
		simd.MulElem(own, own, s.units)
	}
}

// start returns the point without slopes that fits the target's mean.
func (s *sample) start() []float64 {
	theta := make([]float64, s.order())
	if !s.intercept() {
		return theta
	}
	if s.loss.Fits == 1 {
		theta[s.terms()] = math.Log(s.totals[1]) - math.Log(s.totals[0])
		return theta
	}
	logs := make([]float64, s.loss.Fits)
	simd.Log(logs, s.totals)
	mean := simd.Sum(logs) / float64(len(logs))
	for k, log := range logs {
		s.byFit(theta).Set(k, s.terms(), log-mean)
	}
	return theta
}

// restricted returns the sample of some of the terms, which are in increasing order.
func (s *sample) restricted(terms []int) *sample {
	if len(terms) == s.terms() {
		return s
	}
	r := &sample{team: s.team, loss: s.loss, census: s.census}
	r.means, r.squares = pick(s.means, terms), pick(s.squares, terms)
	r.origin, r.centre = pick(s.origin, terms), pick(s.centre, terms)
	r.units = append(pick(s.units, terms), s.units[s.terms()])
	if held := s.held(); held != nil && held.X.Storage() != design.DenseStorage {
		r.data = &design.Held{X: design.Dense(gather(s.team, held.X, terms)), Outcomes: held.Outcomes}
		return r
	}
	r.data = design.MapTerms(s.data, len(terms), func() func(x, out linalg.Dense) {
		return func(x, out linalg.Dense) {
			for i := range x.Rows {
				from, to := x.Row(i), out.Row(i)
				for k, j := range terms {
					to[k] = from[j]
				}
			}
		}
	})
	return r
}

// gather returns some columns of x (rows × len(terms)).
func gather(t team.Team, x design.Matrix, terms []int) linalg.Dense {
	rows, _ := x.Dims()
	columns, gathered := linalg.New(len(terms), rows), linalg.New(rows, len(terms))
	x.Columns(terms, columns)
	linalg.Transpose(t, columns, gathered)
	return gathered
}

func pick(values []float64, chosen []int) []float64 {
	picked := make([]float64, len(chosen))
	for k, j := range chosen {
		picked[k] = values[j]
	}
	return picked
}

// where returns the positions below n at which a condition holds.
func where(n int, holds func(int) bool) []int {
	var found []int
	for j := range n {
		if holds(j) {
			found = append(found, j)
		}
	}
	return found
}
