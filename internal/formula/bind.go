package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
)

// A Draft is a formula matched to a table's columns. Its sides have yet to Learn from the rows.
type Draft struct {
	Encoding *Encoding
	// Left and Right are the encoding's sides. Group is one factor, the fold or group column, or is empty.
	Left, Right, Group Placed
	Weights            int // the column of weights, or −1
	// LeftOut lists the text columns that "." would have used, but for being taken as identifiers.
	LeftOut  []int
	Warnings []string
}

// Placed is a side together with the column that holds each of its inputs.
type Placed struct {
	*Side
	Columns data.Request
	Swapped []bool // marks the variants that are stored as counts of allele 2; may be nil
}

// Options are what binding needs besides the schema.
type Options struct {
	Spec    spec.Spec
	Alleles [][2]string // of the table's leading columns, if they are variants
	// Identifier reports whether "." should leave out a text column. It may be nil.
	Identifier func(column int) bool
}

type binder struct {
	Options
	*Draft
	catalog *Catalog
}

// Bind matches the formula to a table's columns.
func (f *Formula) Bind(catalog *Catalog, options Options) (*Draft, error) {
	e := &Encoding{}
	e.SetConventions(catalog.schema)
	b := &binder{Options: options, Draft: &Draft{Encoding: e, Weights: -1}, catalog: catalog}
	if err := b.bindLeft(f.targets); err != nil {
		return nil, err
	}
	if err := b.bindRoles(); err != nil {
		return nil, err
	}
	if err := b.bindRight(f.terms); err != nil {
		return nil, err
	}
	e.Formula = f.String()
	if len(f.targets) == 0 {
		targets := e.Targets()
		for i, target := range targets {
			targets[i] = quote(target)
		}
		if len(targets) > 5 {
			targets = []string{targets[0], "…", targets[len(targets)-1]}
		}
		e.Formula = strings.Join(targets, " + ") + " " + e.Formula
	}
	return b.Draft, nil
}

// SetConventions notes how the training table is written, so that new data can be read in the same way.
func (e *Encoding) SetConventions(schema *data.Schema) {
	e.Decimal, e.DateOrder = schema.Decimal, schema.DateOrder
}

func (b *binder) bindLeft(targets []*node) error {
	schema := b.catalog.schema
	if len(targets) == 0 {
		for _, column := range schema.Targets {
			targets = append(targets, &node{text: b.catalog.Name(column)})
		}
	}
	if len(targets) == 0 {
		example := "y"
		if len(schema.Columns) > 0 {
			example = quote(b.catalog.Name(len(schema.Columns) - 1))
		}
		return &data.Error{File: schema.Name, Cause: "nothing says which column is the target", Remedy: "give a formula, such as '" + example + " ~ .', or --targets"}
	}
	side := b.newSide(&b.Encoding.Left)
	seen := map[string]bool{}
	for _, target := range targets {
		v, err := side.variable(target)
		if err != nil {
			return err
		}
		if seen[v.Name] {
			return spec.Errorf("formula: the target %s is given twice", v.Name)
		}
		seen[v.Name] = true
		if b.Spec.Family.HasClasses() {
			v.Kind = Factor
		}
		if v.Kind == Factor {
			if err := b.checkClasses(v.Name, len(targets)); err != nil {
				return err
			}
		}
		side.addAlone(v)
	}
	var err error
	b.Left, err = side.finish()
	return err
}

func (b *binder) checkClasses(target string, targets int) error {
	fault := &data.Error{File: b.catalog.schema.Name}
	switch family := b.Spec.Family; {
	case targets > 1:
		fault.Cause = fmt.Sprintf("the target %s holds classes, so it cannot be one of several", target)
		fault.Remedy = "fit it alone"
	case family != "" && !family.HasClasses():
		fault.Cause = fmt.Sprintf("the target %s holds classes, but --family %s needs numbers", target, family)
		fault.Remedy = "leave out --family"
	default:
		return nil
	}
	return fault
}

// bindRoles finds the columns of weights and of folds or groups.
func (b *binder) bindRoles() (err error) {
	if b.Spec.Weights != "" {
		if b.Weights, err = b.catalog.Find(b.Spec.Weights); err != nil {
			return err
		}
		if b.catalog.schema.Columns[b.Weights].Kind == data.Text {
			return b.catalog.fault(b.Weights, "it holds text, but --weights needs numbers", "")
		}
	}
	side := b.newSide(&Side{})
	if name := cmp.Or(b.Spec.Folds.Column, b.Spec.Folds.GroupColumn); name != "" {
		v, err := side.variable(&node{text: name})
		if err != nil {
			return err
		}
		v.Kind = Factor
		side.addAlone(v)
	}
	b.Group, err = side.finish()
	return err
}

