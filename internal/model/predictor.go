package model

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A predictor is the way from terms to each fit's linear prediction η, with its
// intercept and before any offset or link. Its methods may be called concurrently.
type predictor interface {
	// linear sets out (fits × rows) to η at the rows of x.
	linear(t team.Team, x design.Matrix, out linalg.Dense)
	// variances sets out (fits × rows) to the posterior variance of η over σ².
	// It is called only if uncertain reports true.
	variances(t team.Team, x design.Matrix, out linalg.Dense)
	uncertain() bool
	// row sets out (fits) to η at one row, without allocating.
	row(terms, out []float64)
	// work returns about how many multiplications each term of a row costs.
	work(variances bool) int
}

// predicts returns the model's predictor. Each kind of model has its own.
func (m *Model) predicts() predictor {
	m.prepare.Do(func() {
		if m.Kernel != nil {
			m.predictor = m.newKernelized()
		} else {
			m.predictor = m.newLinear()
		}
	})
	return m.predictor
}

// forNewData returns an encoding and the predictor of its terms. Where only a linear
// model's predictions are wanted, a factor's training average is a term of its own.
func (m *Model) forNewData(unseenMean, variances bool) (*formula.Encoding, predictor) {
	l, ok := m.predicts().(*linear)
	if !ok || variances || !unseenMean && !m.Encoding.Right.Fills {
		return m.Encoding, m.predicts()
	}
	encoding, slopes := m.Encoding.WithAverages(l.slopes)
	return encoding, &linear{intercepts: l.intercepts, slopes: slopes}
}

// A linear predictor has a coefficient for each term.
type linear struct {
	intercepts []float64
	slopes     linalg.Dense // fits × terms
	posterior  *Posterior
}

// newLinear gathers the summary's estimates into one matrix.
func (m *Model) newLinear() *linear {
	fits, first := m.Summary.Fits, 0
	if m.Encoding.Intercept {
		first = 1
	}
	l := &linear{
		intercepts: make([]float64, len(fits)),
		slopes:     linalg.New(len(fits), len(m.Summary.Terms)-first),
		posterior:  m.Posterior,
	}
	for k, fit := range fits {
		copy(l.intercepts[k:k+first], fit.Estimates)
		copy(l.slopes.Row(k), fit.Estimates[first:])
	}
	return l
}

// Coefficients returns each fit's intercept, and the slopes (fits × terms), of which a kernel model has none.
func (m *Model) Coefficients() (intercepts []float64, slopes linalg.Dense) {
	l := m.newLinear()
	return l.intercepts, l.slopes
}

func (l *linear) linear(t team.Team, x design.Matrix, out linalg.Dense) {
	if l.slopes.Cols == 0 {
		out.Zero()
	} else {
		x.Mul(t, l.slopes, out)
	}
	addIntercepts(l.intercepts, out)
}

func addIntercepts(intercepts []float64, out linalg.Dense) {
	for k, intercept := range intercepts {
		row := out.Row(k)
		for i := range row {
			row[i] += intercept
		}
	}
}

func (l *linear) variances(t team.Team, x design.Matrix, out linalg.Dense) {
	l.posterior.variances(t, x, out)
}

func (l *linear) uncertain() bool { return l.posterior != nil }

func (l *linear) row(terms, out []float64) {
	for k, intercept := range l.intercepts {
		out[k] = simd.Dot(terms, l.slopes.Row(k)) + intercept
	}
}

func (l *linear) work(variances bool) int {
	if variances {
		return l.slopes.Rows + l.posterior.Basis.Rows
	}
	return l.slopes.Rows
}
