package frame

import (
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
)

func TestSpelledColumnsAddUpToTheTerms(t *testing.T) {
	const rows = 20_000
	table := &metered{Table: tableOf(
		data.Numbers("y", make([]float64, rows)),
		data.Numbers("a", generate(rows, func(i int) float64 { return float64(i) })),
		data.Texts("f", generate(rows, func(i int) string { return []string{"west", "north", "West", "east"}[i%(2+i/7000)] })),
		data.Numbers("k", generate(rows, func(i int) float64 { return float64(12 - i%5) })),
	)}
	s := spec.Spec{Formula: "y ~ a*f + poly(a, 2, raw = TRUE):factor(k) + f:factor(k)", Folds: spec.Folds{Column: "k"}}
	piece := must(NewPiece(table, s))
	var blocks []SpelledBlock
	var groups []string
	must(0, pass.Each(pair, piece.Parts(pair), func(b *SpelledBlock) error {
		copied := *b.Block
		copied.X = b.X.Clone()
		blocks, groups = append(blocks, SpelledBlock{Block: &copied, Terms: b.Terms}), append(groups, b.Groups[b.Group[0]])
		return nil
	}))
	same(t, "rows read and used", []int64{table.rows.Load(), piece.Report().Rows}, rows, rows)
	same(t, "first group", groups[:1], "12")

	learned := &piece.Encoding().Right
	for i, counts := range piece.Counts() {
		if counts != nil {
			must(learned.Variables[i].LearnLevels(counts, ""))
		}
	}
	var x []float64
	for _, b := range blocks {
		terms := linalg.New(b.X.Rows, learned.Width())
		for j, term := range b.Terms.ColumnsIn(learned) {
			for i := 0; term >= 0 && i < terms.Rows; i++ {
				terms.Row(i)[term] += b.X.At(i, j)
			}
		}
		x = append(x, terms.Data...)
	}
	whole := must(stream(table, s))
	same(t, "terms", piece.Encoding().Terms(), whole.Encoding().Terms()...)
	same(t, "x", x, whole.x.Data...)
}

func TestAPieceRefusesALearnedBasis(t *testing.T) {
	_, err := NewPiece(gappy(), spec.Spec{Formula: "y ~ poly(a, 2)"})
	fails(t, err, "raw = TRUE")
}
