package formula

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
)

// learned returns an encoding with every kind of variable.
func learned(t testing.TB) *Encoding {
	t.Helper()
	schema := &data.Schema{Columns: []data.Column{{Name: "a"}, {Name: "b"}, {Name: "f", Kind: data.Text}, {Name: "y"}}}
	draft, err := bind("y ~ a + s(a, k = 4) + poly(a, 2):f + poly(b, 2, raw = TRUE) + factor(b) + f + offset(log(a)/2)", schema)
	if err != nil {
		t.Fatal(err)
	}
	side := Placed{Side: draft.Right.Side, Columns: data.Request{Numbers: []int{0, 1}, Texts: []int{0}}}
	cells := &Cells{
		Rows: 5, Numbers: linalg.Of(5, 2, []float64{1, 0, 2, 1, 3, 0, 5, 1, 8, 0}),
		Texts: []data.Labels{{Codes: []int32{0, 1, 0, 1, 2}, Levels: []string{"east", "west", "West"}}},
	}
	part, total := NewSurvey(side, side.Lessons()), NewSurvey(side, side.Lessons())
	if err := part.Add(cells, nil, []int64{0, 1, 2, 3, 4}); err != nil {
		t.Fatal(err)
	}
	if err := total.Merge(part); err != nil {
		t.Fatal(err)
	}
	if _, err := total.Teach(side.Side, ""); err != nil {
		t.Fatal(err)
	}
	return draft.Encoding
}

func TestSmoothsAreFoundAmongTheTerms(t *testing.T) {
	e := learned(t)
	if got, want := e.Smooths(), []Smooth{{"s(a, k = 4)", 1, 3}}; !slices.Equal(got, want) || e.Terms()[1] != "s(a, k = 4)1" {
		t.Errorf("got %v among %q, want %v", got, e.Terms(), want)
	}
}

func TestOneRowDoesNotAllocate(t *testing.T) {
	e := learned(t)
	encoder, terms := e.RowEncoder(false), make([]float64, e.Right.Width())
	scratch := encoder.scratch.Get()
	encoder.scratch.New = func() any { return scratch } // the race detector empties pools
	numbers, texts := []float64{math.E, 1}, []string{"west"}
	allocations := testing.AllocsPerRun(100, func() {
		if offset, err := encoder.Encode(numbers, texts, terms); offset != 0.5 || err != nil {
			t.Fatalf("got the offset %v, %v", offset, err)
		}
	})
	if allocations > 0 {
		t.Errorf("a row takes %v allocations", allocations)
	}
}

// use does all that a model does with an encoding, if it is valid.
func use(saved []byte) (valid bool) {
	var e Encoding
	if json.Unmarshal(saved, &e) != nil || e.Validate() != nil {
		return false
	}
	_, _, _ = e.Targets(), e.Smooths(), e.Covariates()
	texts := slices.Repeat([]string{"West"}, len(e.Right.Texts))
	numbers := slices.Repeat([]float64{1}, len(e.Right.Numbers))
	_, _ = e.RowEncoder(true).Encode(numbers, texts, make([]float64, len(e.Terms())))
	return true
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	saved, err := json.Marshal(learned(t))
	if err != nil || !use(saved) {
		t.Fatalf("the encoding is not valid to begin with: %v", err)
	}
	refused := 0
	for _, at := range regexp.MustCompile(`-?\d[\d.e+-]*,?|"\w+"`).FindAllIndex(saved, -1) {
		for _, damage := range []string{"", "-1", "-1,", "7", "7,", "null,", `"factor"`, `"input"`, `"count"`, `"x"`} {
			if !use(slices.Concat(saved[:at[0]], []byte(damage), saved[at[1]:])) {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was refused")
	}
}
