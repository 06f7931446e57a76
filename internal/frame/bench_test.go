package frame

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
)

func noise(n int) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	return generate(n, func(int) float64 { return random.Float64() })
}

// BenchmarkPass binds a formula and reads every row once.
func BenchmarkPass(b *testing.B) {
	factor := func(rows, levels int) data.Table {
		names := generate(levels, func(level int) string { return "level " + strconv.Itoa(level) })
		return tableOf(data.Numbers("y", noise(rows)), data.Numbers("a", noise(rows)), data.Texts("f", generate(rows, func(i int) string { return names[i*7919%levels] })))
	}
	cases := []struct {
		name, formula string
		table         func() data.Table
	}{
		{"tall", "", func() data.Table { return matrixTable(noise(100_000*100), 100) }},
		{"thin", "", func() data.Table { return matrixTable(noise(5_000_000*3), 3) }},
		{"wide", "", func() data.Table { return matrixTable(noise(10*500_000), 500_000) }},
		{"gaps", "", func() data.Table {
			x := noise(100_000 * 100)
			for i := 0; i < len(x); i += 997 {
				x[i] = nan
			}
			return matrixTable(x, 100)
		}},
		{"splines", "y ~ s(x1) + s(x2) + s(x3) + s(x4) + s(x5)", func() data.Table { return matrixTable(noise(100_000*5), 5) }},
		{"polynomial", "y ~ poly(x1, 5)", func() data.Table { return matrixTable(noise(1_000_000), 1) }},
		{"pairs", "y ~ .^2", func() data.Table { return matrixTable(noise(100_000*20), 20) }},
		{"factor", "y ~ f*a", func() data.Table { return factor(1_000_000, 10) }},
		{"levels", "y ~ .", func() data.Table { return factor(1_000_000, 50_000) }},
	}
	for _, tc := range cases {
		b.Run(tc.name, func(b *testing.B) {
			table := tc.table()
			for b.Loop() {
				must(0, With(pair, table, spec.Spec{Formula: tc.formula}, func(f *Frame) (err error) {
					if f.Shape().Storage != design.DenseStorage {
						_, err = f.Hold(pair)
						return err
					}
					return pass.Run(pair, f.Parts(pair), func() pass.Reducer[*design.Block] {
						return pass.Reducer[*design.Block]{Add: func(*design.Block) error { return nil }}
					})
				}))
			}
		})
	}
}
