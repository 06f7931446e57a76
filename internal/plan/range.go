package plan

import (
	"fmt"
	"math"
)

// A RangeError reports a column whose squares do not fit in a float64.
type RangeError struct {
	Column string
	Target bool
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("the values of %s are too large or too small to square; rescale them to lie between 1e-150 and 1e150", e.Column)
}

// CheckRange returns a *RangeError if any term's or target's Σw(x − mean)² has overflowed or underflowed.
func (p *Problem) CheckRange(weight float64, termMeans, termSquares, targetMeans, targetSquares []float64) error {
	outside := func(mean, squares, limit float64) bool {
		if !p.Intercept {
			squares += weight * mean * mean
		}
		// Squares that underflow to 0 look like a constant, but leave a mean that is as small.
		lost := squares == 0 && mean != 0 && math.Abs(mean) < 1e-140
		return lost || !(squares == 0 || squares/weight >= 1/limit && squares <= limit)
	}
	for j, name := range p.Terms {
		if outside(termMeans[j], termSquares[j], 1e280) {
			return &RangeError{Column: name}
		}
	}
	for k, name := range p.Targets {
		if outside(targetMeans[k], targetSquares[k], 1e307) {
			return &RangeError{Column: name, Target: true}
		}
	}
	return nil
}
