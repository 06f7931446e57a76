package fit

import (
	"errors"
	"testing"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/solve/iterative"
)

func TestOnlyAStallThatMayBeDecomposedIs(t *testing.T) {
	stall, other := &iterative.StallError{}, errors.New("unreadable")
	for _, test := range []struct {
		may        bool
		fail, want error
	}{{true, stall, nil}, {false, stall, stall}, {true, other, other}} {
		_, err := iterate(&plan.Problem{MayDecompose: test.may},
			func(*plan.Problem) (*plan.Solution, error) { return nil, test.fail },
			func(*plan.Problem) (*plan.Solution, error) { return &plan.Solution{}, nil })
		if !errors.Is(err, test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
