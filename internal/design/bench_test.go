package design

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
)

// manyCalls returns a large fileset quickly. Its variants' frequencies differ.
func manyCalls(rows, variants int, missing float64) *data.Genotypes {
	rng, stride := rand.New(rand.NewPCG(1, 1)), (rows+3)/4
	g := &data.Genotypes{Rows: rows, Variants: variants, Packed: linalg.Make[byte](stride*variants + 8)}
	for j := range variants {
		variant := g.Packed[j*stride:]
		for at := 0; at < stride; at += 8 {
			a, b := rng.Uint64(), rng.Uint64()
			for range j % 4 {
				a, b = a|rng.Uint64(), b|rng.Uint64()
			}
			binary.LittleEndian.PutUint64(variant[at:], a&b&lowBits|(a|b)&lowBits<<1)
		}
		for range int(missing * float64(rows)) {
			i := rng.IntN(rows)
			variant[i/4] = variant[i/4]&^(3<<(i%4*2)) | missingCall<<(i%4*2)
		}
	}
	return g
}

func scatteredEntries(rows, terms, perRow int) Matrix {
	rng := rand.New(rand.NewPCG(2, 2))
	s := &data.Sparse{Rows: rows, Columns: terms, Starts: []int64{0}}
	for range rows {
		indices := make([]int32, perRow)
		for k := range indices {
			indices[k] = int32(float64(terms) * math.Pow(rng.Float64(), 3))
		}
		slices.Sort(indices)
		for _, j := range slices.Compact(indices) {
			s.Indices, s.Values = append(s.Indices, j), append(s.Values, rng.Float64())
		}
		s.Starts = append(s.Starts, int64(len(s.Values)))
	}
	return Sparse(s)
}

func benchmarkMatrix(b *testing.B, x Matrix) {
	t, rng := workers(0), rand.New(rand.NewPCG(3, 3))
	rows, terms := x.Dims()
	mean, factor := x.Spread(t, nil)
	for j, squares := range factor {
		factor[j] = 1 / math.Sqrt(1+squares)
	}
	beta, residuals := normal(rng, 10, terms), normal(rng, 10, rows)
	fitted, products := linalg.New(10, rows), linalg.New(10, terms)
	run := func(name string, fits bool, work func()) {
		if fits {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
	}
	run("Spread", true, func() { x.Spread(t, nil) })
	run("Mul", true, func() { x.Mul(t, beta.View(0, 0, 1, terms), fitted.View(0, 0, 1, rows)) })
	run("MulT", true, func() { x.MulT(t, residuals.View(0, 0, 1, rows), products.View(0, 0, 1, terms)) })
	run("Mul10", true, func() { x.Mul(t, beta, fitted) })
	run("MulT10", true, func() { x.MulT(t, residuals, products) })
	run("NormalMul", true, func() { NormalMul(t, x, nil, beta.Row(0), 0, fitted.Row(0), products.Row(0)) })
	run("Columns10", true, func() { x.Columns(rng.Perm(terms)[:10], fitted) })
	run("Subset", true, func() { x.Subset(t, some(rng, rows, 0.9)) })
	run("Gram", rows <= terms, func() { x.Gram(t, mean, slices.Repeat([]float64{1}, terms)) })
	run("ScaledGram", rows <= terms, func() { x.Gram(t, mean, factor) })
	run("Cross", terms <= 5000, func() { x.Cross(t, mean, nil) })
	run("Collect", x.Storage() == DenseStorage, func() {
		if _, err := Collect(t, numbered(x)); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkDense(b *testing.B) {
	benchmarkMatrix(b, Dense(normal(rand.New(rand.NewPCG(4, 4)), 2000, 20_000)))
}
func BenchmarkSparse(b *testing.B)     { benchmarkMatrix(b, scatteredEntries(500_000, 50_000, 30)) }
func BenchmarkWideSparse(b *testing.B) { benchmarkMatrix(b, scatteredEntries(4000, 200_000, 300)) }
func BenchmarkTallSparse(b *testing.B) { benchmarkMatrix(b, scatteredEntries(500_000, 3000, 20)) }
func BenchmarkCompleteCalls(b *testing.B) {
	benchmarkMatrix(b, Genotypes(workers(0), manyCalls(3000, 60_000, 0), Choice{}))
}
func BenchmarkMissingCalls(b *testing.B) {
	benchmarkMatrix(b, Genotypes(workers(0), manyCalls(3000, 60_000, 0.01), Choice{}))
}
