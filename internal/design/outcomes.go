package design

import (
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
