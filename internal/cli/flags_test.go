package cli

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
)

// "ridge show" relies on the flags giving back what they were given.
func TestEveryFieldOfASpecHasAFlagThatReadsAndWritesIt(t *testing.T) {
	words := strings.Fields(`--weights w --no-standardize --missing fill --contrasts full --level-case keep
		--lambda log:0.01:1000:50 --lambda-scale glmnet --select cv --df 2.5 --bound 3 --shared-lambda
		--folds 5 --fold-column f --group-column g --time-ordered --one-se
		--l1-ratio lin:0:1:11 --penalty-factor a=b=0 --penalty-factor *=2 --lower a=-1 --upper a=+Inf --penalty-matrix diff1 --band b=x*
		--family poisson --class-weight balanced
		--kernel rbf --gamma 0.1,1 --degree 2 --coef0 0 --nu 0.5 --length-scale 2 --approx fourier --features 10
		--estimator subset --size 2 --steps 3 --no-inference --solver cg --seed 7 --memory 1000 --threads 2`)
	s, matrix, cmd := ridge.Spec{}, "", new(cobra.Command)
	addTopics(cmd, specTopics(&s, &matrix)...)
	if err := cmd.ParseFlags(words); err != nil {
		t.Fatal(err)
	}
	if got := arguments(specTopics(&s, &matrix)...); !slices.Equal(got, words) {
		t.Errorf("got %q", got)
	}
	for _, fields := range []reflect.Value{reflect.ValueOf(s), reflect.ValueOf(s.Folds), reflect.ValueOf(s.Kernel)} {
		for field, value := range fields.Fields() {
			if value.IsZero() && !slices.Contains([]string{"Formula", "PenaltyMatrix", "Progress"}, field.Name) {
				t.Errorf("no flag sets %s", field.Name)
			}
		}
	}
	if got := arguments(specTopics(new(ridge.Spec), new(string))...); got != nil {
		t.Errorf("the zero spec needs %q", got)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"100": 100, "200MB": 200e6, "1.5g": 3 << 29, "2 GiB": 2 << 30, "1kb": 1000,
		"": 0, "0": 0, "-1G": 0, "GB": 0, "1.2.3M": 0, "5 apples": 0, "99999999T": 0,
	} {
		if got, err := parseBytes(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func TestShellWords(t *testing.T) {
	if got, want := shellWords([]string{"a.csv", "y ~ .", "it's", "", "a$(b)c"}), `a.csv 'y ~ .' 'it'\''s' '' 'a$(b)c'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
