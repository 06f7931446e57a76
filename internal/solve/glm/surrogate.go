package glm

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A surrogate is a quadratic model of the loss with a dense Hessian. It needs
// nothing of the rows but sweeps, so they may be streamed.
//
// The gradient is always exact, so the Hessian sets only the rate of
// convergence. It is taken from a share of the rows, and kept from step to step
// and from one λ to the next until slow steps have wasted what a new one costs.
type surrogate struct {
	*sample
	at      point
	hessian linalg.Dense
	exact   bool // the Hessian is that of all the rows at this point
	certify bool // it has to be
	renewed bool // it has changed since the last proposal

	from   point   // where the last proposal was made
	visits int     // since then; more than one means that it overshot
	age    int     // the proposals made with this Hessian
	waste  float64 // in sweeps
	kept   float64 // about how many rows give each fit its Hessian
}

func newSurrogate(s *sample) surrogate {
	const rowsPerTerm = 20
	sweep, row := s.prices()
	return surrogate{sample: s, kept: max(rowsPerTerm*float64(s.width()), sweep/row/float64(2*s.loss.Fits))}
}

// prices returns about how many nanoseconds a sweep takes, and one row's cross-products.
func (s *sample) prices() (sweep, row float64) {
	fits, width := float64(s.loss.Fits), float64(s.width())
	return float64(s.rows) * (width*(0.4+0.08*fits) + 5*fits), width * (1 + width/70)
}

// price returns the cost of a new Hessian, in sweeps.
func (m *surrogate) price() float64 {
	fits, order := float64(m.loss.Fits), float64(m.order())
	if m.data.Shape().Storage != design.DenseStorage {
		return 2*fits + order/50
	}
	sweep, row := m.prices()
	rows := float64(m.rows) * max(fits*(fits-1)/2, 1)
	return (rows + min(rows, m.kept*fits)*row + order*order*order/150) / (sweep + order*order/2)
}

func (m *surrogate) visit(theta []float64, p progress) (float64, error) {
	// A new Hessian should shrink each step about this much, once steps are too small to bend it.
	const brisk, small = 0.03, 0.02
	if p.leap {
		m.visits, m.hessian.Rows = 0, 0
	}
	if m.visits++; m.visits == 1 && p.rate > brisk {
		m.waste += 1 - math.Log(min(p.rate, 1))/math.Log(brisk)
		if m.age == 2 && p.size < small*p.rate {
			m.kept *= 2
		}
	}
	var err error
	if m.certify = p.exact; m.visits == 1 && (p.exact || m.hessian.Rows == 0 || m.waste >= m.price()) {
		err = m.renew(theta, p.exact)
	} else {
		m.at, err = m.sweep(theta, nil)
		m.exact = false
	}
	return m.at.loss, err
}

// renew takes the Hessian anew at θ.
func (m *surrogate) renew(theta []float64, exact bool) (err error) {
	var least []float64
	if !exact {
		least = m.thinning(m.hessian, m.kept)
	}
	m.at, m.hessian, err = m.curvature(theta, least, m.hessian)
	m.exact, m.renewed, m.age, m.waste = least == nil, true, 0, 0
	return err
}

// A secant is a step and the change that it made in the loss's gradient.
type secant struct{ step, change []float64 }

// prepare readies the model for a proposal. It reports whether the Hessian is
// new; if not, it returns what the last step showed of the curvature, if anything.
func (m *surrogate) prepare() (renewed bool, learnt *secant, err error) {
	if m.visits > 1 {
		if m.age <= 1 {
			m.kept *= 4
		}
		m.hessian.Rows = 0 // it is no guide to the weights here
		err = m.renew(m.at.theta, m.certify)
	}
	if !m.renewed && m.visits == 1 {
		learnt = &secant{make([]float64, m.order()), make([]float64, m.order())}
		simd.Sub(learnt.step, m.at.theta, m.from.theta)
		simd.Sub(learnt.change, m.at.gradient, m.from.gradient)
		if !(simd.Dot(learnt.step, learnt.change) > 0) {
			learnt = nil
		}
	}
	renewed = m.renewed
	m.from, m.visits, m.renewed = m.at, 0, false
	m.age++
	return renewed, learnt, err
}

func (*surrogate) widen(*cost) bool { return false }
