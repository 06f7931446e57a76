package simd

import "testing"

func TestAddDeviationsMatchesTwin(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, n := range lengths {
			numbers := func(seed uint64) fenced[float64] { return smallIntegers[float64](n, seed) }
			sums, squares, wantSums, wantSquares := numbers(3), numbers(4), numbers(3), numbers(4)
			AddDeviations(0.5, numbers(1).inner, numbers(2).inner, sums.inner, squares.inner)
			addDeviationsGo(0.5, numbers(1).inner, numbers(2).inner, wantSums.inner, wantSquares.inner)
			sameNumbers(t, "sums", sums.all, wantSums.all)
			sameNumbers(t, "squares", squares.all, wantSquares.all)
		}
	})
}

func TestAddSubstitutedMatchesTwin(t *testing.T) {
	if !substitutesRightly() {
		t.Error("the kernel fails its own check")
	}
	eachLevel(t, func(t *testing.T) {
		for _, n := range lengths {
			numbers := func(seed uint64) fenced[float64] { return smallIntegers[float64](n, seed) }
			solved, squares, wantSolved, wantSquares := numbers(3), numbers(4), numbers(3), numbers(4)
			addSubstituted(numbers(1).inner, 3, 0.5, solved.inner, squares.inner)
			addSubstitutedGo(numbers(1).inner, 3, 0.5, wantSolved.inner, wantSquares.inner)
			sameNumbers(t, "solved", solved.all, wantSolved.all)
			sameNumbers(t, "squares", squares.all, wantSquares.all)
		}
	})
}
