package accumulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/spec"
)

// maxWarnings is how many of the parts' warnings about their files a merge keeps.
const maxWarnings = 20

// Merge adds up sources of moments, holding one at a time. It also returns warnings.
func Merge(ctx context.Context, sources ...data.Source) (*Sums, []string, error) {
	if len(sources) == 0 {
		return nil, nil, spec.Errorf("there are no moments to merge")
	}
	var m merger
	for _, source := range sources {
		part, err := open(ctx, source)
		if err != nil {
			return nil, nil, err
		}
		if err := m.add(part); err != nil {
			return nil, nil, data.InFile(part.schema.Name, err)
		}
	}
	slices.Sort(m.parts)
	m.schema.Name = "merged moments"
	return m.Sums, m.warnings, m.ledger.checkRange()
}

func open(ctx context.Context, source data.Source) (*Sums, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	table, err := source.Open(ctx)
	if err != nil {
		return nil, err
	}
	part, _ := Of(table)
	if part == nil {
		err = &data.Error{File: table.Schema().Name, Cause: "this is not one moments file", Remedy: `make one with "ridge accumulate"`}
	}
	return part, errors.Join(err, table.Close())
}

// A merger is the sums of the parts so far.
type merger struct {
	*Sums
	holders  map[string]string // the file that brought each fingerprint
	warnings []string
}

func (m *merger) add(part *Sums) error {
	if m.Sums == nil {
		m.Sums = &Sums{request: part.request, schema: part.schema, piece: part.piece, ledger: newLedger(part.piece.Encoding(), allowance(spec.Spec{}))}
		m.holders = map[string]string{}
	}
	if err := m.checkSettings(part); err != nil {
		return err
	}
	total, err := m.knowing(m.Sums, part)
	if err != nil {
		return err
	}
	if part, err = m.knowing(part, m.Sums); err != nil {
		return err
	}
	m.Sums = total
	if err := cmp.Or(m.checkColumns(part), m.admit(part)); err != nil {
		return err
	}
	m.request.Drop, m.losses = m.request.Drop || part.request.Drop, m.losses.Plus(part.losses)
	m.schema.Decimal, m.schema.DateOrder = cmp.Or(m.schema.Decimal, part.schema.Decimal), cmp.Or(m.schema.DateOrder, part.schema.DateOrder)
	warnings := slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.schema.Warnings, part.schema.Warnings))))
	m.schema.Warnings = warnings[:min(len(warnings), maxWarnings)]
	return m.ledger.add(part.ledger)
}

// admit notes the fingerprints of a part, and refuses one that has been seen.
func (m *merger) admit(part *Sums) error {
	for _, fingerprint := range part.parts {
		if holder, seen := m.holders[fingerprint]; seen {
			return fmt.Errorf("it has rows that %s has too, and they would count twice; "+
				"leave one out, or if two parts only happen to be equal, accumulate one with another --seed", holder)
		}
		m.holders[fingerprint] = part.schema.Name
	}
	m.parts = append(m.parts, part.parts...)
	return nil
}

func (m *merger) mismatch(what, part, earlier, remedy string) error {
	return fmt.Errorf("%s is %s here, but %s in the parts before it (from %s on); %s", what, part, earlier, m.schema.Name, remedy)
}

func (m *merger) checkSettings(part *Sums) error {
	const again = "accumulate every part in the same way"
	settings := func(s *Sums) [3]string {
		return [...]string{fmt.Sprintf("%q", s.Formula()), describeWeights(s.request.Weights), describeFolds(s.request.Folds)}
	}
	ours, theirs := settings(m.Sums), settings(part)
	for i, what := range [...]string{"the formula", "the weighting", "the division into folds"} {
		if ours[i] != theirs[i] {
			return m.mismatch(what, theirs[i], ours[i], again)
		}
	}
	clash := func(a, b string) bool { return a != b && a != "" && b != "" }
	switch a, b := &m.schema, &part.schema; {
	case clash(a.Decimal, b.Decimal):
		return m.mismatch("the decimal mark", b.Decimal, a.Decimal, "accumulate every part with the same --decimal")
	case clash(a.DateOrder, b.DateOrder):
		return m.mismatch("the date order", b.DateOrder, a.DateOrder, "accumulate every part with the same --date-order")
	case a.Indexing.FromZero != b.Indexing.FromZero && m.Rows() > 0 && part.Rows() > 0:
		first := map[bool]string{true: "0", false: "1"}
		return m.mismatch("the first column's index", first[b.Indexing.FromZero], first[a.Indexing.FromZero], "use a format that names its columns")
	}
	return nil
}

