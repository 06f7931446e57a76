// Package svmlight reads the sparse text format of SVMlight and LIBSVM, in which
// a line is a target and then index:value pairs. Importing it registers the
// format with package data.
package svmlight

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/lines"
	"github.com/ridge/ridge/internal/data/sparse"
	"github.com/ridge/ridge/internal/team"
)

func init() {
	data.Register(data.Format{Name: "svmlight", Extensions: []string{".svm", ".svmlight", ".libsvm"}, Open: open})
}

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	stream, err := input.Stream()
	if err != nil {
		return nil, err
	}
	table, err := load(ctx, input.Name, stream, input.Options.Indexing)
	return table, errors.Join(data.InFile(input.Name, err), stream.Close())
}

// rows is what some lines hold, with indices as they are written.
type rows struct {
	targets []float64
	lengths []int32
	indices []int32
	values  []float64
}

func load(ctx context.Context, name string, stream io.Reader, indexing data.Indexing) (data.Table, error) {
	var all []rows
	if err := lines.Parse(team.New(ctx, 0, nil), name, stream, 1, func() lines.Parser {
		r := new(rows)
		return lines.Parser{Line: r.parse, Flush: func() error {
			all, *r = append(all, *r), rows{indices: make([]int32, 0, len(r.indices)*9/8), values: make([]float64, 0, len(r.values)*9/8)}
			return nil
		}}
	}); err != nil {
		return nil, err
	}
	targets := sparse.Join(all, func(r rows) []float64 { return r.targets })
	s := &data.Sparse{
		Rows:    len(targets),
		Starts:  make([]int64, 1, len(targets)+1),
		Indices: sparse.Join(all, func(r rows) []int32 { return r.indices }),
		Values:  sparse.Join(all, func(r rows) []float64 { return r.values }),
	}
	for i, length := range sparse.Join(all, func(r rows) []int32 { return r.lengths }) {
		s.Starts = append(s.Starts, s.Starts[i]+int64(length))
	}
	if s.Rows == 0 {
		return nil, errors.New("the file has no rows")
	}
	indexing = renumber(s, indexing)
	if err := data.CheckSparse(int64(s.Rows), int64(s.Columns), 0); err != nil {
		return nil, err
	}
	if err := sparse.Order(ctx, s); err != nil {
		return nil, err
	}
	schema := data.Schema{Name: name, Targets: []int{s.Columns}, Indexing: indexing}
	return data.NewSparseTable(schema, s, data.Numbers("y", targets)), nil
}

func (r *rows) parse(line string) error {
	line, _, _ = strings.Cut(line, "#")
	word, line := lines.Word(line)
	if word == "" {
		return nil
	}
	target, err := lines.Number(word)
	if err != nil {
		return fmt.Errorf("a line must begin with one target: %w", err)
	}
	before := len(r.indices)
	for word, line = lines.Word(line); word != ""; word, line = lines.Word(line) {
		left, right, ok := strings.Cut(word, ":")
		if !ok {
			return fmt.Errorf("%.60q is not a pair index:value", word)
		}
		if left == "qid" {
			continue
		}
		index, err := lines.Index(left, 0, data.MaxMatrixColumns)
		if err != nil {
			return err
		}
		value, err := lines.Number(right)
		if err != nil {
			return err
		}
		r.indices, r.values = append(r.indices, index), append(r.values, value)
	}
	if own := r.indices[before:]; !sparse.Increases(own) && len(slices.Compact(slices.Sorted(slices.Values(own)))) < len(own) {
		return errors.New("an index is repeated")
	}
	r.targets, r.lengths = append(r.targets, target), append(r.lengths, int32(len(r.indices)-before))
	return nil
}

// renumber counts the indices from 0 and sets the number of columns. Without a
// known indexing it decides as scikit-learn does: a file counts from 0 if it has index 0.
func renumber(s *data.Sparse, known data.Indexing) data.Indexing {
	if len(s.Indices) == 0 {
		s.Columns = known.Columns
		return known
	}
	hasZero, end := slices.Contains(s.Indices, 0), int(slices.Max(s.Indices))+1
	if known.FromZero || known.Columns == 0 && hasZero {
		s.Columns = max(known.Columns, end)
		return data.Indexing{FromZero: true, Columns: s.Columns}
	}
	// An index 0 here is a column that the known file never had, so no model uses it: it goes last.
	s.Columns = max(known.Columns, end-1)
	for k, index := range s.Indices {
		if s.Indices[k]--; index == 0 {
			s.Indices[k] = int32(s.Columns)
		}
	}
	if hasZero {
		s.Columns++
	}
	return data.Indexing{Columns: s.Columns}
}
