package plan

import (
	"fmt"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/moments"
)

// Held returns the rows if they are already in memory, and otherwise nil.
func (p *Problem) Held() *design.Held {
	held, _ := p.Data.(*design.Held)
	return held
}

// OfTarget returns the problem of one of the targets.
func (p *Problem) OfTarget(target int) *Problem { return p.OfTargets(target, 1) }

// OfTargets returns the problem of some consecutive targets.
func (p *Problem) OfTargets(first, count int) *Problem {
	one := *p
	one.Targets = p.Targets[first : first+count]
	if p.Moments == nil {
		one.Data = design.MapOutcomes(p.Data, count, func(o design.Outcomes) design.Outcomes {
			o.Y = o.Y.View(0, first, o.Y.Rows, count).Clone()
			return o
		})
		return &one
	}
	terms, targets := make([]int, len(p.Terms)), make([]int, count)
	for j := range terms {
		terms[j] = j
	}
	for k := range targets {
		targets[k] = first + k
	}
	one.Moments = make([]*moments.Moments, len(p.Moments))
	for fold, m := range p.Moments {
		one.Moments[fold] = m.Select(terms, targets)
	}
	return &one
}

// NeedsRows returns the refusal of something that moments cannot give.
func NeedsRows(what string) error {
	return fmt.Errorf("%s needs the rows themselves, and a moments file holds only their sums; fit from the data", what)
}
