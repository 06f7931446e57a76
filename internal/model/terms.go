package model

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// Linear returns each fit's η (fits × rows), without any offset, at rows that are already encoded.
func (m *Model) Linear(t team.Team, x design.Matrix) linalg.Dense {
	rows, _ := x.Dims()
	eta := linalg.New(len(m.Summary.Fits), rows)
	m.predicts().linear(t, x, eta)
	return eta
}

// Reach returns how far the 95% interval reaches on each side of Linear, or why the model has no such interval.
func (m *Model) Reach(t team.Team, x design.Matrix, interval Interval) (linalg.Dense, error) {
	spreads, err := m.spreads(&Options{Interval: interval})
	if err != nil {
		return linalg.Dense{}, err
	}
	rows, _ := x.Dims()
	reach := linalg.New(len(spreads), rows)
	m.predicts().variances(t, x, reach)
	for k, s := range spreads {
		for i, variance := range reach.Row(k) {
			_, reach.Row(k)[i] = s.around(variance, interval)
		}
	}
	return reach, nil
}
