// Package tune chooses λ: the criteria, the folds, and the search along a curve of scores.
package tune

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// DefaultFolds is the number of folds where none is given.
const DefaultFolds = 10

// Folds divides rows for cross-validation. Every row lies in one segment.
// Usually fold k is tested on segment k and trained on the others. In time
// order it is tested on segment k+1 and trained on those before.
// No segment is empty.
type Folds struct {
	Count       int
	TimeOrdered bool
	// Segment returns the segment of row i of some outcomes.
	Segment func(o *design.Outcomes, i int) int
}

// Segments returns the number of segments.
func (f *Folds) Segments() int { return f.Tested(f.Count-1) + 1 }

// Tested returns the segment on which a fold is tested.
func (f *Folds) Tested(fold int) int {
	if f.TimeOrdered {
		return fold + 1
	}
	return fold
}

// Trains reports whether a fold is trained on a segment.
func (f *Folds) Trains(fold, segment int) bool {
	if f.TimeOrdered {
		return segment <= fold
	}
	return segment != fold
}

// Training returns those of the segments' values on which a fold is trained.
func (f *Folds) Training[T any](fold int, segments []T) []T {
	var chosen []T
	for segment, value := range segments {
		if f.Trains(fold, segment) {
			chosen = append(chosen, value)
		}
	}
	return chosen
}

// Split returns a fold's rows, as views of d.
func (f *Folds) Split(d design.Data, fold int) (train, test design.Data) {
	train = design.Filter(d, func(o *design.Outcomes, i int) bool { return f.Trains(fold, f.Segment(o, i)) })
	test = design.Filter(d, func(o *design.Outcomes, i int) bool { return f.Segment(o, i) == f.Tested(fold) })
	return train, test
}

// NewFolds divides the rows of d as s asks. Where classes are given, Y holds
// them: random folds are then stratified, and a class that is missing from a
// fold's training rows is an error.
func NewFolds(t team.Team, d design.Data, s spec.Folds, seed uint64, classes []string) (*Folds, error) {
	count := cmp.Or(s.Count, DefaultFolds)
	random := s.Column == "" && s.GroupColumn == "" && !s.TimeOrdered
	limit := -1
	if random && classes == nil {
		limit = max(4096, 4*count)
	}
	rows, err := takeCensus(t, d, limit, random && classes != nil, classes != nil)
	if errors.Is(err, errEnough) {
		return Dealt(count, seed), nil
	} else if err != nil {
		return nil, err
	}
	shuffler := rand.New(rand.NewPCG(seed, 0x666f6c6473))
	var folds *Folds
	switch {
	case random:
		folds = rows.shuffled(count, shuffler)
	case s.TimeOrdered:
		folds = rows.inTimeOrder(count)
	case s.Column != "":
		folds = rows.byColumn()
	default:
		folds = rows.byGroup(count, shuffler)
	}
	if folds.Segments() < 2 {
		return nil, errors.New("cross-validation needs at least two folds, and the rows make only one; give --lambda or more data")
	}
	return folds, rows.checkClasses(folds, classes)
}

// Dealt returns random folds for rows of unknown number. Each run of count rows
// is dealt round the folds from a random start, so the folds stay level.
func Dealt(count int, seed uint64) *Folds {
	return &Folds{Count: count, Segment: func(o *design.Outcomes, i int) int {
		index, k := uint64(o.Index[i]), uint64(count)
		start := rand.NewPCG(seed, index/k).Uint64() >> 1
		return int((index + start) % k)
	}}
}

var errEnough = errors.New("enough rows")

// A census lists the rows that are used, with as little of each as folds need.
type census struct {
	design.Outcomes // Index, Group, and Y for classes
	stratify        bool
}

