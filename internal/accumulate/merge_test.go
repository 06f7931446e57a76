package accumulate_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func TestAnyPartsInAnyOrderGiveTheFitOfOneFile(t *testing.T) {
	const rows = 150
	lines, spec := sales(rows), ridge.Spec{Formula: "y ~ a * zone + b + factor(size)", Weights: "w"}
	fixed := spec
	fixed.Lambda = ridge.Fixed(2)
	want := fit(t, lines.whole(t), fixed)
	rapid.Check(t, func(r *rapid.T) {
		edges := append(rapid.SliceOfN(rapid.IntRange(0, rows), 1, 4).Draw(r, "cuts"), 0, rows)
		slices.Sort(edges)
		parts := rapid.Permutation(lines.parts(t, spec, edges...)).Draw(r, "order")
		for len(parts) > 1 {
			some := rapid.IntRange(2, len(parts)).Draw(r, "merged at once")
			parts = append(parts[some:], must(ridge.Merge(t.Context(), parts[:some]...)))
		}
		expectSame(t, fit(t, parts[0], fixed), want)
	})
}

func TestMomentsServeEachKindOfFit(t *testing.T) {
	lines, two, grid, byFold := sales(400), ridge.Fixed(2), ridge.LogGrid(0.1, 100, 7), ridge.Folds{Column: "fold"}
	for name, spec := range map[string]ridge.Spec{
		"default":         {},
		"least squares":   {Lambda: ridge.Fixed(0)},
		"gcv":             {Select: ridge.GCV},
		"df":              {DF: 3},
		"all columns":     {Formula: "y ~ . - y2", Lambda: two},
		"two targets":     {Formula: "y + y2 ~ a + zone:factor(size) + day", Lambda: two},
		"functions":       {Formula: "y ~ log(size) + poly(a, 3, raw = TRUE) + offset(w)", Lambda: two},
		"no intercept":    {Formula: "y ~ a + zone - 1", Lambda: two},
		"full contrasts":  {FullContrasts: true, NoStandardize: true, Lambda: two},
		"both spellings":  {LevelCase: ridge.KeepCase, Lambda: two},
		"penalty factors": {PenaltyFactors: []ridge.TermValue{{Glob: "zone*", Value: 0}}, Lambda: two},
		"bounds":          {Upper: []ridge.TermValue{{Glob: "a", Value: 0.5}}, Lambda: two},
		"cv":              {Folds: byFold, Lambda: grid, Weights: "w"},
		"lasso":           {Folds: byFold, Lambda: grid, L1Ratio: ridge.Fixed(1)},
		"subset":          {Folds: byFold, Estimator: ridge.Subset},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Formula = cmp.Or(spec.Formula, "y ~ a + b + zone")
			parts := lines.parts(t, ridge.Spec{Formula: spec.Formula, Weights: spec.Weights, Folds: spec.Folds}, 0, 1, 1, 7, 8, 250, 390, 400)
			slices.Reverse(parts)
			expectSame(t, fit(t, saved(t, must(ridge.Merge(t.Context(), parts...))), spec), fit(t, lines.whole(t), spec))
		})
	}
}

func TestALevelLateInALongPartWithAnyThreads(t *testing.T) {
	source, spec := sales(30_000).whole(t), ridge.Spec{Formula: "y ~ a * zone + b + shop", Threads: 1}
	one := must(ridge.Accumulate(t.Context(), source, spec))
	if spec.Threads = 3; bytesOf(one) != bytesOf(must(ridge.Accumulate(t.Context(), source, spec))) {
		t.Error("the threads changed the file")
	}
	spec.Lambda = ridge.Fixed(2)
	expectSame(t, fit(t, one, spec), fit(t, source, spec))
}

func TestMergingLeavesThePartsAsTheyWere(t *testing.T) {
	spec := ridge.Spec{Formula: "y ~ ."}
	a, b := sum(t, "k,y\nred,1\nred,2\n", spec), sum(t, "k,y\nblue,4\nred,3\n", spec)
	before := bytesOf(a) + bytesOf(b)
	fit(t, must(ridge.Merge(t.Context(), a, b)), ridge.Spec{})
	if bytesOf(a)+bytesOf(b) != before {
		t.Error("a part changed")
	}
}

