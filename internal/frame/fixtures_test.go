package frame

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

var (
	pair = team.New(context.Background(), 2, nil)
	nan  = math.NaN()
)

func numbers(name string, values ...float64) data.Vector { return data.Numbers(name, values) }

// texts returns a column of words, with NA for a missing one.
func texts(name, words string) data.Vector {
	return data.Texts(name, strings.Split(strings.ReplaceAll(words, "NA", ""), " "))
}

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tableOf(columns ...data.Vector) data.Table {
	return must(data.Columns(columns...).Open(context.Background()))
}

// A metered table counts the rows that are read from it. If it poses as text, its blocks have lines.
type metered struct {
	data.Table
	text bool
	rows atomic.Int64
}

func (m *metered) Parts(ctx context.Context, request data.Request) iter.Seq2[data.Part, error] {
	return mapped(m.Table.Parts(ctx, request), func(block *data.Block, yield func(*data.Block) error) error {
		m.rows.Add(int64(block.Rows))
		copied := *block
		if m.text {
			copied.Lines = generate(block.Rows, func(i int) int64 { return block.First + int64(i) + 2 })
		}
		return yield(&copied)
	})
}

// fitted is what one streamed pass over a frame gave.
type fitted struct {
	*Frame
	x linalg.Dense
	design.Outcomes
	attempts int
}

func stream(table data.Table, s spec.Spec) (result fitted, err error) {
	err = With(pair, table, s, func(f *Frame) error {
		result.attempts++
		held, err := design.Collect(pair, f)
		if err == nil {
			result.Frame, result.x, result.Outcomes = f, rowsOf(held.X), held.Outcomes
		}
		return err
	})
	return result, err
}

func rowsOf(x design.Matrix) linalg.Dense {
	rows, terms := x.Dims()
	return x.Rows(0, rows, linalg.New(rows, terms)).Clone()
}

// saved returns an encoding as a model file would.
func saved(e *formula.Encoding) *formula.Encoding {
	var read formula.Encoding
	if err := json.Unmarshal(must(json.Marshal(e)), &read); err != nil {
		panic(err)
	}
	return must(&read, read.Validate())
}

// applied is all the batches of some new data.
type applied struct {
	x, y, offsets, products []float64 // products are the terms times 1, 2, 3, …
	lacking                 []int64
	kept                    []string
	storage                 design.Storage
}

func apply(e *formula.Encoding, table data.Table, options Options) (result applied, err error) {
	a, err := Apply(pair, table, saved(e), options)
	if err != nil {
		return result, err
	}
	err = pass.Each(pair, a.Parts(pair), func(b *Batch) error {
		result.storage = b.X.Storage()
		result.x, result.y = append(result.x, rowsOf(b.X).Data...), append(result.y, b.Y.Clone().Data...)
		result.offsets = append(result.offsets, b.Offset...)
		_, terms := b.X.Dims()
		products := linalg.New(1, b.Rows)
		b.X.Mul(pair, linalg.Of(1, terms, generate(terms, func(j int) float64 { return float64(j + 1) })), products)
		result.products = append(result.products, products.Data...)
		for i := range b.Rows {
			if b.Lacking != nil && b.Lacking[i] {
				result.lacking = append(result.lacking, b.First+int64(i))
			}
			for _, labels := range b.Kept {
				result.kept = append(result.kept, labels.At(i))
			}
		}
		return nil
	})
	return result, err
}

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got[:min(len(got), 60)], want[:min(len(want), 60)])
	}
}

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-11*(1+math.Abs(b)) || math.IsNaN(a) && math.IsNaN(b)
	}) {
		t.Errorf("%s: got %v, want %v", what, got[:min(len(got), 60)], want[:min(len(want), 60)])
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not mention %q", text, word)
		}
	}
}

func fails(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want one that mentions %q", words)
		return
	}
	mentions(t, err.Error(), words...)
}

func (f fitted) warnings() string { return strings.Join(f.Report().Warnings, "\n") }

// survey returns the frame whose levels come from all the rows, with no guess.
func survey(t team.Team, table data.Table, s spec.Spec) (frame *Frame, err error) {
	err = attempt(t, table, s, false, func(f *Frame) error { frame = f; return nil })
	return frame, err
}
