package formula

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// WithAverages returns an encoding, and slopes for its terms, that predict as e
// does with the given slopes (fits × terms). Each factor has one more level,
// its training average, so that a row which takes the average has one entry and
// not one for every level. The encoding is for predicting, and not for saving.
func (e *Encoding) WithAverages(slopes linalg.Dense) (*Encoding, linalg.Dense) {
	extended := *e
	right := &extended.Right
	right.Variables = slices.Clone(right.Variables)
	for i := range right.Variables {
		if v := &right.Variables[i]; v.Kind == Factor {
			v.Levels, v.endsWithAverage = append(slices.Clip(v.Levels), ""), true
		}
	}
	width := right.Width()
	if width == slopes.Cols || width > MaxTerms {
		return e, slopes
	}
	all := make([]float64, 0, slopes.Rows*width)
	for fit := range slopes.Rows {
		rest := slopes.Row(fit)
		for _, effect := range e.Right.Effects {
			count := e.Right.width(effect)
			all, rest = append(all, e.Right.withAverages(effect, rest[:count])...), rest[count:]
		}
	}
	return &extended, linalg.Of(slopes.Rows, width, all)
}

// withAverages extends an effect's slopes, an array with an axis for each variable, along each factor's axis.
func (s *Side) withAverages(effect Effect, slopes []float64) []float64 {
	inner := 1 // the size of the axes that have been dealt with
	for k, coding := range effect.Product {
		v := &s.Variables[coding.Variable]
		width := v.width() - coding.Skip
		if v.Kind != Factor {
			inner *= width
			continue
		}
		outer := s.width(Effect{Product: effect.Product[k+1:]})
		extended := make([]float64, outer*(width+1)*inner)
		for o := range outer {
			from, to := slopes[o*width*inner:][:width*inner], extended[o*(width+1)*inner:][:(width+1)*inner]
			average := to[copy(to, from):]
			for level, share := range v.Shares[coding.Skip:] {
				simd.Axpy(share, from[level*inner:][:inner], average)
			}
		}
		slopes, inner = extended, inner*(width+1)
	}
	return slopes
}
