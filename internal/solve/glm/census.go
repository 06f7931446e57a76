package glm

import (
	"cmp"
	"errors"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A census sums up some weighted rows.
type census struct {
	rows           int64 // those of positive weight
	weight         float64
	means, squares []float64 // of each term; squares is Σw(x − mean)²
	// totals holds each class's weight, or for counts Σw·exp(offset) and then Σw·y.
	totals   []float64
	offset   bool
	negative *negativeCount // the first, if there is one
}

type negativeCount struct {
	row   int64
	count float64
}

func takeCensus(t team.Team, loss family.Loss, d design.Data) (census, error) {
	empty := func() census {
		terms := d.Shape().Terms
		return census{means: make([]float64, terms), squares: make([]float64, terms), totals: make([]float64, max(loss.Fits, 2))}
	}
	total := empty()
	err := readRows(t, d, 0, func() reducer {
		part := empty()
		return reducer{
			Add:   func(b batch) error { part.add(loss, b); return nil },
			Flush: func() error { total.merge(&part); part = empty(); return nil },
		}
	})
	if err == nil && total.rows == 0 {
		err = errors.New("there are no rows to fit")
	}
	return total, err
}

func (c *census) add(loss family.Loss, b batch) {
	more := census{offset: b.Offset != nil, totals: make([]float64, len(c.totals))}
	for i := range b.Y.Rows {
		y, w := b.Y.At(i, 0), b.Weight(i)
		switch {
		case w == 0:
			continue
		case loss.Family != spec.Poisson:
			more.totals[int(y)] += w
		case y < 0:
			if more.negative == nil {
				more.negative = &negativeCount{b.Index[i] + 1, y}
			}
		case b.Offset != nil:
			more.totals[0] += w * math.Exp(b.Offset[i])
			more.totals[1] += w * y
		default:
			more.totals[0] += w
			more.totals[1] += w * y
		}
		more.rows++
		more.weight += w
	}
	more.means, more.squares = b.x.Spread(b.team, b.W)
	c.merge(&more)
}

// merge takes in other rows by Chan's update, which keeps a constant term's squares exactly 0.
func (c *census) merge(more *census) {
	if more.rows == 0 {
		return
	}
	share := more.weight / (c.weight + more.weight)
	for j, mean := range more.means {
		gap := mean - c.means[j]
		c.means[j] += share * gap
		c.squares[j] += more.squares[j] + c.weight*share*gap*gap
	}
	c.rows, c.weight = c.rows+more.rows, c.weight+more.weight
	c.offset, c.negative = more.offset, cmp.Or(c.negative, more.negative)
	simd.Add(c.totals, c.totals, more.totals)
}
