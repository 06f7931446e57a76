package model

import (
	"fmt"
	"math"
	"sync"

	"github.com/ridge/ridge/internal/formula"
)

// A RowPredictor predicts one row at a time. It is safe for concurrent use, and does not allocate.
type RowPredictor struct {
	model   *Model
	encoder *formula.RowEncoder
	outputs int
	scratch sync.Pool // of *[]float64: the terms, then each fit's η
}

// RowPredictor returns a predictor of single rows.
func (m *Model) RowPredictor(unseenMean bool) *RowPredictor {
	p := &RowPredictor{model: m, encoder: m.Encoding.RowEncoder(unseenMean), outputs: max(len(m.Summary.Fits), len(m.Encoding.Classes))}
	size := m.Encoding.Right.Width() + len(m.Summary.Fits)
	p.scratch.New = func() any { return new(make([]float64, size)) }
	return p
}

// Inputs names the values of a row, in the order that Predict takes them. The slices are shared and read-only.
func (p *RowPredictor) Inputs() (numbers, texts []string) {
	return p.model.Encoding.Right.Numbers, p.model.Encoding.Right.Texts
}

// Outputs returns the number of values that Predict gives: one for each target, or for each class.
func (p *RowPredictor) Outputs() int { return p.outputs }

// Predict sets out to the prediction of each target, or the probability of each
// class. A missing value is NaN or "", and gives NaN unless the model fills it.
// A date is its days since 1970-01-01.
func (p *RowPredictor) Predict(numbers []float64, texts []string, out []float64) error {
	if wantNumbers, wantTexts := p.Inputs(); len(numbers) != len(wantNumbers) || len(texts) != len(wantTexts) || len(out) != p.outputs {
		return fmt.Errorf("the model takes %d numbers and %d texts and gives %d values, not %d, %d and %d",
			len(wantNumbers), len(wantTexts), p.outputs, len(numbers), len(texts), len(out))
	}
	scratch := p.scratch.Get().(*[]float64)
	defer p.scratch.Put(scratch)
	cut := len(*scratch) - len(p.model.Summary.Fits)
	terms, scores := (*scratch)[:cut], (*scratch)[cut:]
	offset, err := p.encoder.Encode(numbers, texts, terms)
	if err != nil {
		return err
	}
	if math.IsNaN(offset) {
		fill(out, offset)
		return nil
	}
	p.model.predicts().row(terms, scores)
	for k := range scores {
		scores[k] += offset
	}
	p.model.Respond(scores, out)
	return nil
}
