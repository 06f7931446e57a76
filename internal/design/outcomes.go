package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// TotalWeight returns Σw.
func (o *Outcomes) TotalWeight() float64 {
	if o.W == nil {
		return float64(o.Y.Rows)
	}
	return simd.Sum(o.W)
}

// Response returns the targets less the offset, which is what least squares
// fits. It is read-only, and lies in scratch if there is an offset.
func (o *Outcomes) Response(scratch *linalg.Dense) linalg.Dense {
	if o.Offset == nil {
		return o.Y
	}
	*scratch = scratch.Resized(o.Y.Rows, o.Y.Cols)
	for i, offset := range o.Offset {
		for k, y := range o.Y.Row(i) {
			scratch.Set(i, k, y-offset)
		}
	}
	return *scratch
}

// RootWeights returns √w for each row, in a new slice.
func (o *Outcomes) RootWeights() []float64 {
	roots := slices.Repeat([]float64{1}, o.Y.Rows)
	if o.W != nil {
		simd.Sqrt(roots, o.W)
	}
	return roots
}