// dot lists the columns that "." stands for: all that have values and no other role.
func (b *binder) dot() []int {
	schema := b.catalog.schema
	taken := make([]bool, len(schema.Columns))
	for _, column := range slices.Concat(schema.Aside, b.Left.Columns.Numbers, b.Left.Columns.Texts, b.Group.Columns.Numbers, b.Group.Columns.Texts) {
		taken[column] = true
	}
	dot := make([]int, 0, len(taken))
	for column := range taken {
		if !taken[column] && column != b.Weights && schema.Columns[column].Kind != data.Empty {
			dot = append(dot, column)
		}
	}
	return dot
}

func (b *binder) bindRight(n *node) error {
	expanded := newExpansion(b.catalog, b.dot())
	terms, err := expanded.sorted(n)
	if err != nil {
		return err
	}
	b.Encoding.Intercept = expanded.intercept
	side := b.newSide(&b.Encoding.Right)
	if err := side.addTerms(expanded, b.withoutLeftOut(expanded, terms), b.Spec.FullContrasts); err != nil {
		return err
	}
	if b.Right, err = side.finish(); err != nil {
		return err
	}
	right := b.Right.Side
	variants, _ := slices.BinarySearch(b.Right.Columns.Numbers, len(b.Alleles))
	if variants > 0 {
		right.Alleles = make([][2]string, variants)
		for input := range right.Alleles {
			right.Alleles[input] = b.Alleles[b.Right.Columns.Numbers[input]]
		}
		right.Means = make([]float64, variants)
	}
	if right.Fills = b.Spec.Missing == spec.FillMissing; right.Fills {
		right.Means = make([]float64, len(right.Numbers))
	}
	return nil
}

// withoutLeftOut removes a target named as a term, and the terms that use a
// column which only "." asks for and which only numbers or names the rows.
func (b *binder) withoutLeftOut(expanded *expansion, terms []term) []term {
	columns := b.catalog.schema.Columns
	leftOut := map[int]bool{}
	isLeftOut := func(v int32) bool {
		column := int(expanded.sources[v])
		if column < 0 || column > 0 && columns[column].Kind != data.Text || expanded.named[column] {
			return false
		}
		switch {
		case leftOut[column]:
		case column == 0 && columns[0].Name == "":
			b.Warnings = append(b.Warnings, `the first column has no name, so it is taken for row labels and left out of "."; to use it, name it as x1`)
		case columns[column].Kind == data.Text && b.Identifier != nil && b.Identifier(column):
			b.LeftOut = append(b.LeftOut, column)
		default:
			return false
		}
		leftOut[column] = true
		return true
	}
	targets := map[string]bool{}
	for product := range b.Left.Products() {
		targets[product[0].Variable.Name] = true
	}
	for _, v := range b.Left.Variables {
		targets[v.Name] = true
	}
	var variables []int32
	return slices.DeleteFunc(terms, func(t term) bool {
		variables = expanded.variables(variables[:0], t)
		if name := expanded.explicitName(variables); name != "" && targets[name] {
			b.Warnings = append(b.Warnings, fmt.Sprintf("the target %s is left out of the terms", name))
			return true
		}
		return slices.ContainsFunc(variables, isLeftOut)
	})
}

// explicitName returns the name of a term that is one variable written out in the formula, or else "".
func (e *expansion) explicitName(variables []int32) string {
	if source := e.sources[variables[0]]; len(variables) > 1 || source >= 0 && !e.named[int(source)] {
		return ""
	}
	name, _ := e.catalog.spell(e.node(variables[0])) // an unknown column has been refused already
	return name
}

// node returns a variable as it would be written.
func (e *expansion) node(v int32) *node {
	source := e.sources[v]
	if source < 0 {
		return e.calls[^source]
	}
	return &node{text: e.catalog.Name(int(source))}
}

// spell writes a variable with each column's name as the table has it.
func (c *Catalog) spell(n *node) (string, error) {
	r, err := readRecipe(n)
	if err == nil {
		_, err = arithmetic(r.argument, c.Find)
	}
	return n.format(func(name string) string {
		if column, err := c.Find(name); err == nil && name != "T" && name != "F" {
			name = c.Name(column)
		}
		return quote(name)
	}), err
}
