package formula

import (
	"fmt"
	"math"
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A RowEncoder encodes one row at a time. It is safe for concurrent use, and
// does not allocate for a row whose levels are spelled as they were in training.
type RowEncoder struct {
	plan    *Plan
	scratch sync.Pool
}

type rowScratch struct {
	*Encoder
	cells Cells
}

// RowEncoder returns an encoder of single rows. With unseenMean, an unseen level takes the training average.
func (e *Encoding) RowEncoder(unseenMean bool) *RowEncoder {
	side := Placed{Side: &e.Right, Columns: data.Request{Numbers: upTo(len(e.Right.Numbers)), Texts: upTo(len(e.Right.Texts))}}
	r := &RowEncoder{plan: NewPlan(side, Unseen(unseenMean))}
	r.scratch.New = func() any {
		scratch := &rowScratch{Encoder: r.plan.Encoder(), cells: Cells{Rows: 1}}
		for range side.Texts {
			scratch.cells.Texts = append(scratch.cells.Texts, data.Labels{Codes: []int32{0}, Levels: []string{""}})
		}
		return scratch
	}
	return r
}

func upTo(count int) []int {
	positions := make([]int, count)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Encode sets terms from the values of Right.Numbers and Right.Texts, and
// returns the offset. NaN and "" are missing values; unless the model fills
// them, the terms are then 0 and the offset is NaN.
func (r *RowEncoder) Encode(numbers []float64, texts []string, terms []float64) (float64, error) {
	side := r.plan.side
	if len(numbers) != len(side.Numbers) || len(texts) != len(side.Texts) {
		return 0, fmt.Errorf("the model reads %d numbers and %d texts, but the row has %d and %d", len(side.Numbers), len(side.Texts), len(numbers), len(texts))
	}
	scratch := r.scratch.Get().(*rowScratch)
	defer r.scratch.Put(scratch)
	lacking, err := scratch.set(numbers, texts)
	if lacking || err != nil {
		clear(terms)
		return math.NaN(), err
	}
	if err := scratch.Load(&scratch.cells); err != nil {
		return 0, err
	}
	if err := scratch.encode(0, linalg.Of(1, r.plan.width, terms)); err != nil || scratch.offsets == nil {
		return 0, err
	}
	return scratch.offsets[0], nil
}

// set copies a row into the cells, and reports whether it lacks a value that is not filled.
func (s *rowScratch) set(numbers []float64, texts []string) (lacking bool, err error) {
	s.cells.Numbers = s.cells.Numbers.Resized(1, len(numbers))
	copy(s.cells.Numbers.Data, numbers)
	if s.cells.Gaps = !simd.AllFinite(s.cells.Numbers.Data); s.cells.Gaps {
		for input, x := range numbers {
			if math.IsInf(x, 0) {
				return false, &Fault{Column: s.side.Numbers[input], Cause: fmt.Sprintf("%v is not a finite number", x)}
			}
			lacking = lacking || math.IsNaN(x) && input >= len(s.side.Means)
		}
	}
	for input, text := range texts {
		s.cells.Texts[input].Levels[0] = text
		if text == "" {
			s.cells.Texts[input].Levels[0] = MissingLevel
			lacking = lacking || !s.side.Fills
		}
	}
	return lacking, nil
}
