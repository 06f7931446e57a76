package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// A stack is the tables of several files, one below another, with their columns matched by name.
type stack struct {
	name      string
	members   []member
	names     []string
	revisions atomic.Int32 // readings that a member has ended with ErrRevised, roughly
}

type member struct {
	Table
	// columns gives the member's column for each of the stack's, or -1 where it has none.
	columns []int
}

func openStack(ctx context.Context, name string, paths []string, options Options) (Table, error) {
	s := &stack{name: name}
	err := s.open(ctx, paths, options)
	if err == nil {
		err = s.shareConventions(ctx, paths, options)
	}
	if err != nil {
		_ = s.Close() // nothing was written, and err says more
		return nil, err
	}
	s.matchColumns()
	if s.isSparse() {
		return sparseStack{s}, nil
	}
	return s, nil
}

func (s *stack) open(ctx context.Context, paths []string, options Options) error {
	for _, path := range paths {
		table, err := openFile(ctx, path, options)
		if err != nil {
			return err
		}
		s.members = append(s.members, member{Table: table})
		if _, ok := table.(GenotypeTable); ok {
			return &Error{File: s.name, Cause: "several files of genotypes match", Remedy: "name one, or merge them with PLINK"}
		}
	}
	return nil
}

// shareConventions opens again each file that leaves unsaid what the others agree on.
func (s *stack) shareConventions(ctx context.Context, paths []string, options Options) error {
	shared := s.conventions()
	options.FallbackDecimal = cmp.Or(shared.Decimal, options.FallbackDecimal)
	options.FallbackDateOrder = cmp.Or(shared.DateOrder, options.FallbackDateOrder)
	options.Indexing = shared.Indexing
	for i, m := range s.members {
		own := m.Schema()
		if own.Decimal == shared.Decimal && own.DateOrder == shared.DateOrder && own.Indexing == shared.Indexing {
			continue
		}
		table, err := openFile(ctx, paths[i], options)
		if err != nil {
			return err
		}
		s.members[i].Table = table
		if err := m.Close(); err != nil {
			return err
		}
	}
	return nil
}

// conventions returns a schema with only the conventions that no two members dispute.
func (s *stack) conventions() (shared Schema) {
	var decimals, orders []string
	indices := 0 // counting from 0
	for _, m := range s.members {
		own := m.Schema()
		decimals, orders = append(decimals, own.Decimal), append(orders, own.DateOrder)
		if own.Indexing.FromZero {
			shared.Indexing.FromZero, indices = true, max(indices, own.Indexing.Columns)
		} else {
			indices = max(indices, own.Indexing.Columns+1)
		}
	}
	if shared.Indexing.Columns = indices; !shared.Indexing.FromZero {
		shared.Indexing.Columns--
	}
	agreed := func(values []string) string {
		if values = slices.Compact(slices.DeleteFunc(values, func(v string) bool { return v == "" })); len(values) == 1 {
			return values[0]
		}
		return ""
	}
	shared.Decimal, shared.DateOrder = agreed(decimals), agreed(orders)
	return shared
}

// matchColumns lists every member's columns once. A name matches in any letter
// case if it has no exact match, and the repeats of a name match in order.
func (s *stack) matchColumns() {
	byName := map[string][]int{}
	for i := range s.members {
		m := &s.members[i]
		m.columns = slices.Repeat([]int{-1}, len(s.names))
		var unmatched []int
		match := func(j int, name string, exact bool) bool {
			for _, k := range byName[strings.ToLower(name)] {
				if m.columns[k] < 0 && (!exact || s.names[k] == name) {
					m.columns[k] = j
					return true
				}
			}
			return false
		}
		columns := m.Schema().Columns
		for j, column := range columns {
			if !match(j, column.Name, true) {
				unmatched = append(unmatched, j)
			}
		}
		for _, j := range unmatched {
			if name := columns[j].Name; !match(j, name, false) {
				byName[strings.ToLower(name)] = append(byName[strings.ToLower(name)], len(s.names))
				s.names, m.columns = append(s.names, name), append(m.columns, j)
			}
		}
	}
	for i := range s.members {
		m := &s.members[i]
		m.columns = append(m.columns, slices.Repeat([]int{-1}, len(s.names)-len(m.columns))...)
	}
}

