package accumulate

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/archive"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// kind is what a moments file calls itself. The version rises when an older reader would misread a newer file.
var kind = archive.Kind{Format: "ridge moments", Version: 1}

// Extension is how the name of a moments file ends.
const Extension = ".moments"

func init() {
	data.Register(data.Format{Name: "moments", Extensions: []string{Extension}, Open: func(_ context.Context, input *data.Input) (data.Table, error) {
		file, err := input.Section()
		if err != nil {
			return nil, err
		}
		sums, err := Read(input.Name, file, file.Size())
		if err != nil {
			return nil, data.InFile(input.Name, err)
		}
		return sums, nil
	}})
}

// The names of the arrays, which are frozen.
const (
	columnsArray   = "columns"
	partsArray     = "parts"
	spellingsArray = "spellings"
	countsArray    = "spelling_counts"
	termsArray     = "terms"
	foldsArray     = "folds"
	sumsArray      = "sums"
)

type manifest struct {
	archive.Header
	Request
	Kinds     []string      `json:"kinds"`
	Targets   []int         `json:"targets,omitempty"`
	Aside     []int         `json:"aside,omitempty"`
	Decimal   string        `json:"decimal,omitzero"`
	DateOrder string        `json:"date_order,omitzero"`
	Indexing  data.Indexing `json:"indexing,omitzero"`
	Rows      frame.Losses  `json:"rows"`
	Warnings  []string      `json:"warnings,omitempty"`
}

// Write writes the moments file. The same sums always give the same bytes.
func (s *Sums) Write(out io.Writer) error {
	schema, l, w := &s.schema, s.ledger, new(archive.Contents)
	saved := &manifest{
		Request: s.request, Targets: schema.Targets, Aside: schema.Aside, Decimal: schema.Decimal, DateOrder: schema.DateOrder,
		Indexing: schema.Indexing, Rows: s.losses, Warnings: schema.Warnings,
	}
	var columns, spellings []string
	for _, column := range schema.Columns {
		columns, saved.Kinds = append(columns, column.Name), append(saved.Kinds, kindNames[column.Kind])
	}
	var counts []float64
	for variable, list := range l.counts {
		for _, count := range list {
			spellings, counts = append(spellings, count.Spelling), append(counts, float64(variable), float64(count.Rows), count.Weight)
		}
	}
	labels := l.labels()
	w.Lines(columnsArray, columns)
	w.Lines(partsArray, s.parts)
	w.Lines(spellingsArray, spellings)
	w.Dense(countsArray, linalg.Of(len(spellings), 3, counts))
	w.Lines(termsArray, names(l.terms))
	w.Lines(foldsArray, labels)
	w.Matrix(sumsArray, len(labels), packedSize(l.terms.Width(), l.targets), func(fold int) []float64 {
		m := l.folds[labels[fold]]
		return slices.Concat(append([][]float64{{float64(m.Rows), m.Weight}}, stretches(m)...)...)
	})
	return w.Write(out, kind, saved)
}

// stretches returns views of a fold's numbers, in the order in which they follow its rows and weight in the file.
func stretches(m *moments.Moments) [][]float64 {
	all := [][]float64{m.Origin, m.Shift, m.YY}
	for k := range m.Targets {
		all = append(all, m.YX.Row(k))
	}
	for j := range m.Terms {
		all = append(all, m.XX.Row(j)[:j+1])
	}
	return all
}

func packedSize(terms, targets int) int {
	return 2 + 2*(terms+targets) + targets + targets*terms + terms*(terms+1)/2
}

// Read reads a moments file, which errors will call by the given name.
func Read(name string, file io.ReaderAt, size int64) (*Sums, error) {
	var saved manifest
	r, err := archive.Open(file, size, kind, &saved)
	if err != nil {
		return nil, err
	}
	s := &Sums{request: saved.Request, losses: saved.Rows, parts: r.Lines(partsArray), schema: data.Schema{
		Name: name, Targets: saved.Targets, Aside: saved.Aside, Decimal: saved.Decimal, DateOrder: saved.DateOrder,
		Indexing: saved.Indexing, Warnings: saved.Warnings,
	}}
	for _, step := range []func() error{
		func() error { return s.setColumns(r.Lines(columnsArray), saved.Kinds) },
		s.checkManifest,
		s.bind,
		func() error { return s.readSpellings(r) },
		func() error { return s.readFolds(r) },
	} {
		if r.Fail(step()); r.Err() != nil {
			return nil, errors.New(r.Err().Error()) // whatever the cause, the file is at fault and not the request
		}
	}
	return s, nil
}

