package design

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// numbered returns a design whose targets, weights and groups follow from each row's index.
func numbered(x Matrix) *Held {
	rows, _ := x.Dims()
	held := &Held{X: x, Outcomes: Outcomes{Y: filled(rows, 2, func(i, j int) float64 { return float64(i + j) })}}
	for i := range rows {
		held.Index, held.W, held.Group = append(held.Index, int64(i)), append(held.W, float64(i+1)), append(held.Group, int32(i%3))
	}
	return held
}

func checkHeld(t *testing.T, got, want *Held) {
	t.Helper()
	checkEqual(t, "terms", expanded(got.X), expanded(want.X))
	checkEqual(t, "targets", got.Y, want.Y)
	if !slices.Equal(got.Index, want.Index) || !slices.Equal(got.W, want.W) || !slices.Equal(got.Group, want.Group) || got.Offset != nil {
		t.Fatal("the outcomes differ")
	}
}

// guessed misstates its number of rows.
type guessed struct {
	Data
	rows int64
}

func (g guessed) Shape() Shape {
	shape := g.Data.Shape()
	shape.Rows = g.rows
	return shape
}

func TestCollectWhateverTheEstimateAndTheRowsDropped(t *testing.T) {
	const rows = 10_000
	all := numbered(compressed(awkward(rand.New(rand.NewPCG(5, 6)), rows, 130, 0.1)))
	for _, keep := range []func(*Outcomes, int) bool{
		func(*Outcomes, int) bool { return true },
		func(o *Outcomes, i int) bool { return o.Group[i] != 1 && (o.Index[i] < 300 || o.Index[i] > 1000) },
	} {
		want, err := Filter(all, keep).Hold(workers(2))
		if err != nil || want.X.Storage() != SparseStorage {
			t.Fatal("Hold lost the storage:", err)
		}
		for _, estimate := range []int64{0, rows / 2, rows * 7 / 10, rows, 2 * rows} {
			got, err := Collect(workers(3), guessed{Filter(all, keep), estimate})
			if err != nil {
				t.Fatal(err)
			}
			checkHeld(t, got, want)
		}
	}
}

func TestMaps(t *testing.T) {
	const rows, terms = 5000, 200
	x := normal(rand.New(rand.NewPCG(7, 8)), rows, 2)
	spread := func(x linalg.Dense) linalg.Dense {
		return filled(x.Rows, terms, func(i, j int) float64 { return x.At(i, j%2) * float64(j) })
	}
	first := func(o Outcomes) Outcomes {
		o.Y = o.Y.View(0, 0, o.Y.Rows, 1)
		return o
	}
	view := MapOutcomes(MapTerms(numbered(Dense(x)), terms, func() func(x, out linalg.Dense) {
		return func(x, out linalg.Dense) { out.CopyFrom(spread(x)) }
	}), 1, first)
	want := numbered(Dense(spread(x)))
	want.Outcomes = first(want.Outcomes)
	streamed, err := Collect(workers(2), view)
	if err != nil {
		t.Fatal(err)
	}
	checkHeld(t, streamed, want)
	held, err := view.Hold(workers(2))
	if err != nil {
		t.Fatal(err)
	}
	checkHeld(t, held, want)
}

func TestManyFeaturesOfFewTermsComeInEnoughParts(t *testing.T) {
	const rows, features = 20_000, 300
	source := &Held{X: Dense(linalg.New(rows, 1)), Outcomes: Outcomes{Y: linalg.New(rows, 1)}}
	for i := range rows {
		source.Index, source.Y.Data[i], source.X.(dense).x.Data[i] = append(source.Index, int64(i)), float64(i), float64(-i)
	}
	mapped := MapTerms(source, features, func() func(x, out linalg.Dense) {
		return func(x, out linalg.Dense) { out.View(0, 0, x.Rows, 1).CopyFrom(x) }
	})
	parts, row := 0, 0
	for part, err := range mapped.Parts(team.Team{}) {
		parts++
		err = errors.Join(err, part(func(b *Block) error {
			for i, index := range b.Index {
				if index != int64(row) || b.Y.At(i, 0) != float64(row) || b.X.At(i, 0) != float64(-row) {
					return fmt.Errorf("row %d is wrong", row)
				}
				row++
			}
			return nil
		}))
		if err != nil {
			t.Fatal(err)
		}
	}
	if parts < 4 || row != rows {
		t.Errorf("%d rows in %d parts", row, parts)
	}
}