// Schema gives each column the kind that it has in most rows.
func (s *stack) Schema() *Schema {
	schema, first := s.conventions(), s.members[0].Schema()
	// The first member's columns are the stack's first, in order.
	schema.Name, schema.Unnamed, schema.Counted = s.name, first.Unnamed, true
	schema.Targets, schema.Aside, schema.Keys = first.Targets, first.Aside, first.Keys
	rowsOfKind := make([][Empty]int64, len(s.names))
	for _, m := range s.members {
		own := m.Schema()
		schema.Rows, schema.Counted = schema.Rows+own.Rows, schema.Counted && own.Counted
		schema.Warnings = append(schema.Warnings, own.Warnings...)
		for k, j := range m.columns {
			if j >= 0 && own.Columns[j].Kind != Empty {
				rowsOfKind[k][own.Columns[j].Kind] += max(own.Rows, 1)
			}
		}
	}
	for k, rows := range rowsOfKind {
		column := Column{Name: s.names[k], Kind: Empty}
		if most := slices.Max(rows[:]); most > 0 {
			column.Kind = Kind(slices.Index(rows[:], most))
		}
		schema.Columns = append(schema.Columns, column)
	}
	return &schema
}

func (s *stack) Parts(ctx context.Context, request Request) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		if err := s.list(ctx, request, yield); err != nil {
			yield(nil, s.noted(err))
		}
	}
}

func (s *stack) list(ctx context.Context, request Request, yield func(Part, error) bool) error {
	columns := s.Schema().Columns
	for _, m := range s.members {
		if err := m.check(request, columns); err != nil {
			return err
		}
	}
	if s.revisions.Load() > 1 {
		if s.settle(ctx, request); !request.Bound && !slices.Equal(columns, s.Schema().Columns) {
			return ErrRevised
		}
	}
	var first int64
	for i, m := range s.members {
		view := m.view(request, first, float64(i)/float64(len(s.members)), 1/float64(len(s.members)))
		for part, err := range m.Parts(ctx, view.request) {
			if err != nil {
				return err
			}
			if !yield(func(visit func(*Block) error) error { return s.noted(view.read(part, visit)) }, nil) {
				return nil
			}
		}
		rows, err := countRows(ctx, m)
		if err != nil {
			return err
		}
		first += rows
	}
	return nil
}

// check refuses a request for a column that the member lacks, or holds as dates where the others have numbers.
func (m member) check(request Request, columns []Column) error {
	own := m.Schema()
	for n, k := range slices.Concat(request.Numbers, request.Texts) {
		fault := &Error{File: own.Name, Column: columns[k].Name}
		if m.columns[k] < 0 {
			fault.Cause, fault.Remedy = "other files of the glob have this column, but this one does not", "leave the column out of the formula, or the file out of the glob"
			return fault
		}
		kind, usual := own.Columns[m.columns[k]].Kind, columns[k].Kind
		if n < len(request.Numbers) && kind != usual && max(kind, usual) == Date {
			fault.Cause = fmt.Sprintf("it holds %s here, but %s in other files of the glob", []string{"numbers", "dates"}[kind], []string{"numbers", "dates"}[usual])
			return fault
		}
	}
	return nil
}

func (s *stack) noted(err error) error {
	if errors.Is(err, ErrRevised) {
		s.revisions.Add(1)
	}
	return err
}

// settle lets each member revise itself, so that the work does not start again
// once for every file. It leaves other errors for the reading to meet in order.
func (s *stack) settle(ctx context.Context, request Request) {
	for _, m := range s.members {
		for err := ErrRevised; errors.Is(err, ErrRevised); {
			_, err = readRows(ctx, m, m.view(request, 0, 0, 0).request)
		}
	}
	s.revisions.Store(0)
}

// countRows returns the number of rows of a table that has been listed to its end.
func countRows(ctx context.Context, table Table) (int64, error) {
	if schema := table.Schema(); schema.Counted {
		return schema.Rows, nil
	}
	return readRows(ctx, table, Request{Bound: true})
}

// readRows reads a table only to count its rows.
func readRows(ctx context.Context, table Table, request Request) (rows int64, err error) {
	err = pass.Each(team.New(ctx, 1, nil), table.Parts(ctx, request), func(block *Block) error {
		rows += int64(block.Rows)
		return nil
	})
	return rows, err
}

func (s *stack) Close() (err error) {
	for _, m := range s.members {
		err = errors.Join(err, m.Close())
	}
	return err
}
