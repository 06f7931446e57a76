package csv_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func(format byte, precision int) func() string {
		return func() string { return strconv.FormatFloat(random.NormFloat64(), format, precision, 64) }
	}
	short := number('f', 6)
	oneOf := func(cells ...func() string) func() string {
		return func() string { return cells[random.IntN(len(cells))]() }
	}
	level := func(format string, levels int) func() string {
		return func() string { return fmt.Sprintf(format, random.IntN(levels)+10) }
	}
	for _, shape := range []struct {
		name, separator, lineEnd string
		columns                  int
		cell                     func() string
	}{
		{"short", ",", "\n", 50, short},
		{"long", ",", "\n", 50, number('g', -1)},
		{"exponents", " ", "\n", 50, number('e', 18)},
		{"integers", "\t", "\n", 50, level("%d", 200)},
		{"narrow", ",", "\r\n", 3, short},
		{"wide", ",", "\n", 20000, short},
		{"commas", ";", "\r\n", 50, func() string { return strings.Replace(short(), ".", ",", 1) }},
		{"quoted", ",", "\n", 50, func() string { return `"` + short() + `"` }},
		{"padded", ", ", "\n", 50, short},
		{"missing", ",", "\n", 50, oneOf(short, short, short, func() string { return "NA" }, func() string { return "" })},
		{"thousands", ";", "\n", 10, level("1,2%d.5", 80)},
		{"dates", ",", "\n", 10, level("2024-03-%d 10:20:30", 18)},
		{"levels", ",", "\n", 10, level(`"zone, %d"`, 20)},
		{"identifiers", ",", "\n", 2, level("id-%d", 1e9)},
	} {
		b.Run(shape.name, func(b *testing.B) {
			const cells = 1_000_000
			var text strings.Builder
			row := make([]string, shape.columns)
			for i := range 1 + cells/shape.columns {
				for j := range row {
					if row[j] = shape.cell(); i == 0 {
						row[j] = fmt.Sprint("x", j)
					}
				}
				text.WriteString(strings.Join(row, shape.separator) + shape.lineEnd)
			}
			benchmarkFile(b, datatest.Write(b, "t.csv", text.String()), cells)
		})
	}
}

// benchmarkFile reads every column on one core.
func benchmarkFile(b *testing.B, path string, cells int) {
	table, err := data.File(path).Open(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	request := datatest.Everything(table.Schema())
	for b.Loop() {
		if err := pass.Each(team.Team{}, table.Parts(b.Context(), request), func(*data.Block) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*cells), "ns/cell")
	if err := table.Close(); err != nil {
		b.Fatal(err)
	}
}
