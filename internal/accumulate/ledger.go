package accumulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// maxTerms limits the spelled terms. One fold of so many takes 20 GB.
const maxTerms = 50_000

// A ledger holds each fold's moments of spelled terms, and widens as new spellings come.
type ledger struct {
	encoding *formula.Encoding // without levels
	targets  int
	memory   int64 // what it may take

	counts [][]formula.Count // of each variable, in byte order
	terms  *formula.Side     // spelled by counts
	folds  map[string]*moments.Moments
}

func newLedger(encoding *formula.Encoding, memory int64) *ledger {
	l := &ledger{encoding: encoding, targets: len(encoding.Targets()), memory: memory, folds: map[string]*moments.Moments{}}
	l.counts = make([][]formula.Count, len(encoding.Right.Variables))
	l.terms = encoding.Right.Spelled(l.counts)
	return l
}

// allowance returns the bytes that a spec allows.
func allowance(s spec.Spec) int64 { return cmp.Or(s.Memory, int64(min(data.MachineMemory(), 1<<62))) }

// need refuses moments that would not fit, with room for the copies that a pass makes.
func (l *ledger) need(folds, terms int) error {
	const copies = 4
	const remedy = "use fewer terms, levels or folds"
	if terms > maxTerms {
		return fmt.Errorf("moments are limited to %d terms, counting every level; %s", maxTerms, remedy)
	}
	// A fold's tray of waiting rows takes about as much as this many more terms would.
	const tray = 128
	bytes := copies * int64(folds) * 8 * int64(terms+tray) * int64(terms+l.targets)
	return (&plan.Problem{Spec: spec.Spec{Memory: l.memory}}).Need(bytes, fmt.Sprintf("summing %d terms in %d folds", terms, folds), remedy)
}

// labels lists the folds in order.
func (l *ledger) labels() []string { return slices.Sorted(maps.Keys(l.folds)) }

// fold returns the moments under a label, which are empty if it is new.
func (l *ledger) fold(label string) *moments.Moments {
	if l.folds[label] == nil {
		l.folds[label] = moments.New(l.terms.Width(), l.targets)
	}
	return l.folds[label]
}

// count adds to the spellings' counts, and gives each new one its terms.
func (l *ledger) count(counts [][]formula.Count) error {
	for i := range l.counts {
		l.counts[i] = addCounts(l.counts[i], counts[i])
	}
	wider := l.encoding.Right.Spelled(l.counts)
	if sameSpellings(wider, l.terms) {
		return nil
	}
	if err := l.need(len(l.folds), wider.Width()); err != nil {
		return err
	}
	into := l.terms.ColumnsIn(wider)
	for label, m := range l.folds {
		l.folds[label] = m.Regroup(into, wider.Width())
	}
	l.terms = wider
	return nil
}

func addCounts(a, b []formula.Count) (sum []formula.Count) {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, func(a, b formula.Count) int { return strings.Compare(a.Spelling, b.Spelling) })
	for _, count := range all {
		if last := len(sum) - 1; last >= 0 && sum[last].Spelling == count.Spelling {
			sum[last].Rows += count.Rows
			sum[last].Weight += count.Weight
		} else {
			sum = append(sum, count)
		}
	}
	return sum
}

func sameSpellings(a, b *formula.Side) bool {
	return a == b || slices.EqualFunc(a.Variables, b.Variables, func(v, w formula.Variable) bool { return slices.Equal(v.Levels, w.Levels) })
}

// add takes in another ledger of the same formula.
func (l *ledger) add(other *ledger) error {
	if len(other.folds) == 0 {
		return nil
	}
	if err := l.count(other.counts); err != nil {
		return err
	}
	width, into := l.terms.Width(), other.terms.ColumnsIn(l.terms)
	for label, m := range other.folds {
		if l.folds[label] == nil {
			if err := l.need(len(l.folds)+1, width); err != nil {
				return err
			}
		}
		if !sameSpellings(other.terms, l.terms) {
			m = m.Regroup(into, width)
		}
		l.fold(label).Merge(m)
	}
	return nil
}

// names returns the names of some spelled terms.
func names(terms *formula.Side) []string { return (&formula.Encoding{Right: *terms}).Terms() }

// checkRange refuses sums that have overflowed.
func (l *ledger) checkRange() error {
	for _, label := range l.labels() {
		m := l.folds[label]
		if squares := append(m.Squares(), m.YY...); !simd.AllFinite(squares) {
			j := slices.IndexFunc(squares, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
			return &plan.RangeError{Column: slices.Concat(names(l.terms), l.encoding.Targets())[j]}
		}
	}
	return nil
}
