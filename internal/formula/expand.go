package formula

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/data"
)

// A term is a set of variables, numbered in the order that they first appear.
// Variable v alone is 2v, so that a wide "." costs little; product k is 2k+1.
type term int32

// A termList holds distinct terms in order.
type termList struct {
	terms  []term
	member []uint64 // a bit for each term
}

func (l *termList) has(t term) bool {
	return int(t>>6) < len(l.member) && l.member[t>>6]>>(t&63)&1 == 1
}

func (l *termList) add(terms ...term) {
	for _, t := range terms {
		if l.has(t) {
			continue
		}
		if short := int(t>>6) + 1 - len(l.member); short > 0 {
			l.member = append(l.member, make([]uint64, short)...)
		}
		l.member[t>>6] |= 1 << (t & 63)
		l.terms = append(l.terms, t)
	}
}

func (l *termList) remove(terms []term) {
	for _, t := range terms {
		if l.has(t) {
			l.member[t>>6] &^= 1 << (t & 63)
		}
	}
	l.terms = slices.DeleteFunc(l.terms, func(t term) bool { return !l.has(t) })
}

// An expansion works out the right side's terms, by the rules of R's terms().
type expansion struct {
	catalog   *Catalog
	dot       []int // the columns that "." stands for
	intercept bool

	sources  []int32 // each variable's column, or ^i for calls[i]
	calls    []*node
	ofColumn []int32          // each column's variable, counted from 1
	ofCall   map[string]int32 // the same for each call
	named    map[int]bool     // the columns that the formula asks for by name

	products  [][]int32
	ofProduct map[string]term
	work      int // the variables that have been multiplied
}

func newExpansion(catalog *Catalog, dot []int) *expansion {
	return &expansion{
		catalog: catalog, dot: dot, intercept: true, ofColumn: make([]int32, len(catalog.schema.Columns)),
		ofCall: map[string]int32{}, named: map[int]bool{}, ofProduct: map[string]term{},
	}
}

// variables appends a term's variables, in order.
func (e *expansion) variables(to []int32, t term) []int32 {
	if t&1 == 0 {
		return append(to, int32(t>>1))
	}
	return append(to, e.products[t>>1]...)
}

// order counts the variables in some terms.
func (e *expansion) order(terms ...term) int {
	count := len(terms)
	for _, t := range terms {
		if t&1 == 1 {
			count += len(e.products[t>>1]) - 1
		}
	}
	return count
}

// sorted returns the terms of n, those of fewest variables first.
func (e *expansion) sorted(n *node) ([]term, error) {
	terms, err := e.expand(n, true)
	if len(e.products) > 0 {
		slices.SortStableFunc(terms, func(a, b term) int { return e.order(a) - e.order(b) })
	}
	return terms, err
}

// expand returns the terms of n, which are being added or else taken away.
func (e *expansion) expand(n *node, adding bool) ([]term, error) {
	switch n.shape {
	case nameNode:
		columns, err := e.catalog.findAll(n.text)
		for _, column := range columns {
			e.named[column] = e.named[column] || adding
		}
		return e.columns(columns), err
	case dotNode:
		return e.columns(e.dot), nil
	case numberNode:
		e.intercept = adding == (n.value == 1)
		return nil, nil
	case callNode:
		return e.call(n)
	case binaryNode:
		return e.binary(n, adding)
	case groupNode:
		return e.expand(n.args[0], adding)
	case unaryNode:
		return e.sum([]*node{n}, adding)
	default:
		return e.sum(n.args, adding)
	}
}

func (e *expansion) columns(columns []int) []term {
	terms := make([]term, len(columns))
	e.sources = slices.Grow(e.sources, len(columns))
	for i, column := range columns {
		if e.ofColumn[column] == 0 {
			e.sources = append(e.sources, int32(column))
			e.ofColumn[column] = int32(len(e.sources))
		}
		terms[i] = term(2 * (e.ofColumn[column] - 1))
	}
	return terms
}

func (e *expansion) call(n *node) ([]term, error) {
	name, err := e.catalog.spell(n)
	if e.ofCall[name] == 0 {
		e.sources = append(e.sources, ^int32(len(e.calls)))
		e.calls = append(e.calls, n)
		e.ofCall[name] = int32(len(e.sources))
	}
	return []term{term(2 * (e.ofCall[name] - 1))}, err
}

