package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/spec"
)

// Lesson is a set of things that a side learns from the rows.
type Lesson uint8

// What there is to learn. Bases can be surveyed only once the means are known.
const (
	LevelsLesson Lesson = 1 << iota
	MeansLesson
	BasesLesson // orthogonal polynomials and splines
)

// Lessons returns what the side has to learn, of the inputs that it reads.
func (s *Side) Lessons() Lesson {
	var lessons Lesson
	for _, v := range s.Variables {
		switch v.Kind {
		case Factor:
			lessons |= LevelsLesson
		case Orthogonal, Smoothed:
			lessons |= BasesLesson
		}
	}
	if len(s.Means) > 0 {
		if inputs := s.Inputs().Numbers; len(inputs) > 0 && inputs[0] < len(s.Means) {
			lessons |= MeansLesson
		}
	}
	return lessons
}

// A Survey gathers what a side needs to learn. Each part of the rows gets its
// own, and they are merged in order into one more.
type Survey struct {
	reader
	lessons   Lesson
	variables []variableSurvey
	filled    []int // the inputs whose means are wanted
	sums      []meanSum
	index     []int64 // of the rows whose values are kept
	codes     []int32
}

type variableSurvey struct {
	tally

	values     []float64 // a part keeps them until it is merged
	recurrence *recurrence
	sample     sample
}

// A meanSum is Σw and Σw(x − first), which keeps a constant column's mean exact.
type meanSum struct{ first, weight, sum float64 }

func (m *meanSum) add(other meanSum) {
	if m.weight == 0 {
		m.first = other.first
	}
	m.sum += other.sum + other.weight*(other.first-m.first)
	m.weight += other.weight
}

// NewSurvey starts a survey of a side that is placed among the cells.
func NewSurvey(side Placed, lessons Lesson) *Survey {
	s := &Survey{lessons: lessons, variables: make([]variableSurvey, len(side.Variables))}
	s.side = side
	if lessons&MeansLesson != 0 {
		s.filled = slices.DeleteFunc(side.Inputs().Numbers, func(input int) bool { return input >= len(side.Means) })
		s.sums = make([]meanSum, len(s.filled))
	}
	return s
}

func (s *Survey) wantsLevels(v *Variable) bool {
	return s.lessons&LevelsLesson != 0 && v.Kind == Factor
}

func (s *Survey) wantsBasis(v *Variable) bool {
	return s.lessons&BasesLesson != 0 && (v.Kind == Orthogonal || v.Kind == Smoothed)
}

// Add takes in rows that are used, with their weights (or nil) and their positions in the table.
func (s *Survey) Add(cells *Cells, weights []float64, index []int64) error {
	for i := range s.variables {
		v, found := &s.side.Variables[i], &s.variables[i]
		if s.wantsLevels(v) {
			labels, err := s.labels(v, cells)
			if err != nil {
				return err
			}
			s.codes = resized(s.codes, cells.Rows)
			s.recode(labels, s.codes, found.position)
			for row, code := range s.codes {
				found.add(code, 1, weightOf(weights, row))
			}
		}
		if s.wantsBasis(v) {
			values, err := s.finite(v.Name, v.Expr, cells)
			if err != nil {
				return err
			}
			found.values = append(found.values, values...)
		}
	}
	if s.lessons&BasesLesson != 0 {
		s.index = append(s.index, index...)
	}
	s.addSums(cells, weights)
	return nil
}

