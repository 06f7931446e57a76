package descent

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// dual is what a solver keeps for Newton steps among the rows, which serve
// where a squared penalty leaves far more terms free than there are rows.
//
// Given residuals u, each term's best response is β(u) = soft(zᵀu, l1)/l2, within
// its bounds. The solution has u = y − Zβ(u), which is where a concave function
// of u peaks. Its Hessian is −(I + Σ zzᵀ/l2) over the free terms.
// See Li, Sun and Toh, SIAM J. Optim. 28(1), 2018.
type dual struct {
	gram    linalg.Dense // Σ zzᵀ/(f·s²) over the terms that are spanned; lower triangle
	hessian linalg.Dense // its Cholesky factor
	point   []float64    // u
}

// amongRows reports whether a Newton step on this many free terms is best taken among the rows.
func (s *Solver) amongRows(free float64) bool {
	return s.screen != nil && s.at.Squared > 0 && s.screen.loss.fitted <= mostFactored && free > min(1.5*float64(s.screen.loss.fitted), mostFactored)
}

// dualCost is stepCost for a step among the rows.
func (s *Solver) dualCost() float64 {
	const iterations = 3
	var changes float64
	for k := range s.terms {
		if t := &s.terms[k]; t.free() != t.spanned {
			changes++
		}
	}
	rows := float64(s.screen.loss.fitted)
	return (changes/2 + iterations*rows/3) * rows * rows / blockedSpeed
}

// dualStep solves the problem on the working set by Newton's method in u.
func (s *Solver) dualStep() {
	const mostIterations = 40
	c := s.screen.loss
	residual, gap := c.residual[:c.fitted], make([]float64, c.fitted)
	if s.dual.point == nil {
		s.dual.point = slices.Clone(residual)
	}
	u, responders, anchor := s.dual.point, make([]responder, len(s.terms)), s.anchor()
	for k := range responders {
		t := &s.terms[k]
		responders[k] = responder{term: t, stiffness: t.l2, product: simd.Dot(u, c.copies[k])}
		if t.l2 == 0 { // tie the term lightly to where it is; later steps take up the difference
			responders[k].stiffness = anchor * t.curvature
			responders[k].product += anchor * t.curvature * t.beta
		}
	}
	last, length := math.Inf(1), 0.0
	for range mostIterations {
		for k := range responders {
			r := &responders[k]
			r.product += length * r.change
			s.set(k, r.response(0))
		}
		simd.Sub(gap, residual, u)
		size := math.Sqrt(simd.SumSquares(gap))
		if size <= s.slack/2 || size > last/2 && size < 1e-9*s.size || !s.factorRows(anchor) {
			break
		}
		direction := slices.Clone(gap)
		linalg.CholeskySolve(s.team, s.dual.hessian, linalg.RowVector(direction))
		for k := range responders {
			responders[k].change = simd.Dot(direction, c.copies[k])
		}
		last, length = size, peak(responders, simd.Dot(direction, gap), simd.SumSquares(direction))
		simd.Axpy(length, direction, u)
	}
	s.spent = 0
}

// A responder is a term's β as u moves along a line.
type responder struct {
	*term
	stiffness       float64
	product, change float64 // zᵀu, and its rate along the line
}

func (r *responder) response(length float64) float64 {
	return r.threshold(r.product+length*r.change, r.stiffness)
}

// peak returns a length, at most 1, near which the dual stops rising along a direction d, given its first slope and ‖d‖².
func peak(responders []responder, first, squares float64) float64 {
	slopeAt := func(length float64) float64 {
		slope := first - length*squares
		for k := range responders {
			r := &responders[k]
			slope -= r.change * (r.response(length) - r.beta)
		}
		return slope
	}
	const flat = 0.1
	low, high := 0.0, 1.0
	if slopeAt(high) >= -flat*first {
		return high
	}
	for range 40 {
		middle := (low + high) / 2
		switch slope := slopeAt(middle); {
		case slope > flat*first:
			low = middle
		case slope < -flat*first:
			high = middle
		default:
			return middle
		}
	}
	return low
}