func (e *expansion) sum(operands []*node, adding bool) ([]term, error) {
	var list termList
	for _, n := range operands {
		minus := n.shape == unaryNode && n.text == "-"
		if n.shape == unaryNode {
			n = n.args[0]
		}
		terms, err := e.expand(n, adding != minus)
		if err != nil {
			return nil, err
		}
		if minus {
			list.remove(terms)
		} else {
			list.add(terms...)
		}
	}
	return list.terms, nil
}

func (e *expansion) binary(n *node, adding bool) ([]term, error) {
	left, err := e.expand(n.args[0], adding)
	if err != nil {
		return nil, err
	}
	if n.text == "^" {
		return e.power(left, int(n.args[1].value))
	}
	right, err := e.expand(n.args[1], adding)
	if err != nil {
		return nil, err
	}
	var list termList
	switch n.text {
	case "*":
		list.add(left...)
		list.add(right...)
	case "/":
		list.add(left...)
		left = e.union(left)
	case "%in%":
		right = e.union(right)
	}
	err = e.cross(&list, left, right)
	return list.terms, err
}

func (e *expansion) power(base []term, exponent int) ([]term, error) {
	terms := base
	for range min(exponent, len(base)) - 1 {
		var list termList
		if err := e.cross(&list, base, terms); err != nil {
			return nil, err
		}
		terms = list.terms
	}
	return terms, nil
}

// cross adds every product of a left term and a right term.
func (e *expansion) cross(list *termList, left, right []term) error {
	// Products may be long, and most arise several times, as a:b and b:a do.
	e.work += len(right)*e.order(left...) + len(left)*e.order(right...)
	for _, l := range left {
		for _, r := range right {
			if e.work > 10*maxInteractions || len(e.products) > maxInteractions {
				return &data.Error{
					File:   e.catalog.schema.Name,
					Cause:  fmt.Sprintf("the formula's interactions are too many or too long: the limit is %d of low order", maxInteractions),
					Remedy: "cross fewer columns, or use --kernel poly",
				}
			}
			list.add(e.product(l, r))
		}
	}
	return nil
}

// union returns the one term that has all the variables of some terms, if there are any.
func (e *expansion) union(terms []term) []term {
	if len(terms) == 0 {
		return nil
	}
	return []term{e.product(terms...)}
}

func (e *expansion) product(terms ...term) term {
	var variables []int32
	for _, t := range terms {
		variables = e.variables(variables, t)
	}
	slices.Sort(variables)
	if variables = slices.Compact(variables); len(variables) == 1 {
		return term(2 * variables[0])
	}
	key := productKey(variables)
	if e.ofProduct[key] == 0 {
		e.ofProduct[key] = term(2*len(e.products) + 1)
		e.products = append(e.products, variables)
	}
	return e.ofProduct[key]
}

func productKey(variables []int32) string {
	key := make([]byte, 0, 32)
	for _, v := range variables {
		key = binary.AppendUvarint(key, uint64(v))
	}
	return string(key)
}

// margins decides R's coding of factors: within a term, a factor leaves out its
// first level if the rest of the term is contained in an earlier term.
type margins struct {
	seen     termList            // the variables of earlier terms
	products map[int32][][]int32 // the earlier products that hold each variable
	keys     map[string]bool     // the earlier products
}

func (m *margins) add(variables []int32) {
	for _, v := range variables {
		m.seen.add(term(v))
	}
	if len(variables) == 1 {
		return
	}
	if m.keys == nil {
		m.products, m.keys = map[int32][][]int32{}, map[string]bool{}
	}
	variables = slices.Clone(variables)
	m.keys[productKey(variables)] = true
	for _, v := range variables {
		m.products[v] = append(m.products[v], variables)
	}
}

// covers reports whether an earlier term has all the variables but the i-th.
func (m *margins) covers(variables []int32, i int) bool {
	rest := slices.Delete(slices.Clone(variables), i, i+1)
	if len(rest) < 2 {
		return len(rest) == 0 || m.seen.has(term(rest[0]))
	}
	return m.keys[productKey(rest)] || slices.ContainsFunc(m.products[rest[0]], func(product []int32) bool {
		return !slices.ContainsFunc(rest, func(v int32) bool { return !slices.Contains(product, v) })
	})
}
