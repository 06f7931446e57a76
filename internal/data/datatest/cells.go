package datatest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Cells is what a request gave, a column at a time. A missing text is "".
type Cells struct {
	Numbers [][]float64
	Texts   [][]string
}

// Open opens a source for the length of the test.
func Open(t testing.TB, source data.Source) data.Table {
	t.Helper()
	table, err := source.Open(context.Background())
	Must(t, err)
	t.Cleanup(func() { Must(t, table.Close()) })
	return table
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contents returns the bytes of a file.
func Contents(t testing.TB, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	Must(t, err)
	return string(contents)
}

// Read reads a request with several workers, placing each block by its First.
func Read(table data.Table, request data.Request) (Cells, error) {
	cells := Cells{make([][]float64, len(request.Numbers)), make([][]string, len(request.Texts))}
	crew := team.New(context.Background(), 3, nil)
	return cells, pass.Run(crew, table.Parts(crew.Context(), request), func() pass.Reducer[*data.Block] {
		var placings []func()
		return pass.Reducer[*data.Block]{
			Add: func(b *data.Block) error { placings = append(placings, cells.take(b)); return nil },
			Flush: func() error {
				for _, place := range placings {
					place()
				}
				placings = nil
				return nil
			},
		}
	})
}

// take copies a block, and returns the function that appends it.
func (c Cells) take(b *data.Block) func() {
	first, own := int(b.First), Cells{make([][]float64, len(c.Numbers)), make([][]string, len(c.Texts))}
	for i := range b.Rows {
		for k := range own.Numbers {
			numbers, stride := b.Column(k, len(own.Numbers))
			own.Numbers[k] = append(own.Numbers[k], numbers[i*stride])
		}
		for k := range own.Texts {
			own.Texts[k] = append(own.Texts[k], strings.Clone(b.Texts[k].At(i)))
		}
	}
	return func() {
		for k := range c.Numbers {
			c.Numbers[k] = slices.Insert(c.Numbers[k], first, own.Numbers[k]...)
		}
		for k := range c.Texts {
			c.Texts[k] = slices.Insert(c.Texts[k], first, own.Texts[k]...)
		}
	}
}

// Expect checks that a request gives exactly the wanted cells.
func Expect(t testing.TB, table data.Table, request data.Request, want Cells) {
	t.Helper()
	got, err := Read(table, request)
	Must(t, err)
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	if !slices.EqualFunc(got.Numbers, want.Numbers, func(a, b []float64) bool { return slices.EqualFunc(a, b, same) }) {
		t.Errorf("numbers %v are %.900s, want %.900s", request.Numbers, show(got.Numbers), show(want.Numbers))
	}
	if !slices.EqualFunc(got.Texts, want.Texts, slices.Equal) {
		t.Errorf("texts %v are %.900s, want %.900s", request.Texts, show(got.Texts), show(want.Texts))
	}
}

func show[T float64 | string](columns [][]T) string { return fmt.Sprint(columns) }

// ExpectNumbers checks every column of a source.
func ExpectNumbers(t testing.TB, source data.Source, columns ...[]float64) {
	t.Helper()
	table := Open(t, source)
	Expect(t, table, Everything(table.Schema()), Cells{Numbers: columns})
}

// ExpectTyped checks each column of a file against data/testdata/columns.json,
// which holds the values that pyarrow was given.
func ExpectTyped(t *testing.T, path string) {
	t.Helper()
	var want map[string]struct {
		Kind    data.Kind
		Numbers []*float64
		Texts   []string
	}
	Must(t, json.Unmarshal([]byte(Contents(t, "../testdata/columns.json")), &want))
	table := Open(t, data.File(path))
	for j, column := range table.Schema().Columns {
		t.Run(filepath.Base(path)+"/"+column.Name, func(t *testing.T) {
			w, ok := want[column.Name]
			if !ok || column.Kind != w.Kind {
				t.Fatalf("kind %d, want %+v", column.Kind, w)
			}
			if w.Texts != nil {
				Expect(t, table, data.Request{Texts: []int{j}}, Cells{Texts: [][]string{w.Texts}})
			}
			numbers := slices.Repeat([]float64{math.NaN()}, len(w.Numbers))
			for i, number := range w.Numbers {
				if number != nil {
					numbers[i] = *number
				}
			}
			if w.Numbers != nil {
				Expect(t, table, data.Request{Numbers: []int{j}}, Cells{Numbers: [][]float64{numbers}})
			}
		})
	}
}

// Try opens a source and reads all of it, unless it is too large for a test.
func Try(source data.Source) error {
	table, err := source.Open(context.Background())
	if err != nil {
		return err
	}
	if schema := table.Schema(); float64(schema.Rows)*float64(len(schema.Columns)) < 1e7 {
		_, err = Read(table, Everything(schema))
	}
	return errors.Join(err, table.Close())
}

// ExpectError checks that err holds each of the given words.
func ExpectError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("error %v, want one with %q", err, word)
		}
	}
}

