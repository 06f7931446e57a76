package formula

import "errors"

// A RowEncoder encodes one row at a time. It is safe for concurrent use, and does not allocate.
type RowEncoder struct{}

// RowEncoder returns an encoder of single rows. With unseenMean, an unseen level takes the training average.
func (e *Encoding) RowEncoder(unseenMean bool) *RowEncoder { return &RowEncoder{} }

// Encode sets terms from the values of Right.Numbers and Right.Texts, and returns the offset.
func (r *RowEncoder) Encode(numbers []float64, texts []string, terms []float64) (float64, error) {
	return 0, errors.ErrUnsupported
}
