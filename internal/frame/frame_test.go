package frame

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
)

func gappy() data.Table {
	return tableOf(
		numbers("y", 1, 2, nan, 4, 5, 6, 7, 8),
		numbers("a", 1, nan, 100, 3, 4, 5, 6, 5),
		texts("f", "p q lost NA p q p q"),
		numbers("w", 1, 1, 1, 1, 1, 1, 0, 3),
	)
}

func TestRowsWithMissingValuesAreDropped(t *testing.T) {
	f := must(stream(gappy(), spec.Spec{Formula: "y", Weights: "w"}))
	same(t, "terms", f.Encoding().Terms(), "a", "fq")
	same(t, "rows", f.Index, 0, 4, 5, 7)
	same(t, "x", f.x.Data, 1, 0, 4, 0, 5, 1, 5, 1)
	same(t, "y", f.Y.Data, 1, 5, 6, 8)
	same(t, "weights", f.W, 1, 1, 1, 3)
	same(t, "counts", []int64{f.Report().Rows, f.Report().Dropped}, 4, 3)
	mentions(t, f.warnings(), `1 in "y"`, `1 in "a"`, `1 in "f"`)
}

func TestFillUsesTheMeanOfTheRowsUsed(t *testing.T) {
	f := must(stream(gappy(), spec.Spec{Formula: "y ~ a + f + I(2*a)", Weights: "w", Missing: spec.FillMissing}))
	same(t, "terms", f.Encoding().Terms(), "a", "fq", "f(missing)", "I(2 * a)")
	near(t, "filled rows", f.x.Data[4:12], 4, 1, 0, 8, 3, 0, 1, 6)
	f = must(stream(gappy(), spec.Spec{Formula: "y ~ factor(a) + poly(a, 1)", Missing: spec.FillMissing}))
	same(t, "terms", f.Encoding().Terms(), "factor(a)3", "factor(a)4", "factor(a)5", "factor(a)6", "factor(a)(missing)", "poly(a, 1)")
	near(t, "filled row", f.x.Row(1), 0, 0, 0, 0, 1, 0)
}

func TestRefusals(t *testing.T) {
	y := numbers("y", 1, 2, 3, 4)
	cases := []struct {
		spec    spec.Spec
		columns []data.Vector
		words   []string
	}{
		{spec.Spec{Formula: "y", Missing: spec.RefuseMissing}, []data.Vector{y, numbers("a", 1, 2, nan, 4)}, []string{":4:", `"a"`, "--missing"}},
		{spec.Spec{Formula: "y"}, []data.Vector{y, numbers("a", nan, nan, nan, 4)}, []string{`3 in "a"`, "--missing fill"}},
		{spec.Spec{Formula: "y"}, []data.Vector{numbers("y", nan, nan), numbers("a", 1, 2)}, []string{"the table", "no rows", `"y"`}},
		{spec.Spec{Formula: "y"}, []data.Vector{numbers("y"), numbers("a")}, []string{"the table", "no rows"}},
		{spec.Spec{Formula: "y"}, []data.Vector{y, numbers("a", 1, math.Inf(-1), 3, 4)}, []string{":3:", `"a"`, "-Inf"}},
		{spec.Spec{Formula: "y ~ log(a)"}, []data.Vector{y, numbers("a", nan, 1, -3, 4)}, []string{":4:", `"a"`, "log(a)", "-3"}},
		{spec.Spec{Formula: "y ~ a:y"}, []data.Vector{y, numbers("a", 1, 1, 1, 1e308)}, []string{":5:", "too large"}},
		{spec.Spec{Formula: "y", Weights: "w"}, []data.Vector{y, numbers("w", 1, -1, 1, 1)}, []string{":3:", `"w"`, "negative"}},
		{spec.Spec{Formula: "y", Weights: "w"}, []data.Vector{y, numbers("w", 0, 0, 0, 0)}, []string{`"w"`, "every weight"}},
		{spec.Spec{Formula: "y ~ heigth"}, []data.Vector{y, numbers("height", 1, 2, 3, 4)}, []string{`"heigth"`, `did you mean "height"`}},
		{spec.Spec{Formula: "y ~ ab"}, []data.Vector{y, numbers("Ab", 1, 2, 3, 4), numbers("AB", 1, 2, 3, 4)}, []string{`"Ab"`, `"AB"`}},
		{spec.Spec{Formula: "y"}, []data.Vector{y, numbers("a", 1, 2, 3, 4), numbers("a", 1, 2, 3, 4)}, []string{`"a"`, "2 and 3"}},
		{spec.Spec{Formula: "y ~ log(f)"}, []data.Vector{y, texts("f", "a b a b")}, []string{`"f"`, "text"}},
		{spec.Spec{Formula: "y ~ poly(a, 2)"}, []data.Vector{y, numbers("a", 1, 2, 1, 2)}, []string{`"a"`, "distinct"}},
		{spec.Spec{Formula: "y"}, []data.Vector{y, texts("f", "AA Aa AA bb")}, []string{`"f"`, "--level-case"}},
		{spec.Spec{Formula: "f", Family: spec.Poisson}, []data.Vector{y, texts("f", "a b a b")}, []string{"classes", "poisson"}},
		{spec.Spec{}, []data.Vector{y}, []string{"target", "formula"}},
	}
	for _, tc := range cases {
		_, err := stream(&metered{Table: tableOf(tc.columns...), text: true}, tc.spec)
		fails(t, err, tc.words...)
		if _, ok := errors.AsType[*data.Error](err); !ok {
			t.Errorf("%v is no fault in the data", err)
		}
	}
}