// ExpectCutsFail checks that a file which is cut short gives an error that names it.
func ExpectCutsFail(t *testing.T, path string) {
	t.Helper()
	whole, name := Contents(t, path), "cut"+filepath.Ext(path)
	for _, size := range []int{0, 1, 5, 9, len(whole) / 3, len(whole)/2 + 1, len(whole) - 9, len(whole) - 1} {
		ExpectError(t, Try(data.File(Write(t, name, whole[:size]))), name)
	}
}

// Fuzz checks that any bytes give a table, or an error that names the file.
// It starts from the given contents and the files in testdata with the extension.
func Fuzz(f *testing.F, extension string, seeds ...string) {
	paths, err := filepath.Glob("testdata/*" + extension)
	Must(f, err)
	for _, path := range paths {
		seeds = append(seeds, Contents(f, path))
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "fuzz"+extension)
	f.Fuzz(func(t *testing.T, contents []byte) {
		Must(t, os.WriteFile(path, contents, 0o600))
		if err := Try(data.File(path)); err != nil {
			ExpectError(t, err, path)
		}
	})
}

// Save writes a source's table to a temporary file of the given name.
func Save(t testing.TB, name string, source data.Source) (path string, err error) {
	t.Helper()
	table := Open(t, source)
	return save(t, name, table, table.Schema().Columns, Everything(table.Schema()))
}

func save(t testing.TB, name string, table data.Table, columns []data.Column, request data.Request) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	begin, err := data.WriterFor(path)
	if err != nil {
		return path, err
	}
	file, err := os.Create(path)
	Must(t, err)
	defer func() { Must(t, file.Close()) }()
	writer, err := begin(file, columns)
	if err != nil {
		return path, err
	}
	crew := team.New(context.Background(), 3, nil)
	if err := pass.Run(crew, table.Parts(crew.Context(), request), func() pass.Reducer[*data.Block] {
		batch := writer.NewBatch()
		return pass.Reducer[*data.Block]{Add: batch.Add, Flush: batch.Flush}
	}); err != nil {
		return path, err
	}
	return path, writer.Close()
}

// ExpectKept checks that columns which are copied as text, as --keep does, keep their values and their forms.
func ExpectKept(t *testing.T, path string) {
	t.Helper()
	table := Open(t, data.File(path))
	var columns []data.Column
	var request data.Request
	for j, column := range table.Schema().Columns {
		columns, request.Texts = append(columns, column.AsText()), append(request.Texts, j)
	}
	want, err := Read(table, request)
	Must(t, err)
	path, err = save(t, filepath.Base(path), table, columns, request)
	Must(t, err)
	kept := Open(t, data.File(path))
	Expect(t, kept, request, want)
	forms := map[string]data.Form{"float": data.Floats, "cents": data.Floats, "int64": data.Integers, "uint64": data.Words, "digits": data.Words}
	for _, column := range kept.Schema().Columns {
		if form, ok := forms[column.Name]; ok && column.Form != form {
			t.Errorf("%s has form %d, want %d", column.Name, column.Form, form)
		}
	}
}

// ExpectRoundTrip checks that numbers, text and missing cells are read as they were written.
func ExpectRoundTrip(t *testing.T, name string, rows int) {
	t.Helper()
	z, a, label := make([]float64, rows), make([]float64, rows), make([]string, rows)
	for i := range rows {
		z[i], a[i], label[i] = float64(i)/7, math.Exp(float64(i%90-45)), []string{"=1+1", "", "é, \"b\"", "north"}[i%4]
		if i%5 == 3 {
			a[i] = math.NaN()
		}
	}
	source := data.Columns(data.Numbers("z", z), data.Texts("label", label), data.Numbers("a", a))
	path, err := Save(t, name, source)
	Must(t, err)
	table := Open(t, data.File(path))
	if got, want := table.Schema().Columns, Open(t, source).Schema().Columns; !slices.Equal(got, want) {
		t.Fatalf("columns %v, want %v", got, want)
	}
	for range 2 {
		Expect(t, table, Everything(table.Schema()), Cells{[][]float64{z, a}, [][]string{label}})
	}
}
