package plan

import (
	"fmt"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
)

// Held returns the rows if they are already in memory, and otherwise nil.
func (p *Problem) Held() *design.Held {
	held, _ := p.Data.(*design.Held)
	return held
}

// OfTarget returns the problem of one of the targets.
func (p *Problem) OfTarget(target int) *Problem {
	one := *p
	one.Targets = p.Targets[target : target+1]
	if p.Moments == nil {
		one.Data = design.MapOutcomes(p.Data, 1, func(o design.Outcomes) design.Outcomes {
			o.Y = linalg.Of(o.Y.Rows, 1, o.Y.Column(target))
			return o
		})
		return &one
	}
	terms := make([]int, len(p.Terms))
	for j := range terms {
		terms[j] = j
	}
	one.Moments = make([]*moments.Moments, len(p.Moments))
	for fold, m := range p.Moments {
		one.Moments[fold] = m.Select(terms, []int{target})
	}
	return &one
}

// NeedsRows returns the refusal of something that moments cannot give.
func NeedsRows(what string) error {
	return fmt.Errorf("%s needs the rows themselves, and a moments file holds only their sums; fit from the data", what)
}
