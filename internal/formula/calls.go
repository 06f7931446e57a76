package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// defaultKnots is the size of s() where the formula does not give one.
const defaultKnots = 20

// A recipe is what a name or a call in a formula asks for.
type recipe struct {
	kind     Kind
	argument *node // what it is a function of
	size     int   // the degree of poly(), or the knots of s()
	offset   bool
}

// readRecipe interprets a node that stands for one variable.
func readRecipe(n *node) (recipe, error) {
	if n.shape != callNode {
		return recipe{kind: Numeric, argument: n}, nil
	}
	switch n.text {
	case "factor", "as.factor":
		args, err := n.arguments("x")
		return recipe{kind: Factor, argument: args[0]}, err
	case "offset":
		args, err := n.arguments("object")
		return recipe{kind: Numeric, argument: args[0], offset: true}, err
	case "poly":
		return readPoly(n)
	case "s":
		args, err := n.arguments("x", "k")
		r := recipe{kind: Smoothed, argument: args[0], size: defaultKnots}
		if err == nil && args[1] != nil {
			r.size, err = args[1].wholeNumber("k in "+n.String(), 3, maxKnots)
		}
		return r, err
	default:
		return recipe{kind: Numeric, argument: n}, nil
	}
}

func readPoly(n *node) (recipe, error) {
	args, err := n.arguments("x", "degree", "raw")
	r := recipe{kind: Orthogonal, argument: args[0], size: 1}
	if err == nil && args[1] != nil {
		r.size, err = args[1].wholeNumber("the degree in "+n.String(), 1, maxDegree)
	}
	if err != nil || args[2] == nil {
		return r, err
	}
	switch args[2].String() {
	case "TRUE", "T":
		r.kind = Powers
	case "FALSE", "F":
	default:
		err = fmt.Errorf("raw in %v must be TRUE or FALSE", n)
	}
	return r, err
}

// arguments matches a call's arguments to the parameters, by name and then by
// position. The first is required; another that is not given is nil.
func (n *node) arguments(parameters ...string) ([]*node, error) {
	matched := make([]*node, len(parameters))
	for _, arg := range n.args {
		if arg.label == "" {
			continue
		}
		i := slices.Index(parameters, arg.label)
		if i < 0 || matched[i] != nil {
			return matched, fmt.Errorf("%v cannot take the argument %s", n, arg.label)
		}
		matched[i] = arg
	}
	for _, arg := range n.args {
		if arg.label != "" {
			continue
		}
		i := slices.Index(matched, nil)
		if i < 0 {
			return matched, fmt.Errorf("%v has too many arguments", n)
		}
		matched[i] = arg
	}
	if matched[0] == nil {
		return matched, fmt.Errorf("%v needs a column", n)
	}
	return matched, nil
}

func (n *node) wholeNumber(what string, least, most int) (int, error) {
	if n.shape != numberNode || n.value != math.Trunc(n.value) || n.value < float64(least) || n.value > float64(most) {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d", what, least, most)
	}
	return int(n.value), nil
}

// arithmetic translates a node to an expression, with input giving each name's position.
func arithmetic(n *node, input func(name string) (int, error)) (*Expr, error) {
	args := make([]*Expr, len(n.args))
	for i, arg := range n.args {
		if n.shape == sumNode && i > 0 {
			arg = arg.args[0]
		}
		var err error
		if args[i], err = arithmetic(arg, input); err != nil {
			return nil, err
		}
	}
	switch op := Op(n.text); {
	case n.shape == nameNode:
		position, err := input(n.text)
		return &Expr{Op: Input, Input: position}, err
	case n.shape == numberNode:
		return &Expr{Op: Constant, Value: n.value}, nil
	case n.shape == groupNode, n.shape == unaryNode && op == Add:
		return args[0], nil
	case n.shape == unaryNode:
		return &Expr{Op: Negate, Args: args}, nil
	case n.shape == binaryNode && op.operator() != nil:
		return &Expr{Op: op, Args: args}, nil
	case n.shape == sumNode:
		sum := args[0]
		for i := 1; i < len(args); i++ {
			sum = &Expr{Op: Op(n.args[i].text), Args: []*Expr{sum, args[i]}}
		}
		return sum, nil
	case n.shape != callNode:
		return nil, fmt.Errorf("%q is not arithmetic, so it cannot stand in a function or as a target", n)
	case op != "I" && (op == Negate || op.function() == nil):
		return nil, fmt.Errorf("cannot use %s() here; arithmetic has I, log, log1p, log2, log10, exp, sqrt, abs, sin and cos, "+
			"and a whole term may be factor, poly, s or offset", n.text)
	}
	if _, err := n.arguments("x"); err != nil {
		return nil, err
	}
	if n.text == "I" {
		return args[0], nil
	}
	return &Expr{Op: Op(n.text), Args: args}, nil
}

// check finds what is wrong with a formula whatever the data holds.
func (f *Formula) check() error {
	for _, target := range f.targets {
		r, err := checkVariable(target)
		if err != nil {
			return err
		}
		if r.offset || r.kind != Numeric && r.kind != Factor {
			return fmt.Errorf("%v cannot be a target", target)
		}
	}
	return checkTerms(f.terms, false)
}

func checkVariable(n *node) (recipe, error) {
	r, err := readRecipe(n)
	if err != nil {
		return r, err
	}
	columns := 0
	x, err := arithmetic(r.argument, func(string) (int, error) { columns++; return 0, nil })
	switch {
	case err != nil:
		return r, err
	case columns == 0:
		return r, fmt.Errorf("%v names no column; a name that is a number goes in `backticks`", n)
	default:
		return r, x.validate(1, 0)
	}
}

// checkTerms checks the right side; multiplied says that n is part of an interaction.
func checkTerms(n *node, multiplied bool) error {
	args := n.args
	switch n.shape {
	case numberNode:
		if n.value != 0 && n.value != 1 || multiplied {
			return fmt.Errorf("%v is not a term; arithmetic goes inside I(), and a name that is a number goes in `backticks`", n)
		}
	case callNode:
		r, err := checkVariable(n)
		if err == nil && multiplied && (r.offset || r.kind == Smoothed) {
			err = fmt.Errorf("%v cannot be part of an interaction", n)
		}
		return err
	case binaryNode:
		multiplied = true
		if n.text == "^" {
			if _, err := args[1].wholeNumber("", 1, maxNesting); err != nil {
				return errors.New("^ crosses terms, so it needs a whole number; for a power write I(" + n.String() + ")")
			}
			args = args[:1]
		}
	}
	for _, arg := range args {
		if err := checkTerms(arg, multiplied); err != nil {
			return err
		}
	}
	return nil
}
