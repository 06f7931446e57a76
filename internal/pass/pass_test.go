package pass

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/team"
)

// numbered lists parts of three blocks each, numbered from 0. Every third part dawdles.
func numbered(count int) Parts[int] {
	return func(yield func(Part[int], error) bool) {
		for i := range count {
			part := func(use func(int) error) error {
				for range 50 * (i % 3 / 2) {
					runtime.Gosched()
				}
				return errors.Join(use(3*i), use(3*i+1), use(3*i+2))
			}
			if !yield(part, nil) {
				return
			}
		}
	}
}

func TestPartsAreFlushedInOrder(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		var all []int
		made := 0
		err := Run(team.New(t.Context(), workers, nil), numbered(200), func() Reducer[int] {
			var own []int
			made++
			return Reducer[int]{
				Add:   func(block int) error { own = append(own, block); return nil },
				Flush: func() error { all, own = append(all, own...), nil; return nil },
			}
		})
		if err != nil || len(all) != 600 || !slices.IsSorted(all) || made >= 2*workers {
			t.Errorf("%d workers: %d blocks from %d reducers, sorted %v, %v", workers, len(all), made, slices.IsSorted(all), err)
		}
	}
}

func TestTheEarliestErrorWins(t *testing.T) {
	for range 50 {
		err := Run(team.New(t.Context(), 4, nil), numbered(100), func() Reducer[int] {
			return Reducer[int]{Add: func(block int) error {
				if block%3 == 0 && block >= 33 {
					return fmt.Errorf("block %d", block)
				}
				return nil
			}}
		})
		if err == nil || err.Error() != "block 33" {
			t.Fatal(err)
		}
	}
}

func TestCancellingEndsAnEndlessPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Run(team.New(ctx, 3, nil), numbered(1<<60), func() Reducer[int] {
		return Reducer[int]{Add: func(block int) error {
			if block == 100 {
				cancel()
			}
			return nil
		}}
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