func describeWeights(column string) string {
	if column == "" {
		return "none"
	}
	return "--weights " + column
}

func describeFolds(folds spec.Folds) string {
	switch {
	case folds.Column != "":
		return "--fold-column " + folds.Column
	case folds.GroupColumn != "":
		return fmt.Sprintf("--folds %d --group-column %s", folds.Count, folds.GroupColumn)
	default:
		return fmt.Sprintf("--folds %d", folds.Count)
	}
}

var kindNames = []string{data.Number: "numbers", data.Date: "dates", data.Text: "text", data.Empty: "empty"}

func kinds(columns []data.Column) map[string]data.Kind {
	kinds := make(map[string]data.Kind, len(columns))
	for _, column := range columns {
		kinds[column.Name] = column.Kind
	}
	return kinds
}

func (m *merger) checkColumns(part *Sums) error {
	ours, theirs := m.piece.Columns(), part.piece.Columns()
	ourKinds, theirKinds := kinds(ours), kinds(theirs)
	for _, column := range slices.Concat(ours, theirs) {
		describe := func(kinds map[string]data.Kind) string {
			if kind, ok := kinds[column.Name]; ok {
				return kindNames[kind]
			}
			return "absent"
		}
		if a, b := describe(ourKinds), describe(theirKinds); a != b {
			return m.mismatch(fmt.Sprintf("the column %q", column.Name), b, a, "make it the same in every part, or leave it out of the formula")
		}
	}
	if !slices.Equal(m.outline(), part.outline()) {
		return fmt.Errorf("its columns are in another order than those of %s; reorder them, or name them in the formula", m.schema.Name)
	}
	return nil
}

// outline names the terms as if each factor had one level.
func (s *Sums) outline() []string {
	right := &s.piece.Encoding().Right
	return names(right.Spelled(slices.Repeat([][]formula.Count{{{}}}, len(right.Variables))))
}

// knowing returns s as it would be if its empty columns had the kinds that they
// have in other. Where one of those is used, every row of s lacks it and is lost, as in one table.
func (m *merger) knowing(s, other *Sums) (*Sums, error) {
	known, filled := kinds(other.schema.Columns), map[string]bool{}
	revised := *s
	revised.schema.Columns = slices.Clone(s.schema.Columns)
	for j, column := range s.schema.Columns {
		if kind, ok := known[column.Name]; ok && column.Name != "" && column.Kind == data.Empty && kind != data.Empty {
			revised.schema.Columns[j].Kind, filled[column.Name] = kind, true
		}
	}
	if len(filled) == 0 {
		return s, nil
	}
	if err := revised.bind(); err != nil {
		return nil, err
	}
	before := kinds(s.piece.Columns())
	for _, column := range revised.piece.Columns() {
		if !filled[column.Name] {
			continue
		}
		rows := revised.Rows()
		if rows > 0 {
			m.warnings = append(m.warnings, fmt.Sprintf("%s: column %q has values only in other parts, so %d rows are dropped for lacking it", s.schema.Name, column.Name, rows))
		}
		lost := frame.Losses{Used: -rows, LackingTerms: rows}
		if _, counted := before[column.Name]; !counted {
			lost.Missing = map[string]int64{column.Name: s.losses.Rows - s.losses.Weightless}
		}
		revised.losses, revised.ledger = revised.losses.Plus(lost), newLedger(revised.piece.Encoding(), s.ledger.memory)
	}
	return &revised, nil
}
