package formula

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// shape is the kind of a node of syntax.
type shape uint8

const (
	nameNode   shape = iota // text is the name
	dotNode                 // "."
	numberNode              // value is the number
	callNode                // text is the function
	groupNode               // (args[0])
	unaryNode               // text is the sign
	binaryNode              // text is the operator
	sumNode                 // args[0], then unary nodes that are each added or taken away
)

// A node is a piece of a formula as it was written.
type node struct {
	shape shape
	text  string
	value float64
	args  []*node
	label string // the name given to it as an argument
}

// format writes the node as R prints it, with each column's name written by name.
func (n *node) format(name func(string) string) string {
	args := make([]string, len(n.args))
	for i, arg := range n.args {
		switch {
		case n.shape == sumNode && i > 0:
			args[i] = arg.text + " " + arg.args[0].format(name)
		case arg.label != "":
			args[i] = arg.label + " = " + arg.format(name)
		default:
			args[i] = arg.format(name)
		}
	}
	switch n.shape {
	case nameNode:
		return name(n.text)
	case numberNode:
		if n.text != "" {
			return n.text
		}
		return formatConstant(n.value)
	case callNode, groupNode:
		return n.text + "(" + strings.Join(args, ", ") + ")"
	case unaryNode:
		return n.text + args[0]
	case binaryNode:
		if n.text == "*" || n.text == "%in%" {
			return strings.Join(args, " "+n.text+" ")
		}
		return strings.Join(args, n.text)
	case sumNode:
		return strings.Join(args, " ")
	default:
		return "."
	}
}

func (n *node) String() string { return n.format(quote) }

// formatConstant writes a number as R does: to 15 digits, with an exponent only where that is shorter.
func formatConstant(value float64) string {
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64); err == nil {
		value = rounded
	}
	fixed, scientific := strconv.FormatFloat(value, 'f', -1, 64), strconv.FormatFloat(value, 'e', -1, 64)
	if len(scientific) < len(fixed) {
		return scientific
	}
	return fixed
}

// levelName writes a number as the name of a level: a whole number in full, and any other to 15 digits.
func levelName(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e18 {
		return strconv.FormatInt(int64(value), 10)
	}
	return formatConstant(value)
}

// quote puts backticks round a name where R would.
func quote(name string) string {
	if isSyntactic(name) {
		return name
	}
	return "`" + strings.ReplaceAll(strings.ReplaceAll(name, `\`, `\\`), "`", "\\`") + "`"
}

func isSyntactic(name string) bool {
	switch name {
	case "", ".", "if", "else", "repeat", "while", "function", "for", "next", "break", "in",
		"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA":
		return false
	}
	for i, r := range name {
		if !inName(r) || i == 0 && r != '.' && !unicode.IsLetter(r) {
			return false
		}
	}
	return !startsNumber(name)
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' || unicode.IsMark(r)
}

func startsNumber(text string) bool {
	text = strings.TrimPrefix(text, ".")
	return text != "" && text[0] >= '0' && text[0] <= '9'
}
