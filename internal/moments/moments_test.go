package moments

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// draw returns rows of whole numbers, so that sums about zero are exact. The
// terms are then moved far away, the first is constant, and late rows outweigh early ones.
func draw(rows, terms, targets int) (*design.Held, linalg.Dense) {
	random, small := rand.New(rand.NewPCG(1, 2)), linalg.New(rows, terms+targets)
	for i := range small.Data {
		if i%small.Cols != 0 {
			small.Data[i] = float64(random.IntN(21) - 10)
		}
	}
	x := small.View(0, 0, rows, terms).Clone()
	for i := range x.Data {
		x.Data[i] += 1e12 + 0.25
	}
	held := &design.Held{X: design.Dense(x), Outcomes: design.Outcomes{Y: small.View(0, terms, rows, targets)}}
	for i := range rows {
		held.W, held.Index = append(held.W, float64(1+i/3000*99)), append(held.Index, int64(i))
	}
	return held, small
}

func TestEveryWayOfSummingGivesTheExactMoments(t *testing.T) {
	pair := team.New(t.Context(), 2, nil)
	for _, targets := range []int{1, fewTargets + 1} {
		held, small := draw(70_000, 5, targets)
		whole, err := Of(pair, held)
		if err != nil {
			t.Fatal(err)
		}
		groups, err := ByGroup(pair, held, 40, func(o *design.Outcomes, i int) int { return int(o.Index[i] % 40) })
		if err != nil {
			t.Fatal(err)
		}
		allButOne := Sums(groups)(func(part int) bool { return part != 7 })
		for name, m := range map[string]*Moments{"whole": whole, "groups": Sum(groups...), "left out": Sum(groups[7], allButOne)} {
			centred := func(a, b int) float64 {
				var sumA, sumB, product float64
				for i, w := range held.W {
					sumA, sumB, product = sumA+w*small.At(i, a), sumB+w*small.At(i, b), product+w*small.At(i, a)*small.At(i, b)
				}
				return product - sumA*sumB/m.Weight
			}
			last := small.Cols - 1
			for _, entry := range [][2]float64{{m.XX.At(3, 3), centred(3, 3)}, {m.XX.At(4, 1), centred(4, 1)}, {m.YX.At(targets-1, 2), centred(last, 2)}, {m.YY[targets-1], centred(last, last)}} {
				if math.Abs(entry[0]-entry[1]) > 1e-13*centred(3, 3) {
					t.Errorf("%s, %d targets: got %v, want %v", name, targets, entry[0], entry[1])
				}
			}
			if m.XX.At(0, 0) != 0 || m.Rows != 70_000 {
				t.Errorf("%s: a constant's squares are %v in %d rows", name, m.XX.At(0, 0), m.Rows)
			}
		}
	}
}