func TestRowsOfWeightZeroMayHoldAnything(t *testing.T) {
	table := tableOf(numbers("y", 1, nan, 3), numbers("a", 1, math.Inf(1), 2), texts("f", "p wild q"), numbers("w", 1, 0, 1))
	f := must(stream(table, spec.Spec{Formula: "y ~ log(a) + f", Weights: "w", Missing: spec.RefuseMissing}))
	same(t, "terms", f.Encoding().Terms(), "log(a)", "fq")
	same(t, "counts", []int64{f.Report().Rows, f.Report().Dropped}, 2, 0)
}

func TestSpellingsOfALevel(t *testing.T) {
	table := tableOf(numbers("y", 1, 2, 3, 4, 5, 6, 7), texts("f", "East east. east east forêt fore\u0302t Zed"))
	f := must(stream(table, spec.Spec{Formula: "y", FullContrasts: true}))
	same(t, "terms", f.Encoding().Terms(), "fZed", "feast", "fforêt")
	same(t, "east", f.x.Column(1), 1, 1, 1, 1, 0, 0, 0)
	mentions(t, f.warnings(), `"East" as "east"`)
	same(t, "new spelling", must(apply(f.Encoding(), tableOf(texts("F", "EAST")), Options{})).x, 0, 1, 0)

	f = must(stream(table, spec.Spec{Formula: "y", LevelCase: spec.KeepCase}))
	same(t, "kept apart", f.Encoding().Terms(), "fZed", "feast", "feast.", "fforêt")
	_, err := apply(f.Encoding(), tableOf(texts("f", "EAST")), Options{})
	fails(t, err, "EAST")
}

func TestWhatTheDotLeavesOut(t *testing.T) {
	table := tableOf(numbers("", 0, 1, 2, 3), numbers("Y", 1, 2, 3, 4), texts("id", "a b NA d"), texts("f", "p q p q"),
		numbers("", 5, 6, 7, 9), numbers("fold", 2, 10, 2, 1), numbers("r", 1, 2, 3, 4), numbers("r", 1, 2, 3, 4))
	f := must(stream(table, spec.Spec{Formula: "y ~ . - r", Folds: spec.Folds{Column: "fold"}}))
	same(t, "terms", f.Encoding().Terms(), "fq", "x5")
	same(t, "targets", f.Encoding().Targets(), "Y")
	same(t, "groups", f.Groups(), "1", "2", "10")
	same(t, "group", f.Group, 1, 2, 1, 0)
	mentions(t, f.warnings(), "first column", `"id"`)

	f = must(stream(table, spec.Spec{Formula: "Y ~ x1 + id + Y"}))
	same(t, "named", f.Encoding().Terms(), "x1", "idb", "idd")
	mentions(t, f.warnings(), "target Y")
}

func TestClasses(t *testing.T) {
	table := tableOf(numbers("the n", 10, 2, 2, nan), texts("f", "yes no no maybe"), numbers("a", 1, 2, 3, 4))
	f := must(stream(table, spec.Spec{Formula: "the n", Family: spec.Binomial}))
	same(t, "numeric classes", saved(f.Encoding()).Classes, "2", "10")
	same(t, "positions", f.Y.Data, 1, 0, 0)
	same(t, "target", f.Encoding().Targets(), "the n")
	f = must(stream(table, spec.Spec{Formula: "f"}))
	same(t, "text classes", f.Encoding().Classes, "no", "yes")
	_, err := apply(f.Encoding(), tableOf(numbers("the n", 1), texts("f", "maybe"), numbers("a", 1)), Options{Targets: true})
	fails(t, err, `"maybe"`, "no, yes")
}

