package frame

import (
	"fmt"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

// A sieve picks out the rows of a block that a fit uses.
type sieve struct {
	*reading
	weightsAt int // among the requested numbers, or −1
	missing   spec.Missing

	// The rows that were picked from the last block:
	cells   formula.Cells
	rows    []int // their places in it, or nil for all
	weights []float64
	index   []int64

	weightless []bool
	lacks      []need
	picked     []int
	numbers    linalg.Dense
	texts      []data.Labels
}

// losses counts what became of some rows.
type losses struct {
	rows, used   int64
	weightless   int64
	lackingTerms int64   // rows lost for no other reason
	missing      []int64 // cells of each column, counted as in needs; nil if there are none
}

func (l *losses) add(other *losses) {
	l.rows += other.rows
	l.used += other.used
	l.weightless += other.weightless
	l.lackingTerms += other.lackingTerms
	if l.missing == nil {
		l.missing = other.missing
		return
	}
	for k, count := range other.missing {
		l.missing[k] += count
	}
}

// sift picks the rows that have a positive weight and all the values that they need.
func (s *sieve) sift(block *data.Block, lost *losses) error {
	s.cells, s.rows = cellsOf(block, len(s.request.Numbers)), nil
	weightless, err := s.weigh()
	if err != nil {
		return s.locate(err, block, nil)
	}
	s.lacks = s.lacks[:0]
	var refused *formula.Fault
	err = s.gaps(&s.cells, weightless, func(row, k int) {
		if s.needs[k] == 0 {
			return
		}
		if lost.missing == nil {
			lost.missing = make([]int64, len(s.needs))
		}
		if len(s.lacks) == 0 {
			s.lacks = append(s.lacks, make([]need, block.Rows)...)
		}
		s.lacks[row] |= s.needs[k]
		lost.missing[k]++
		if s.missing == spec.RefuseMissing && (refused == nil || row < refused.Row) {
			refused = &formula.Fault{Row: row, Column: s.name(k), Cause: "the value is missing", Remedy: "supply it, or use --missing drop or --missing fill"}
		}
	})
	if err == nil && refused != nil {
		err = refused
	}
	if err != nil {
		return s.locate(err, block, nil)
	}
	if weightless != nil || len(s.lacks) > 0 {
		s.pick(weightless, lost)
	}
	s.number(block.First)
	lost.rows += int64(block.Rows)
	lost.used += int64(s.cells.Rows)
	return nil
}

// weigh reads the weights, and marks the rows of weight 0 if there are any.
func (s *sieve) weigh() (weightless []bool, err error) {
	if s.weightsAt < 0 {
		return nil, nil
	}
	column := s.cells.Run(s.weightsAt, 1)
	s.weights = resized(s.weights, column.Rows)
	for row := range s.weights {
		weight := column.At(row, 0)
		s.weights[row] = weight
		if weight < 0 {
			return nil, &formula.Fault{Row: row, Column: s.name(s.weightsAt), Cause: fmt.Sprintf("the weight %g is negative", weight), Remedy: "a weight of 0 leaves a row out"}
		}
		if weight == 0 {
			if weightless == nil {
				s.weightless = append(s.weightless[:0], make([]bool, column.Rows)...)
				weightless = s.weightless
			}
			weightless[row] = true
		}
	}
	return weightless, nil
}

// pick narrows the cells to the rows that are used.
func (s *sieve) pick(weightless []bool, lost *losses) {
	s.picked = resized(s.picked, s.cells.Rows)[:0]
	for row := range s.cells.Rows {
		switch {
		case weightless != nil && weightless[row]:
			lost.weightless++
		case len(s.lacks) == 0 || s.lacks[row] == 0:
			s.picked = append(s.picked, row)
		case s.lacks[row] == forTerms:
			lost.lackingTerms++
		}
	}
	s.rows = s.picked
	head, tail := s.cells.Numbers, s.cells.Tail
	s.numbers = s.numbers.Resized(len(s.rows), head.Cols+tail.Cols)
	for i, row := range s.rows {
		to := s.numbers.Row(i)
		copy(to[copy(to, head.Row(row)):], tail.Row(row))
	}
	s.texts = resized(s.texts, len(s.cells.Texts))
	for k, labels := range s.cells.Texts {
		s.texts[k] = data.Labels{Codes: gather(s.texts[k].Codes, labels.Codes, s.rows), Levels: labels.Levels}
	}
	if s.weights != nil {
		s.weights = gather(s.weights, s.weights, s.rows)
	}
	gaps := s.cells.Gaps && !allFinite(s.numbers)
	s.cells = formula.Cells{Rows: len(s.rows), Numbers: s.numbers, Texts: s.texts, Gaps: gaps}
}

// gather returns the given elements of from, in the memory of to. That may be from itself if the rows increase.
func gather[T any](to, from []T, rows []int) []T {
	to = resized(to, len(rows))
	for i, row := range rows {
		to[i] = from[row]
	}
	return to
}

// number sets the positions in the table of the rows that were picked.
func (s *sieve) number(first int64) {
	index := resized(s.index, s.cells.Rows)
	s.index = index
	if s.rows == nil {
		for i := range index {
			index[i] = first + int64(i)
		}
	}
	for i, row := range s.rows {
		index[i] = first + int64(row)
	}
}
