package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// stored is what every Matrix of this package offers the others, so that they can stand side by side.
type stored interface {
	Matrix
	// addGram adds the Gram matrix to the lower triangle of gram. It may use the upper as scratch.
	addGram(t team.Team, centre, factor []float64, gram linalg.Dense)
	// centred is Centred.
	centred(t team.Team, centre []float64) (Matrix, []float64)
}

func gramOf(t team.Team, x stored, centre, factor []float64) linalg.Dense {
	rows, _ := x.Dims()
	gram := linalg.New(rows, rows)
	x.addGram(t, centre, factor, gram)
	linalg.Mirror(t, gram)
	return gram
}