func (s *Sums) setColumns(columns, kinds []string) error {
	outside := func(column int) bool { return column < 0 || column >= len(columns) }
	if len(columns) != len(kinds) || slices.ContainsFunc(slices.Concat(s.schema.Targets, s.schema.Aside), outside) {
		return errors.New("its columns do not fit together")
	}
	for j, name := range columns {
		kind := slices.Index(kindNames, kinds[j])
		if kind < 0 {
			return errors.New("a column is of no known kind")
		}
		s.schema.Columns = append(s.schema.Columns, data.Column{Name: name, Kind: data.Kind(kind)})
	}
	return nil
}

// maxRows is as far as a float64 counts exactly.
const maxRows = 1 << 53

func (s *Sums) checkManifest() error {
	l := s.losses
	if min(l.Used, l.Weightless, l.LackingTerms) < 0 || max(l.Rows, l.Used, l.Weightless, l.LackingTerms) > maxRows ||
		l.Used+l.Weightless+l.LackingTerms > l.Rows || l.Weightless > 0 && s.request.Weights == "" {
		return errors.New("its counts of rows do not fit together")
	}
	return (&spec.Spec{Folds: s.request.Folds}).CheckAccumulation()
}

// isSize reports whether two numbers can be the count and the weight of some rows.
func isSize(rows, weight float64) bool {
	return rows >= 1 && rows <= maxRows && rows == math.Trunc(rows) && weight > 0 && weight <= math.MaxFloat64
}

func (s *Sums) readSpellings(r *archive.Reader) error {
	s.ledger = newLedger(s.piece.Encoding(), allowance(spec.Spec{}))
	variables, spellings := s.piece.Encoding().Right.Variables, r.Lines(spellingsArray)
	saved := r.Matrix(countsArray, len(spellings), 3)
	counts, rows := make([][]formula.Count, len(variables)), make([]float64, len(variables))
	for i := range saved.Rows {
		v, count, weight := saved.At(i, 0), saved.At(i, 1), saved.At(i, 2)
		if !(v >= 0 && v < float64(len(variables))) || variables[int(v)].Kind != formula.Factor || !isSize(count, weight) {
			return errors.New("a level's count is out of range")
		}
		counts[int(v)] = append(counts[int(v)], formula.Count{Spelling: spellings[i], Rows: int64(count), Weight: weight})
		rows[int(v)] += count
	}
	for i, v := range variables {
		if v.Kind == formula.Factor && rows[i] != float64(s.Rows()) {
			return errors.New("its levels do not add up to its rows")
		}
	}
	return s.ledger.count(counts)
}

func (s *Sums) readFolds(r *archive.Reader) error {
	l, labels, terms := s.ledger, r.Lines(foldsArray), r.Lines(termsArray)
	if len(terms) != l.terms.Width() || !slices.Equal(terms, names(l.terms)) {
		return errors.New("its terms are not those of its formula")
	}
	saved, rows := r.Matrix(sumsArray, len(labels), packedSize(len(terms), l.targets)), 0.0
	for fold := range saved.Rows {
		numbers := saved.Row(fold)
		if l.folds[labels[fold]] != nil || !isSize(numbers[0], numbers[1]) || !simd.AllFinite(numbers) {
			return errors.New("a fold's sums are out of range")
		}
		m := l.fold(labels[fold])
		rows, m.Rows, m.Weight, numbers = rows+numbers[0], int64(numbers[0]), numbers[1], numbers[2:]
		for _, stretch := range stretches(m) {
			numbers = numbers[copy(stretch, numbers):]
		}
	}
	if rows != float64(s.Rows()) {
		return errors.New("its folds do not add up to its rows")
	}
	return nil
}