func weightOf(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

func (s *Survey) addSums(cells *Cells, weights []float64) {
	for i, input := range s.filled {
		column, w, total := cells.Run(s.side.Columns.Numbers[input], 1), weights, s.sums[i]
		if input < len(s.side.Alleles) {
			w = nil
		}
		for row := range cells.Rows {
			if x := column.At(row, 0); !math.IsNaN(x) {
				total.add(meanSum{first: x, weight: weightOf(w, row)})
			}
		}
		s.sums[i] = total
	}
}

// Merge takes in the survey of the next part, and readies that for another part.
// An error is a *Fault.
func (s *Survey) Merge(part *Survey) error {
	for i := range s.variables {
		v, total, found := &s.side.Variables[i], &s.variables[i], &part.variables[i]
		total.merge(&found.tally)
		if len(total.counts) > MaxLevels {
			return &Fault{Column: s.side.columnOf(v), Cause: fmt.Sprintf("it has more than the limit of %d levels", MaxLevels), Remedy: "leave it out"}
		}
		if v.Kind == Orthogonal && total.recurrence == nil {
			total.recurrence = newRecurrence(v.Degree)
		}
		for row, x := range found.values {
			total.sample.add(x, part.index[row])
			if v.Kind == Orthogonal {
				total.recurrence.add(x)
			}
		}
		found.values = found.values[:0]
	}
	for i, sum := range part.sums {
		if sum.weight > 0 {
			s.sums[i].add(sum)
		}
	}
	part.index = part.index[:0]
	clear(part.sums)
	return nil
}

// Settled reports whether more rows are unlikely to bring a new level: by Good
// and Turing's estimate, that is when no level has been seen just once.
func (s *Survey) Settled() bool {
	return !slices.ContainsFunc(s.variables, func(v variableSurvey) bool {
		return slices.ContainsFunc(v.counts, func(count Count) bool { return count.Rows == 1 })
	})
}

// Counts returns the spellings found of each variable, which are none unless it is a factor.
func (s *Survey) Counts() [][]Count {
	counts := make([][]Count, len(s.variables))
	for i := range counts {
		counts[i] = s.variables[i].found()
	}
	return counts
}

// Teach stores what the survey found in a side, which is the surveyed one or
// another bound in the same way. It needs at least one row. An error is a *Fault.
func (s *Survey) Teach(side *Side, levelCase spec.LevelCase) (warnings []string, err error) {
	for i, input := range s.filled {
		if sum := s.sums[i]; sum.weight > 0 {
			side.Means[input] = sum.first + sum.sum/sum.weight
		}
	}
	for i := range side.Variables {
		v, found := &side.Variables[i], &s.variables[i]
		var warning string
		if s.wantsLevels(v) {
			warning, err = v.LearnLevels(found.counts, levelCase)
		} else if s.wantsBasis(v) {
			err = v.learnBasis(found)
		}
		if fault, ok := errors.AsType[*Fault](err); ok {
			fault.Column = side.columnOf(v)
			return nil, fault
		}
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings, nil
}

func (v *Variable) learnBasis(found *variableSurvey) (err error) {
	distinct := found.sample.sorted()
	if span := distinct[len(distinct)-1] - distinct[0]; !isFinite(span) {
		return &Fault{Cause: "its values are too large for " + v.Name, Remedy: "rescale it"}
	}
	if v.Kind == Smoothed {
		if v.Spline, err = newSpline(distinct, v.knots); err != nil {
			return &Fault{Cause: err.Error(), Remedy: "transform it, as with log, or lower k"}
		}
		return nil
	}
	if len(distinct) <= v.Degree {
		return &Fault{Cause: fmt.Sprintf("%s needs more than %d distinct values, but there are %d", v.Name, v.Degree, len(distinct)), Remedy: "lower the degree"}
	}
	v.Polynomials = found.recurrence.polynomials()
	if slices.ContainsFunc(v.Polynomials.Norms, func(norm float64) bool { return !isFinite(norm) || norm == 0 }) {
		return &Fault{Cause: "its values are too unevenly spread for " + v.Name, Remedy: "transform it, as with log"}
	}
	return nil
}

// CheckWidth refuses a side that has learned more levels than its terms have room for. An error is a *Fault.
func (s *Side) CheckWidth() error {
	if s.Width() > MaxTerms {
		return &Fault{Cause: fmt.Sprintf("the formula expands to more than the limit of %d terms", MaxTerms), Remedy: "cross factors with fewer levels"}
	}
	return nil
}