func TestSeveralTargets(t *testing.T) {
	table := tableOf(numbers("u", 1, 2), numbers("a", 3, 4), numbers("v", 1, math.E))
	f := must(stream(table, spec.Spec{Formula: "log(v) + u"}))
	same(t, "targets", f.Encoding().Targets(), "log(v)", "u")
	near(t, "y", f.Y.Data, 0, 1, 1, 2)
	same(t, "terms", f.Encoding().Terms(), "a")
}

const manyRows = 200_000

// long returns a table whose text column has the given cells.
func long(cell func(row int) string) *metered {
	return &metered{Table: tableOf(data.Numbers("y", make([]float64, manyRows)), data.Texts("f", generate(manyRows, cell)))}
}

func TestLevelsAreGuessedFromTheFirstRows(t *testing.T) {
	k := generate(8*manyRows, func(row int) float64 { return float64(min(row%4, 1)) })
	table := &metered{Table: tableOf(data.Numbers("y", k), data.Numbers("k", k))}
	f := must(stream(table, spec.Spec{Formula: "y ~ factor(k)"}))
	if read := table.rows.Load(); f.attempts != 1 || read > 10*manyRows {
		t.Errorf("%d attempts read %d rows of %d", f.attempts, read, 8*manyRows)
	}
	near(t, "shares", f.Encoding().Right.Variables[0].Shares, 0.25, 0.75)
}

func TestALateSurpriseGivesWhatAnEarlyOneWould(t *testing.T) {
	cases := map[string]func(row int) string{
		"a new first level": func(row int) string { return []string{"p", "q", "a"}[max(row%2, 2*(row/(manyRows-9)))] },
		"another spelling":  func(row int) string { return []string{"west", "North", "West", "North"}[row%2+2*min(row/70_000, 1)] },
	}
	for name, cell := range cases {
		f := must(stream(long(cell), spec.Spec{Formula: "y"}))
		surveyed := must(survey(pair, long(cell), spec.Spec{Formula: "y"}))
		same(t, name, f.Encoding().Terms(), surveyed.Encoding().Terms()...)
		same(t, name, f.x.Data, rowsOf(must(surveyed.Hold(pair)).X).Data...)
		same(t, name+": attempts", []int{f.attempts}, 2)
	}
}

func TestALateRepeatMakesAFactor(t *testing.T) {
	var terms []int
	must(0, With(pair, long(func(row int) string { return "n" + strconv.Itoa(row%(manyRows-1)) }), spec.Spec{Formula: "y"}, func(f *Frame) error {
		terms = append(terms, f.Shape().Terms)
		return nil
	}))
	same(t, "terms of each attempt", terms, 0, manyRows-2)
}

func TestARefusalOfAWrongGuessIsTakenBack(t *testing.T) {
	table := long(func(row int) string { return []string{"well", "ill"}[row/(manyRows-5)] })
	err := With(pair, table, spec.Spec{Formula: "f ~ y"}, func(f *Frame) error {
		if len(f.Encoding().Classes) < 2 {
			return errors.New("one class")
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestASmallTextTableIsParsedOnce(t *testing.T) {
	table := &metered{Table: gappy(), text: true}
	f := must(stream(table, spec.Spec{Formula: "y ~ . + s(a)", Missing: spec.FillMissing}))
	must(f.Hold(pair))
	same(t, "rows read", []int64{table.rows.Load()}, 8)
}

func TestPlainColumnsAreNotCopied(t *testing.T) {
	x := generate(40, func(i int) float64 { return float64(i) })
	table := &metered{Table: matrixTable(x, 4)}
	f := must(survey(pair, table, spec.Spec{}))
	same(t, "rows read by New", []int64{table.rows.Load()}, 0)
	must(0, pass.Each(pair, f.Parts(pair), func(b *design.Block) error {
		if &b.X.Data[0] != &x[0] {
			return errors.New("the block is a copy")
		}
		return nil
	}))
}

func TestManyLevelsAreHeldSparse(t *testing.T) {
	const rows, levels = 3000, 700
	table := tableOf(data.Numbers("y", generate(rows, func(i int) float64 { return float64(i) })),
		data.Texts("f", generate(rows, func(i int) string { return fmt.Sprintf("l%03d", i%levels) })),
		data.Numbers("w", generate(rows, func(i int) float64 { return float64(i % 11) })))
	f := must(stream(table, spec.Spec{Formula: "y ~ f + f:w + offset(w)", Weights: "w"}))
	held := must(f.Hold(pair))
	same(t, "storage", []design.Storage{f.Shape().Storage, held.X.Storage()}, design.SparseStorage, design.SparseStorage)
	same(t, "x", rowsOf(held.X).Data, f.x.Data...)
	same(t, "y", held.Y.Data, f.Y.Data...)
	same(t, "weights", held.W, f.W...)
	same(t, "offsets", held.Offset, f.Offset...)
	same(t, "rows", held.Index, f.Index...)
}
