package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ridge/ridge/internal/spec"
)

// A Formula is a parsed formula, not yet matched to any table.
type Formula struct {
	targets []*node // empty where the table names the targets
	terms   *node
}

// Parse reads a formula. A bare "y" means "y ~ .", and a formula with no left
// side takes its targets from the table. An error is a *spec.Error.
func Parse(text string) (*Formula, error) {
	p := &parser{text: text}
	f := &Formula{terms: &node{shape: dotNode}}
	switch rest := p.rest(); {
	case isPhrase(rest):
		f.targets = []*node{{text: strings.TrimSpace(rest)}}
		return f, nil
	case rest != "" && rest[0] != '~':
		f.targets = splitTargets(p.sum())
	}
	if p.accept("~") {
		f.terms = p.sum()
	}
	if p.rest() != "" {
		p.unexpected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	if err := f.check(); err != nil {
		return nil, spec.Errorf("formula: %v", err)
	}
	return f, nil
}

// isPhrase reports whether text is several words, which can only be one column's name.
func isPhrase(text string) bool {
	return len(strings.Fields(text)) > 1 && !strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && !inName(r) })
}

// splitTargets lists the targets in "y1 + y2" or "cbind(y1, y2)".
func splitTargets(left *node) []*node {
	if left.shape == callNode && left.text == "cbind" && len(left.args) > 0 {
		return left.args
	}
	if left.shape != sumNode {
		return []*node{left}
	}
	targets := []*node{left.args[0]}
	for _, signed := range left.args[1:] {
		if signed.text == "-" {
			return []*node{left}
		}
		targets = append(targets, signed.args[0])
	}
	return targets
}

// String returns the formula as R prints it.
func (f *Formula) String() string {
	targets := make([]string, len(f.targets))
	for i, target := range f.targets {
		targets[i] = target.String()
	}
	left := strings.Join(targets, " + ")
	if slices.ContainsFunc(f.targets, func(target *node) bool { return target.shape == sumNode }) && (len(targets) > 1 || len(splitTargets(f.targets[0])) > 1) {
		left = "cbind(" + strings.Join(targets, ", ") + ")" // a sum would read as several targets
	}
	return strings.TrimSpace(left + " ~ " + f.terms.String())
}

// A parser descends through R's levels of precedence. After its first error it
// sees no more text, so that every loop ends.
type parser struct {
	text  string
	at    int
	depth int
	err   error
}

// rest skips spaces and returns what is left.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace)
	p.at = len(p.text) - len(rest)
	return rest
}

// accept consumes token if it is next.
func (p *parser) accept(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.at += len(token)
	}
	return found
}

// acceptAny consumes and returns the token that is next, or returns "".
func (p *parser) acceptAny(tokens ...string) string {
	for _, token := range tokens {
		if p.accept(token) {
			return token
		}
	}
	return ""
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = spec.Errorf("formula, at character %d: %s", utf8.RuneCountInString(p.text[:p.at])+1, fmt.Sprintf(format, args...))
	}
	p.at = len(p.text)
}

func (p *parser) unexpected(wanted string) {
	rest := p.rest()
	if rest == "" {
		p.fail("expected %s, but the formula ends", wanted)
		return
	}
	if strings.ContainsAny(rest[:1], "<>=!&|") {
		p.fail("a formula cannot compare or combine with %q; add that column to the data, or put a name with symbols in `backticks`", rest[:1])
		return
	}
	p.fail("expected %s, not %.20q; a name with spaces or symbols goes in `backticks`", wanted, rest)
}

// descend counts one more level of nesting.
func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		p.fail("nested more than %d deep", maxNesting)
	}
}

func (p *parser) sum() *node {
	sum := &node{shape: sumNode, args: []*node{p.chain(0)}}
	for sign := p.acceptAny("+", "-"); sign != ""; sign = p.acceptAny("+", "-") {
		sum.args = append(sum.args, &node{shape: unaryNode, text: sign, args: []*node{p.chain(0)}})
	}
	if len(sum.args) == 1 {
		return sum.args[0]
	}
	return sum
}

// chain reads operators that group to the left, from the given level of precedence.
func (p *parser) chain(level int) *node {
	levels := [...][]string{{"*", "/"}, {"%in%"}, {":"}}
	if level == len(levels) {
		return p.signed()
	}
	defer func(depth int) { p.depth = depth }(p.depth)
	left := p.chain(level + 1)
	for op := p.acceptAny(levels[level]...); op != ""; op = p.acceptAny(levels[level]...) {
		p.descend()
		left = &node{shape: binaryNode, text: op, args: []*node{left, p.chain(level + 1)}}
	}
	return left
}

func (p *parser) signed() *node {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	if sign := p.acceptAny("+", "-"); sign != "" {
		return &node{shape: unaryNode, text: sign, args: []*node{p.signed()}}
	}
	base := p.atom()
	if p.acceptAny("^", "**") != "" {
		return &node{shape: binaryNode, text: "^", args: []*node{base, p.signed()}}
	}
	return base
}

func (p *parser) atom() *node {
	switch {
	case p.accept("("):
		group := &node{shape: groupNode, args: []*node{p.sum()}}
		p.closeBracket()
		return group
	case p.accept("`"):
		return &node{text: p.quoted()}
	case startsNumber(p.rest()):
		return p.number()
	}
	switch word := p.word(); {
	case word == "":
		p.unexpected("a column")
		return &node{}
	case word == ".":
		return &node{shape: dotNode}
	case word == "TRUE":
		return &node{shape: numberNode, text: word, value: 1}
	case word == "FALSE":
		return &node{shape: numberNode, text: word}
	case p.accept("("):
		return p.call(word)
	default:
		return &node{text: word}
	}
}

func (p *parser) closeBracket() {
	if !p.accept(")") {
		p.unexpected(`")"`)
	}
}

func (p *parser) word() string {
	rest := p.rest()
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inName))]
	p.at += len(word)
	return word
}

func (p *parser) number() *node {
	start := p.at
	word := p.word()
	if rest := p.text[p.at:]; strings.HasSuffix(strings.ToLower(word), "e") && len(rest) > 1 && (rest[0] == '+' || rest[0] == '-') {
		p.at++
		word += rest[:1] + p.word()
	}
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || strings.Contains(word, "_") {
		p.at = start
		p.unexpected("a number or a column")
	}
	return &node{shape: numberNode, value: value}
}

// quoted reads a name up to its closing backtick. A backslash keeps a backtick or a backslash.
func (p *parser) quoted() string {
	var name strings.Builder
	for i := p.at; i < len(p.text); i++ {
		switch rest := p.text[i:]; {
		case rest[0] == '`':
			if i == p.at {
				p.fail("there is no name between the backticks")
				return ""
			}
			p.at = i + 1
			return name.String()
		case strings.HasPrefix(rest, "\\`") || strings.HasPrefix(rest, `\\`):
			i++
		}
		name.WriteByte(p.text[i])
	}
	p.fail("a backtick is never closed")
	return ""
}

func (p *parser) call(function string) *node {
	call := &node{shape: callNode, text: function}
	for more := true; more; more = p.accept(",") {
		start := p.at
		label := p.word()
		if label == "" || strings.HasPrefix(p.rest(), "==") || !p.accept("=") {
			p.at, label = start, ""
		}
		arg := p.sum()
		arg.label = label
		call.args = append(call.args, arg)
	}
	p.closeBracket()
	return call
}
