package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// ReadOutcomes returns the outcomes of all the rows, without holding dense terms that are not yet in memory.
func ReadOutcomes(t team.Team, d Data) (*Outcomes, error) {
	if shape := d.Shape(); shape.Storage == DenseStorage && (shape.Bytes > 0 || shape.Rows == 0) {
		d = MapTerms(d, 0, func() func(_, _ linalg.Dense) { return func(_, _ linalg.Dense) {} })
	}
	held, err := d.Hold(t)
	if err != nil {
		return nil, err
	}
	return &held.Outcomes, nil
}
