package frame

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/spec"
)

// A census is what a pass finds out about some rows.
type census struct {
	losses
	surveys [sideCount]*formula.Survey
	watches []watch // one for each of the frame's identifiers
}

// A watch looks for a repeat in a text column that is taken for an identifier.
// It holds only hashes, and no more than a factor could have levels.
type watch struct {
	hashes  []uint64 // of a part
	seen    map[uint64]struct{}
	present int64
	repeats bool
}

func (f *Frame) newCensus(lessons formula.Lesson) *census {
	c := &census{watches: make([]watch, len(f.identifiers))}
	for i, side := range f.sides {
		c.surveys[i] = formula.NewSurvey(side, lessons)
	}
	return c
}

// count takes in a block, of which the sieve has picked the rows that are used.
func (f *Frame) count(c *census, block *data.Block, picked *sieve) error {
	for i, column := range f.identifiers {
		labels := block.Texts[position(f.request.Texts, column)]
		for _, code := range labels.Codes[:block.Rows] {
			if code >= 0 {
				c.watches[i].hashes = append(c.watches[i].hashes, maphash.String(f.binder.seed, labels.Levels[code]))
			}
		}
	}
	if picked.cells.Rows == 0 {
		return nil
	}
	for _, survey := range c.surveys {
		if err := survey.Add(&picked.cells, picked.weights, picked.index); err != nil {
			return f.locate(err, block, picked.rows)
		}
	}
	return nil
}

// merge takes in the census of the next part, and readies that for another.
func (c *census) merge(part *census) error {
	c.add(&part.losses)
	part.losses = losses{}
	for i := range c.watches {
		c.watches[i].add(part.watches[i].hashes)
		part.watches[i].hashes = part.watches[i].hashes[:0]
	}
	for i, survey := range c.surveys {
		if err := survey.Merge(part.surveys[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *watch) add(hashes []uint64) {
	if w.seen == nil {
		w.seen = map[uint64]struct{}{}
	}
	for _, hash := range hashes {
		if w.present++; w.present > formula.MaxLevels+1 || w.repeats {
			continue
		}
		w.seen[hash] = struct{}{}
		w.repeats = int64(len(w.seen)) < w.present
	}
}

// settled reports whether the rows so far make a good guess at the levels.
func (c *census) settled() bool {
	const enough = 10_000
	return c.used >= enough && !slices.ContainsFunc(c.surveys[:], func(s *formula.Survey) bool { return !s.Settled() })
}

// check refuses a whole table that has too few rows to use.
func (f *Frame) check(l *losses) error {
	fault := &data.Error{File: f.file}
	switch {
	case l.rows == 0:
		fault.Cause = "there are no rows of data"
	case f.binder.spec.Missing == "" && l.lackingTerms > l.used:
		fault.Cause = fmt.Sprintf("missing values would lose %d of the %d rows (%s)", l.rows-l.used-l.weightless, l.rows, f.missingByColumn(l))
		fault.Remedy = "add --missing fill to keep them, or leave those columns out"
		if l.used > 0 {
			fault.Remedy += ", or add --missing drop to fit the rest"
		}
	case l.weightless == l.rows:
		fault.Column, fault.Cause = f.name(f.weightsAt), "every weight is 0, so there are no rows to fit"
	case l.used == 0:
		fault.Cause = fmt.Sprintf("no rows are left once those with missing values are dropped (%s)", f.missingByColumn(l))
	default:
		return nil
	}
	return fault
}

// missingByColumn lists the columns that lack values, the worst first.
func (f *Frame) missingByColumn(l *losses) string {
	var columns []int
	for k, count := range l.missing {
		if count > 0 {
			columns = append(columns, k)
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(l.missing[b], l.missing[a]) })
	counts := make([]string, len(columns))
	for i, k := range columns {
		counts[i] = fmt.Sprintf("%d in %q", l.missing[k], f.name(k))
	}
	return formula.Some(counts)
}

// conclude records what reading the whole table has shown. warnings are those from learning its levels.
func (f *Frame) conclude(l *losses, warnings []string) {
	f.Encoding().SetConventions(f.binder.table.Schema())
	report := &Report{Rows: l.used, Dropped: l.rows - l.used - l.weightless, Warnings: slices.Concat(f.draft.Warnings, warnings), read: l.rows}
	warn := func(format string, args ...any) {
		report.Warnings = append(report.Warnings, fmt.Sprintf(format, args...))
	}
	for _, column := range f.draft.LeftOut {
		warn(`the text in %q differs in every row, so it is taken for an identifier and left out of "."`, f.catalog.Name(column))
	}
	if report.Dropped > 0 {
		remedy := ""
		if l.lackingTerms > 0 && f.binder.spec.Missing != spec.DropMissing {
			remedy = "; --missing fill keeps a row that lacks only terms"
		}
		warn("%d of the %d rows dropped for missing values (%s)%s", report.Dropped, l.rows, f.missingByColumn(l), remedy)
	}
	var constant []string
	for _, v := range f.draft.Right.Variables {
		if len(v.Levels) == 1 && !f.binder.spec.FullContrasts && f.draft.Encoding.Intercept {
			constant = append(constant, v.Name)
		}
	}
	if constant != nil {
		warn("only one level in the rows used, so no effect to estimate: %s", strings.Join(constant, ", "))
	}
	f.report.Store(report)
}