func TestMergeRefusesPartsThatDiffer(t *testing.T) {
	const plain = "a,b,y\n1,2,3\n"
	all := ridge.Spec{Formula: "y ~ ."}
	for _, tc := range []struct {
		first, second string
		spec          ridge.Spec // of the second
		want          string
	}{
		{plain, plain, ridge.Spec{Formula: "y ~ a"}, `the formula is "y ~ a" here, but "y ~ ."`},
		{plain, plain, ridge.Spec{Formula: "y ~ .", Weights: "b"}, "the weighting is --weights b here, but none"},
		{plain, plain, ridge.Spec{Formula: "y ~ .", Folds: ridge.Folds{Count: 5}}, "is --folds 5 here, but --folds 10"},
		{plain, "a,b,y\n1,red,3\n", all, `the column "b" is text here, but numbers`},
		{plain, "a,b,y\n1,2024-01-31,3\n", all, `the column "b" is dates here, but numbers`},
		{plain, "a,y\n1,3\n", all, `the column "b" is absent here`},
		{plain, "b,a,y\n1,5,3\n", all, "in another order"},
		{"a;y\n1,234.5;3\n", "a;y\n1,5;3\n", all, "the decimal mark is comma here, but point"},
		{"a,y\n31/01/2024,3\n", "a,y\n01/31/2024,3\n", all, "the date order is mdy here, but dmy"},
		{plain, plain, all, "would count twice"},
	} {
		_, err := ridge.Merge(t.Context(), saved(t, sum(t, tc.first, all)), saved(t, sum(t, tc.second, tc.spec)))
		datatest.ExpectError(t, err, "part.moments", tc.want)
	}
	_, err := ridge.Merge(t.Context(), file(t, "rows.csv", plain))
	datatest.ExpectError(t, err, "rows.csv: this is not one moments file")
	_, err = ridge.Merge(t.Context())
	datatest.ExpectError(t, err, "no moments")
}

func TestAPartCountsOnceUnlessItHasAnotherSeed(t *testing.T) {
	const text = "a,y\n1,2\n2,5\n"
	a, b := sum(t, text, ridge.Spec{Formula: "y"}), sum(t, text, ridge.Spec{Formula: "y", Seed: 1})
	both := must(ridge.Merge(t.Context(), a, b))
	if both.Rows() != 4 {
		t.Errorf("%d rows, want 4", both.Rows())
	}
	_, err := ridge.Merge(t.Context(), saved(t, both), b)
	datatest.ExpectError(t, err, "would count twice")
}

func TestAColumnThatIsEmptyInOnePartLosesItsRows(t *testing.T) {
	const header, full, holes = "a,b,y\n", "1,2,3\n2,1,5\n4,4,4\n7,3,9\n", "5,,1\n6,,2\n"
	for _, formula := range []string{"y ~ .", "y ~ a + b"} {
		spec := ridge.Spec{Formula: formula}
		a, b := sum(t, header+full, spec), sum(t, header+holes, spec)
		spec.Lambda = ridge.Fixed(1)
		for _, parts := range [][]data.Source{{a, b}, {b, a}} {
			expectSame(t, fit(t, saved(t, must(ridge.Merge(t.Context(), parts...))), spec), fit(t, file(t, "all.csv", header+full+holes), spec))
		}
	}
}

// cvScore returns the error of cross-validation, which shows how the rows were dealt.
func cvScore(t *testing.T, parts []data.Source) float64 {
	return fit(t, must(ridge.Merge(t.Context(), parts...)), ridge.Spec{Select: ridge.CV, Lambda: ridge.LogGrid(1, 10, 2)}).Fits[0].Curve[0].Score
}

func TestAGroupStaysInOneFoldAcrossParts(t *testing.T) {
	lines, spec := sales(200), ridge.Spec{Formula: "y ~ a + b", Folds: ridge.Folds{Count: 4, GroupColumn: "shop"}}
	whole, parted := cvScore(t, lines.parts(t, spec, 0, 200)), cvScore(t, lines.parts(t, spec, 0, 13, 90, 200))
	if fmt.Sprintf("%.10g", whole) != fmt.Sprintf("%.10g", parted) {
		t.Errorf("the error is %v from one part and %v from three", whole, parted)
	}
}

func TestPartsOfOneRowFillEveryFold(t *testing.T) {
	var edges []int
	for edge := range 61 {
		edges = append(edges, edge)
	}
	parts := sales(60).parts(t, ridge.Spec{Formula: "y ~ b", Folds: ridge.Folds{Count: 4}}, edges...)
	if got := entry(bytesOf(must(ridge.Merge(t.Context(), parts...))), "folds.txt"); got != "1\n2\n3\n4\n" {
		t.Errorf("the folds are %q", got)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := ridge.Accumulate(ctx, sales(50).whole(t), ridge.Spec{Formula: "y ~ a"})
	_, mergeErr := ridge.Merge(ctx, data.File(version1))
	if !errors.Is(err, context.Canceled) || !errors.Is(mergeErr, context.Canceled) {
		t.Errorf("errors %v and %v", err, mergeErr)
	}
}
