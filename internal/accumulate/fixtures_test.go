package accumulate_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A table is the lines of a CSV file, the header first.
type table []string

// sales has a drifting column far from 0, a missing value, a weight of 0, a
// spelling that only its first rows have, and a level that only its last rows have.
func sales(rows int) table {
	random, lines := rand.New(rand.NewPCG(1, 2)), table{"a,b,zone,size,day,fold,shop,w,y,y2"}
	for i := range rows {
		a, b, size, w := random.NormFloat64(), 1e5+float64(i)/float64(rows)+random.NormFloat64(), 8+random.IntN(4), 0.5+random.Float64()
		zone := []string{"east", "north", "west"}[random.IntN(3)]
		y := a + (b-1e5)/2 + float64(len(zone)) + random.NormFloat64()
		switch {
		case i < 3:
			zone = "West"
		case i == 7:
			a = math.NaN()
		case i == 9:
			w = 0
		case i >= rows-20:
			zone = "alone"
		}
		lines = append(lines, fmt.Sprintf("%v,%v,%s,%d,2024-03-%02d,%d,shop%d,%v,%v,%v", a, b, zone, size, 1+random.IntN(28), i%4, i%23, w, y, y*y))
	}
	return lines
}

func file(t testing.TB, name, text string) data.Source {
	return data.File(datatest.Write(t, name, text))
}

func (lines table) whole(t testing.TB) data.Source { return lines.part(t, 0, len(lines)-1) }

func (lines table) part(t testing.TB, from, to int) data.Source {
	return file(t, fmt.Sprintf("from%d.csv", from), strings.Join(slices.Concat(lines[:1], lines[1+from:1+to]), "\n")+"\n")
}

// parts accumulates the rows between each pair of edges, and passes each part through a file.
func (lines table) parts(t testing.TB, spec ridge.Spec, edges ...int) (parts []data.Source) {
	for i, to := range edges[1:] {
		parts = append(parts, saved(t, must(ridge.Accumulate(t.Context(), lines.part(t, edges[i], to), spec))))
	}
	return parts
}

func bytesOf(m *ridge.Moments) string {
	var out bytes.Buffer
	must(0, m.Write(&out))
	return out.String()
}

func saved(t testing.TB, m *ridge.Moments) data.Source { return file(t, "part.moments", bytesOf(m)) }

// sum accumulates the text of a CSV file.
func sum(t testing.TB, text string, spec ridge.Spec) *ridge.Moments {
	return must(ridge.Accumulate(t.Context(), file(t, "rows.csv", text), spec))
}

func fit(t testing.TB, source data.Source, spec ridge.Spec) ridge.Summary {
	t.Helper()
	model, err := ridge.Fit(t.Context(), source, spec)
	datatest.Must(t, err)
	return *model.Summary()
}

// expectSame compares all that two fits report, with numbers to 1e-10.
func expectSame(t testing.TB, got, want ridge.Summary) {
	t.Helper()
	if !slices.Equal(got.Terms, want.Terms) || got.Rows != want.Rows || got.RowsDropped != want.RowsDropped || !slices.Equal(got.Warnings, want.Warnings) {
		t.Fatalf("got\n%v %d %d %q\nwant\n%v %d %d %q", got.Terms, got.Rows, got.RowsDropped, got.Warnings, want.Terms, want.Rows, want.RowsDropped, want.Warnings)
	}
	numbers := func(f ridge.TargetFit) []float64 {
		return slices.Concat(f.Estimates, f.StdErrors, []float64{f.DF, f.Sigma})
	}
	for k := range want.Fits {
		if got, want := numbers(got.Fits[k]), numbers(want.Fits[k]); !floats.EqualApprox(got, want, 1e-10) {
			t.Errorf("got\n%v\nwant\n%v", got, want)
		}
	}
}
