package formula

import (
	"errors"
	"fmt"
	"slices"
)

// maxExprDepth bounds an expression's tree, in which a long sum is a chain.
const maxExprDepth = 4000

// Validate checks an encoding that was read from a file, so that using it cannot panic.
func (e *Encoding) Validate() error {
	if e == nil {
		return errors.New("the formula's encoding is absent")
	}
	if err := errors.Join(e.Left.validate(), e.Right.validate()); err != nil {
		return fmt.Errorf("the formula's encoding is damaged: %w", err)
	}
	if !e.validTargets() {
		return errors.New("the formula's encoding is damaged: its targets do not fit together")
	}
	return nil
}

func (e *Encoding) validTargets() bool {
	left := &e.Left
	if len(left.Effects) == 0 || len(left.Offsets)+len(left.Means) > 0 || left.Fills {
		return false
	}
	if len(e.Classes) > 0 {
		return len(left.Effects) == 1 && len(left.Effects[0].Product) == 1 && len(left.Variables) == 1 &&
			left.Variables[0].Kind == Factor && slices.Equal(left.Variables[0].Levels, e.Classes)
	}
	return !slices.ContainsFunc(left.Effects, func(effect Effect) bool { return len(effect.Product) > 1 }) &&
		!slices.ContainsFunc(left.Variables, func(v Variable) bool { return v.Kind != Numeric })
}

func (s *Side) validate() error {
	filled := len(s.Alleles)
	if s.Fills {
		filled = len(s.Numbers)
	}
	if len(s.Alleles) > len(s.Numbers) || len(s.Means) != filled ||
		slices.ContainsFunc(s.Dates, func(input int) bool { return !within(input, len(s.Numbers)) }) {
		return errors.New("its inputs do not fit together")
	}
	for i := range s.Variables {
		if err := s.validateVariable(&s.Variables[i]); err != nil {
			return fmt.Errorf("%q: %w", s.Variables[i].Name, err)
		}
	}
	for _, offset := range s.Offsets {
		if err := offset.validate(len(s.Numbers), 0); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(s.Effects, func(effect Effect) bool { return !s.validEffect(effect) }) || s.Width() > MaxTerms {
		return errors.New("a term is out of range")
	}
	return nil
}

func within(i, length int) bool { return i >= 0 && i < length }

func (s *Side) validEffect(effect Effect) bool {
	if effect.Product == nil {
		return within(effect.First, len(s.Numbers)) && within(effect.Count-1, len(s.Numbers)-effect.First)
	}
	for _, coding := range effect.Product {
		if !within(coding.Variable, len(s.Variables)) {
			return false
		}
		if coding.Skip != 0 && (coding.Skip != 1 || s.Variables[coding.Variable].Kind != Factor) {
			return false
		}
	}
	return len(effect.Product) > 0 && effect.Count == 0
}

func (s *Side) validateVariable(v *Variable) error {
	if v.Kind != Factor || v.Expr != nil {
		if err := v.Expr.validate(len(s.Numbers), 0); err != nil {
			return err
		}
	}
	var ok bool
	switch v.Kind {
	case Numeric:
		ok = true
	case Factor:
		ok = (v.Expr != nil || within(v.Text, len(s.Texts))) && len(v.Levels) > 0 && len(v.Shares) == len(v.Levels)
		for _, level := range v.Spellings {
			ok = ok && within(level, len(v.Levels))
		}
	case Powers:
		ok = within(v.Degree-1, maxDegree)
	case Orthogonal:
		p := v.Polynomials
		ok = within(v.Degree-1, maxDegree) && p != nil && len(p.Alpha) == v.Degree && len(p.Norms) == v.Degree+1 &&
			p.Scale > 0 && slices.Min(p.Norms) > 0
	case Smoothed:
		ok = v.Spline.valid()
	}
	if !ok {
		return fmt.Errorf("it is no valid variable of kind %q", v.Kind)
	}
	return nil
}

func (s *Spline) valid() bool {
	if s == nil || len(s.Knots) == 0 || !slices.IsSorted(s.Knots) || len(s.Pieces) != len(s.Knots)+1 {
		return false
	}
	return !slices.ContainsFunc(s.Pieces, func(curves [][4]float64) bool { return len(curves) != max(len(s.Knots)-2, 0) })
}

// validate checks an expression on the given number of inputs, found at the given depth.
func (x *Expr) validate(inputs, depth int) error {
	if depth > maxExprDepth {
		return fmt.Errorf("an expression has more than %d operations in a row", maxExprDepth)
	}
	var ok bool
	switch {
	case x == nil:
	case len(x.Args) == 0:
		ok = x.Op == Constant || x.Op == Input && within(x.Input, inputs)
	case len(x.Args) == 1:
		ok = x.Op.function() != nil
	case len(x.Args) == 2:
		ok = x.Op.operator() != nil
	}
	if !ok {
		return errors.New("an expression is malformed")
	}
	for _, arg := range x.Args {
		if err := arg.validate(inputs, depth+1); err != nil {
			return err
		}
	}
	return nil
}