// takeCensus reads the rows, or fails with errEnough once they are more than a limit that is not negative.
func takeCensus(t team.Team, d design.Data, limit int, stratify, classes bool) (*census, error) {
	c := &census{stratify: stratify}
	record := func(o *design.Outcomes) error {
		c.Index, c.Group = append(c.Index, o.Index...), append(c.Group, o.Group...)
		if classes {
			c.Y.Data = append(c.Y.Data, o.Y.Column(0)...)
		}
		if limit >= 0 && len(c.Index) > limit {
			return errEnough
		}
		return nil
	}
	if _, inMemory := d.(*design.Held); inMemory || d.Shape().Storage != design.DenseStorage {
		held, err := d.Hold(t)
		if err != nil {
			return nil, err
		}
		return c, record(&held.Outcomes)
	}
	return c, pass.Each(t, d.Parts(t), func(b *design.Block) error { return record(&b.Outcomes) })
}

func (c *census) shuffled(count int, shuffler *rand.Rand) *Folds {
	order := shuffler.Perm(len(c.Index))
	if c.stratify {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.Y.Data[a], c.Y.Data[b]) })
	}
	count = min(count, len(order))
	if count == 0 {
		return &Folds{}
	}
	segments := make([]int32, c.Index[len(c.Index)-1]+1)
	for turn, row := range order {
		segments[c.Index[row]] = int32(turn % count)
	}
	return &Folds{Count: count, Segment: func(o *design.Outcomes, i int) int { return int(segments[o.Index[i]]) }}
}

// inTimeOrder cuts the rows as scikit-learn's TimeSeriesSplit does: equal test
// segments, with what is left over in the first training segment.
func (c *census) inTimeOrder(count int) *Folds {
	rows := len(c.Index)
	count = max(min(count, rows-1), 0)
	starts := make([]int64, count)
	for fold := range starts {
		starts[fold] = c.Index[rows-(count-fold)*(rows/(count+1))]
	}
	return &Folds{Count: count, TimeOrdered: true, Segment: func(o *design.Outcomes, i int) int {
		segment, _ := slices.BinarySearch(starts, o.Index[i]+1)
		return segment
	}}
}

func (c *census) byColumn() *Folds {
	sizes := c.groupSizes()
	segments, count := make([]int, len(sizes)), 0
	for group, size := range sizes {
		if size > 0 {
			segments[group] = count
			count++
		}
	}
	return groupFolds(count, segments)
}

// byGroup gives each group, the largest first, to the fold that has the fewest rows so far.
func (c *census) byGroup(count int, shuffler *rand.Rand) *Folds {
	sizes := c.groupSizes()
	order := slices.DeleteFunc(shuffler.Perm(len(sizes)), func(group int) bool { return sizes[group] == 0 })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	segments, filled := make([]int, len(sizes)), make([]int, min(count, len(order)))
	for _, group := range order {
		segments[group] = slices.Index(filled, slices.Min(filled))
		filled[segments[group]] += sizes[group]
	}
	return groupFolds(len(filled), segments)
}

func groupFolds(count int, segments []int) *Folds {
	return &Folds{Count: count, Segment: func(o *design.Outcomes, i int) int { return segments[o.Group[i]] }}
}

func (c *census) groupSizes() []int {
	if len(c.Group) == 0 {
		return nil
	}
	sizes := make([]int, slices.Max(c.Group)+1)
	for _, group := range c.Group {
		sizes[group]++
	}
	return sizes
}

func (c *census) checkClasses(f *Folds, classes []string) error {
	// A class trains every fold if its first and last segments do between them.
	first, last := slices.Repeat([]int{f.Segments()}, len(classes)), make([]int, len(classes))
	for i, y := range c.Y.Data {
		class, segment := int(y), f.Segment(&c.Outcomes, i)
		first[class], last[class] = min(first[class], segment), max(last[class], segment)
	}
	for class, name := range classes {
		for fold := range f.Count {
			if first[class] <= last[class] && !f.Trains(fold, first[class]) && !f.Trains(fold, last[class]) {
				return fmt.Errorf("the class %q is missing from the training rows of fold %d; give --lambda, use other folds, or merge or drop so rare a class", name, fold+1)
			}
		}
	}
	return nil
}
