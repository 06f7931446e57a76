package frame

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
)

// Losses counts what became of the rows of some pieces.
type Losses struct {
	Rows         int64            `json:"read"`
	Used         int64            `json:"used"`
	Weightless   int64            `json:"weightless"`
	LackingTerms int64            `json:"lacking_terms"`     // rows lost for no other reason
	Missing      map[string]int64 `json:"missing,omitempty"` // cells of each column
}

// Plus returns the losses of both.
func (l Losses) Plus(other Losses) Losses {
	missing := map[string]int64{}
	maps.Copy(missing, l.Missing)
	for column, count := range other.Missing {
		missing[column] += count
	}
	return Losses{l.Rows + other.Rows, l.Used + other.Used, l.Weightless + other.Weightless, l.LackingTerms + other.LackingTerms, missing}
}

// Losses is empty until the rows have been read.
func (p *Piece) Losses() Losses {
	l, missing := &p.total.losses, map[string]int64{}
	for k, count := range l.missing {
		if count > 0 {
			missing[p.frame.name(k)] = count
		}
	}
	return Losses{l.rows, l.used, l.weightless, l.lackingTerms, missing}
}

// Columns lists the columns that the piece reads, in the table's order.
func (p *Piece) Columns() []data.Column {
	f := p.frame
	var columns []data.Column
	for _, j := range slices.Sorted(slices.Values(slices.Concat(f.request.Numbers, f.request.Texts))) {
		columns = append(columns, data.Column{Name: f.catalog.Name(j), Kind: f.binder.schema.Columns[j].Kind})
	}
	return columns
}

// Complete takes the added counts and losses of all the pieces in place of
// reading, and gives the Encoding and the Report that a Frame of all their rows has.
func (p *Piece) Complete(counts [][]formula.Count, all Losses) error {
	f := p.frame
	l := &losses{rows: all.Rows, used: all.Used, weightless: all.Weightless, lackingTerms: all.LackingTerms}
	for k := range f.needs {
		l.missing = append(l.missing, all.Missing[f.name(k)])
	}
	if err := cmp.Or(f.check(l), p.refuseIdentifiers(counts, 2)); err != nil {
		return err
	}
	var warnings []string
	for i := range f.draft.Right.Variables {
		v := &f.draft.Right.Variables[i]
		if v.Kind != formula.Factor {
			continue
		}
		warning, err := v.LearnLevels(counts[i], f.binder.spec.LevelCase)
		if fault, ok := errors.AsType[*formula.Fault](err); ok {
			fault.Column = v.Name
			return f.locate(fault, nil, nil)
		}
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	f.conclude(l, warnings)
	return nil
}

// refuseIdentifiers refuses a column of "." whose text has not repeated in at
// least so many rows. A Frame would leave it out, but for that it reads the rows again.
func (p *Piece) refuseIdentifiers(counts [][]formula.Count, rows int) error {
	right := p.frame.draft.Right
	repeats := func(count formula.Count) bool { return count.Rows > 1 }
	for i, v := range right.Variables {
		if v.Expr == nil && p.unnamed[right.Columns.Texts[v.Text]] && len(counts[i]) >= rows && !slices.ContainsFunc(counts[i], repeats) {
			return &data.Error{
				File: p.frame.file, Column: right.Texts[v.Text], Cause: fmt.Sprintf("its text differs in each of %d rows, as an identifier's does", len(counts[i])),
				Remedy: fmt.Sprintf("accumulate with '. - %[1]s' to leave it out, or '. + %[1]s' to keep it", v.Name),
			}
		}
	}
	return nil
}
