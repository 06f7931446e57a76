package kernel

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A Scaling turns terms into the rows that a kernel sees: (x − Centre)·Factors.
type Scaling struct{ Centre, Factors []float64 }

// Apply sets out, which may be x, to the scaled rows.
func (s Scaling) Apply(x, out linalg.Dense) {
	for i := range x.Rows {
		simd.Sub(out.Row(i), x.Row(i), s.Centre)
		simd.MulElem(out.Row(i), out.Row(i), s.Factors)
	}
}

// A Machine is a fitted kernel model, but for its intercepts: each fit is a combination of its Columns.
type Machine struct {
	Scaling
	Function Function
	// Points holds the scaled training rows or the landmarks. With Phases it holds the frequencies of waves.
	Points       linalg.Dense
	Phases       []float64
	Coefficients linalg.Dense // fits × points

	// The rest serves standard errors, and is empty without them.

	// Weights holds the training rows' weights, for an exact kernel.
	Weights []float64
	// Whitening is Cholesky's factor of the landmarks' kernel matrix.
	Whitening linalg.Dense
}

// Columns returns the columns that the coefficients multiply.
func (m *Machine) Columns() *Columns {
	if m.Phases != nil {
		return Waves(m.Points, m.Phases)
	}
	return m.Function.At(m.Points)
}
