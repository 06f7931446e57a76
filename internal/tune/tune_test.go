package tune

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// table returns rows whose class and group are given by their number. Every other row of the source was dropped.
func table(rows int, class, group func(i int) int) *design.Held {
	held := &design.Held{X: design.Dense(linalg.New(rows, 1)), Outcomes: design.Outcomes{Y: linalg.New(rows, 1)}}
	for i := range rows {
		held.Y.Set(i, 0, float64(class(i)))
		held.Index, held.Group = append(held.Index, int64(2*i)), append(held.Group, int32(group(i)))
	}
	return held
}

func segments(t *testing.T, held *design.Held, s spec.Folds, classes ...string) []int {
	t.Helper()
	folds, err := NewFolds(team.Team{}, held, s, 1, classes)
	if err != nil {
		t.Fatal(err)
	}
	var all []int
	for i := range held.Y.Rows {
		all = append(all, folds.Segment(&held.Outcomes, i))
	}
	return all
}

func sizes(segments []int) []int {
	counts := make([]int, slices.Max(segments)+1)
	for _, segment := range segments {
		counts[segment]++
	}
	return counts
}

func none(int) int { return 0 }

func TestRandomFoldsAreLevel(t *testing.T) {
	for rows, want := range map[int][2]int{3: {3, 0}, 25: {10, 1}, 20_000: {10, 250}} {
		counts := sizes(segments(t, table(rows, none, none), spec.Folds{}))
		if len(counts) != want[0] || slices.Max(counts)-slices.Min(counts) > want[1] {
			t.Errorf("%d rows: %v", rows, counts)
		}
	}
}

func TestClassesAreSpreadOverTheFolds(t *testing.T) {
	all := segments(t, table(50, func(i int) int { return min(i/5, 1) }, none), spec.Folds{Count: 5}, "rare", "common")
	if counts := sizes(all[:5]); !slices.Equal(counts, []int{1, 1, 1, 1, 1}) {
		t.Errorf("the rare class lies in %v", all[:5])
	}
	_, err := NewFolds(team.Team{}, table(50, func(i int) int { return min(i, 1) }, none), spec.Folds{}, 1, []string{"lone", "common"})
	if err == nil || !strings.Contains(err.Error(), `"lone"`) {
		t.Errorf("a class of one row: %v", err)
	}
}

func TestGroupsAreNeverSplit(t *testing.T) {
	all := segments(t, table(60, none, func(i int) int { return i % 6 }), spec.Folds{GroupColumn: "g", Count: 3})
	if !slices.Equal(all[:54], all[6:]) || !slices.Equal(sizes(all), []int{20, 20, 20}) {
		t.Error(all)
	}
}

// scikit-learn's TimeSeriesSplit(3) tests 11 rows on [5 6], [7 8] and [9 10].
func TestTimeOrderMatchesScikitLearn(t *testing.T) {
	if all := segments(t, table(11, none, none), spec.Folds{TimeOrdered: true, Count: 3}); !slices.Equal(all, []int{0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3}) {
		t.Error(all)
	}
}

// λ/(1 + λ) = 3/4 at λ = 3, and comes within 0.01 of that square's minimum up to λ = 17/3.
func TestASmoothCurveIsSearchedBetweenItsPoints(t *testing.T) {
	curve := Curve{Lambdas: Grid(1e-3, 1e4), Smooth: true}
	for _, lambda := range curve.Lambdas {
		miss := lambda/(1+lambda) - 0.75
		curve.Scores, curve.SEs = append(curve.Scores, miss*miss), append(curve.SEs, 0.01)
	}
	for oneSE, want := range map[bool]float64{false: 3, true: 17.0 / 3} {
		if choice, err := curve.Best(oneSE); err != nil || math.Abs(choice.Lambda/want-1) > 1e-7 || choice.Edge != 0 {
			t.Errorf("one SE %v: %+v, %v", oneSE, choice, err)
		}
	}
}

func TestPoolingWeighsFolds(t *testing.T) {
	curve := Pool([]float64{1}, [][]float64{{1}, {9}}, []float64{1, 3})
	if curve.Scores[0] != 2.5 || math.Abs(curve.SEs[0]-math.Sqrt(0.75)) > 1e-15 {
		t.Errorf("%+v", curve)
	}
}
