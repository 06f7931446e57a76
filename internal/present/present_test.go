package present

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

func TestNumbersHaveFourDigits(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 5: "5.000", -0.012346: "-0.01235", 999.96: "1000", 1234567.8: "1234568", 2e-7: "2.000e-07", 3e12: "3.000e+12", math.Inf(1): "Inf",
	} {
		if got := Formatted(value); got != want {
			t.Errorf("Formatted(%v) = %q, want %q", value, got, want)
		}
	}
	if got := []string{Brief(100), Brief(2.5), Brief(1e10), Count(1234567, "class")}; !slices.Equal(got, []string{"100", "2.5", "1e+10", "1,234,567 classes"}) {
		t.Errorf("got %q", got)
	}
}

func TestNamesCannotDriveATerminal(t *testing.T) {
	if got, want := Printable("é\x1b[2J\n\u009b\xff\u202eλ"), `é\x1b[2J\n\u009b\xff\u202eλ`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	const name = "a\x1b]0;owned\a"
	s := summaryOf(1, 1)
	s.Formula, s.Terms[1], s.Fits[0].Class, s.Fits[0].Bands = name, name, name, []result.Setting{{Name: name, Value: 1}}
	if text := Summary(s, spec.Spec{}); strings.ContainsAny(text, "\x1b\a") {
		t.Errorf("%q", text)
	}
}

func TestTablesAlign(t *testing.T) {
	var p page
	items := []int{0, 1, 2}
	p.table(
		labels("Term", items, func(i int) string { return []string{"身長", "e\u0301", "plain"}[i] }),
		numbers("Value", items, func(i int) float64 { return []float64{-12.5, 0.001234, 0}[i] }),
		numbers("Undefined", items, func(int) float64 { return math.NaN() }),
	)
	if want := "Term        Value\n身長   -12.50\ne\u0301        0.001234\nplain    0\n"; p.String() != want {
		t.Errorf("got\n%swant\n%s", p.String(), want)
	}
}

// summaryOf returns a summary in which later terms are larger.
func summaryOf(fits, terms int) *result.Summary {
	s := &result.Summary{Family: spec.Gaussian, Terms: []string{result.Intercept}, Scales: []float64{math.NaN()}}
	estimates := []float64{0}
	for j := range terms {
		s.Terms, s.Scales, estimates = append(s.Terms, "x"+strconv.Itoa(j+1)), append(s.Scales, 1), append(estimates, -float64(j))
	}
	for k := range fits {
		s.Fits = append(s.Fits, result.Fit{Target: "y" + strconv.Itoa(k+1), Lambda: float64(k), Select: "loo", Deviance: math.NaN(), Estimates: estimates})
	}
	return s
}

func TestLongSummariesAreBrief(t *testing.T) {
	for _, tc := range []struct {
		fits, terms int
		has         []string
		lacks       string
	}{
		{1, 30, []string{"\nx1 ", "\nx30 "}, "largest"},
		{1, 5000, []string{"(Intercept)", "\nx5000 ", "\nx4971 ", "The 30 largest of 5,000 terms"}, "x4970"},
		{3001, 100, []string{"3,001 targets", "x100, x99, x98", "2,991 more", "median       1500"}, "y11"},
	} {
		text := Summary(summaryOf(tc.fits, tc.terms), spec.Spec{})
		lacks := func(part string) bool { return !strings.Contains(text, part) }
		if slices.ContainsFunc(tc.has, lacks) || !lacks(tc.lacks) || strings.Count(text, "\n") > 45 {
			t.Errorf("want %q and not %q in\n%s", tc.has, tc.lacks, text)
		}
	}
}