// anchor returns the l2, over its curvature, that stands in for an unpenalised
// term's. It is small beside the share of any fit that the penalised terms leave to that term.
func (s *Solver) anchor() float64 {
	var freedom float64
	for k := range s.terms {
		if t := &s.terms[k]; t.l2 > 0 {
			freedom += t.curvature / t.l2
		}
	}
	return 1e-6 / (1 + freedom/float64(s.screen.loss.fitted))
}

// factorRows brings the Hessian's factor up to date, and reports whether it could.
// An infinite anchor leaves out the unpenalised terms.
func (s *Solver) factorRows(anchor float64) bool {
	d, rows := &s.dual, s.screen.loss.fitted
	if d.gram.Rows == 0 {
		d.gram, d.hessian = linalg.New(rows, rows), linalg.New(rows, rows)
	}
	var entering, leaving, unpenalised []int
	for k := range s.terms {
		t := &s.terms[k]
		switch free := t.free(); {
		case t.factor == 0 && free:
			unpenalised = append(unpenalised, k)
		case free && !t.spanned:
			entering, t.spanned = append(entering, k), true
		case !free && t.spanned:
			leaving, t.spanned = append(leaving, k), false
		}
	}
	penalty := func(t *term) float64 { return t.factor * t.scale * t.scale }
	s.addOuters(d.gram, 1, entering, penalty)
	s.addOuters(d.gram, -1, leaving, penalty)
	d.hessian.Zero()
	for i := range rows {
		simd.Axpy(1/s.at.Squared, d.gram.Row(i)[:i+1], d.hessian.Row(i))
		d.hessian.Row(i)[i]++
	}
	s.addOuters(d.hessian, 1/anchor, unpenalised, func(t *term) float64 { return t.curvature })
	return linalg.Cholesky(s.team, d.hessian) == nil
}

// addOuters adds multiple·zzᵀ/divisor to the lower triangle of sum, for each of some terms.
func (s *Solver) addOuters(sum linalg.Dense, multiple float64, terms []int, divisor func(*term) float64) {
	var panel linalg.Dense
	for some := range slices.Chunk(terms, 256) {
		panel = s.screen.loss.gather(panel, some)
		for a, k := range some {
			simd.Scale(1/math.Sqrt(divisor(&s.terms[k])), panel.Row(a))
		}
		linalg.Syrk(s.team, multiple, panel, linalg.Transposed, 1, sum)
	}
}

// dualDF returns the rows less the trace of the inverse Hessian, L⁻ᵀL⁻¹. The
// unpenalised terms project their directions out from between the two factors.
func (s *Solver) dualDF() float64 {
	if !s.factorRows(math.Inf(1)) {
		return math.NaN()
	}
	inverse := s.dual.hessian
	linalg.InvertTriangular(s.team, inverse)
	df := float64(inverse.Rows) - simd.SumSquares(inverse.Data)
	var basis [][]float64
	for k := range s.terms {
		if t := &s.terms[k]; t.factor != 0 || !t.free() {
			continue
		}
		q, back := make([]float64, inverse.Rows), make([]float64, inverse.Rows)
		linalg.MulVec(s.team, inverse, linalg.AsIs, s.screen.loss.copies[k][:len(q)], q)
		whole := simd.SumSquares(q)
		for _, earlier := range basis {
			simd.Axpy(-simd.Dot(earlier, q), earlier, q)
		}
		if left := simd.SumSquares(q); left > dependentShare*whole {
			simd.Scale(1/math.Sqrt(left), q)
			linalg.MulVec(s.team, inverse, linalg.Transposed, q, back)
			basis, df = append(basis, q), df+simd.SumSquares(back)
		}
	}
	return df
}
