package formula

import (
	"slices"

	"github.com/ridge/ridge/internal/data"
)

// A sideBuilder assembles a Side. Until finish, its inputs are numbered as the table's columns are.
type sideBuilder struct {
	*Side
	catalog  *Catalog
	variants int
}

func (b *binder) newSide(side *Side) *sideBuilder {
	return &sideBuilder{Side: side, catalog: b.catalog, variants: len(b.Alleles)}
}

func (b *sideBuilder) isText(column int) bool {
	return b.catalog.schema.Columns[column].Kind == data.Text
}

// variable returns the variable that a name or a call stands for.
func (b *sideBuilder) variable(n *node) (Variable, error) {
	name, err := b.catalog.spell(n)
	if err != nil {
		return Variable{}, err
	}
	r, _ := readRecipe(n) // spell has checked both
	x, _ := arithmetic(r.argument, b.catalog.Find)
	v := Variable{Name: name, Kind: r.kind, Expr: x}
	if x.Op == Input && n.shape == nameNode && x.Input < b.variants {
		v.Name = b.catalog.Name(x.Input)
	}
	if x.Op == Input && b.isText(x.Input) && !r.offset && (r.kind == Numeric || r.kind == Factor) {
		return Variable{Name: name, Kind: Factor, Text: x.Input}, nil
	}
	for column := range x.inputs() {
		if b.isText(column) {
			return v, b.catalog.fault(column, "it holds text, but "+name+" needs numbers", "")
		}
	}
	if r.kind == Smoothed {
		v.knots = r.size
	} else {
		v.Degree = r.size
	}
	return v, nil
}

// addAlone adds the effect of one variable, with every level of a factor.
func (b *sideBuilder) addAlone(v Variable) {
	if v.Kind == Numeric && v.Expr.Op == Input && v.Name == quote(b.catalog.Name(v.Expr.Input)) {
		b.addColumn(v.Expr.Input)
		return
	}
	b.Effects = append(b.Effects, Effect{Product: []Coding{{Variable: len(b.Variables)}}})
	b.Variables = append(b.Variables, v)
}

// addColumn adds a numeric column as it is.
func (b *sideBuilder) addColumn(column int) {
	if last := len(b.Effects) - 1; last >= 0 && b.Effects[last].Product == nil && b.Effects[last].First+b.Effects[last].Count == column {
		b.Effects[last].Count++
		return
	}
	b.Effects = append(b.Effects, Effect{First: column, Count: 1})
}

// addTerms adds the right side's effects and offsets.
func (b *sideBuilder) addTerms(expanded *expansion, terms []term, fullContrasts bool) error {
	var earlier margins
	var variables []int32
	positions := map[int32]int{}
	// Without an intercept, the first factor that would leave out a level keeps it.
	keepOne := !expanded.intercept
	for _, t := range terms {
		variables = expanded.variables(variables[:0], t)
		if source := int(expanded.sources[variables[0]]); len(variables) == 1 && source >= 0 && !b.isText(source) {
			b.addColumn(source)
		} else if n := expanded.node(variables[0]); n.shape == callNode && n.text == "offset" {
			v, err := b.variable(n)
			if err != nil {
				return err
			}
			b.Offsets = append(b.Offsets, v.Expr)
		} else {
			product, err := b.product(expanded, variables, positions)
			if err != nil {
				return err
			}
			for i, coding := range product {
				if b.Variables[coding.Variable].Kind != Factor || fullContrasts || !earlier.covers(variables, i) {
					continue
				}
				if !keepOne {
					product[i].Skip = 1
				}
				keepOne = false
			}
			b.Effects = append(b.Effects, Effect{Product: product})
		}
		if len(expanded.products) > 0 {
			earlier.add(variables)
		}
	}
	return nil
}

// product returns the codings of a term's variables. positions says where those already added are.
func (b *sideBuilder) product(expanded *expansion, variables []int32, positions map[int32]int) ([]Coding, error) {
	product := make([]Coding, len(variables))
	for i, id := range variables {
		position, ok := positions[id]
		if !ok {
			v, err := b.variable(expanded.node(id))
			if err != nil {
				return nil, err
			}
			position = len(b.Variables)
			positions[id] = position
			b.Variables = append(b.Variables, v)
		}
		product[i].Variable = position
	}
	return product, nil
}

// finish lists the inputs in the table's order, and numbers them by that list.
func (b *sideBuilder) finish() (Placed, error) {
	placed := Placed{Side: b.Side, Columns: b.inputs(len(b.catalog.schema.Columns))}
	var err error
	if b.Numbers, err = b.names(placed.Columns.Numbers); err != nil {
		return placed, err
	}
	if b.Texts, err = b.names(placed.Columns.Texts); err != nil {
		return placed, err
	}
	for input, column := range placed.Columns.Numbers {
		if b.catalog.schema.Columns[column].Kind == data.Date {
			b.Dates = append(b.Dates, input)
		}
	}
	renumber := func(leaf *Expr) bool {
		leaf.Input, _ = slices.BinarySearch(placed.Columns.Numbers, leaf.Input)
		return true
	}
	for i := range b.Variables {
		if v := &b.Variables[i]; v.Expr == nil {
			v.Text, _ = slices.BinarySearch(placed.Columns.Texts, v.Text)
		} else {
			v.Expr.leaves(renumber)
		}
	}
	for _, offset := range b.Offsets {
		offset.leaves(renumber)
	}
	for i := range b.Effects {
		if effect := &b.Effects[i]; effect.Product == nil {
			effect.First, _ = slices.BinarySearch(placed.Columns.Numbers, effect.First)
		}
	}
	return placed, nil
}

func (b *sideBuilder) names(columns []int) ([]string, error) {
	names := slices.Grow([]string(nil), len(columns))
	for _, column := range columns {
		if err := b.catalog.checkUnique(column); err != nil {
			return nil, err
		}
		names = append(names, b.catalog.Name(column))
	}
	return names, nil
}

// inputs lists the inputs that the side reads, in order. All are below limit.
func (s *Side) inputs(limit int) data.Request {
	numbers, texts := make([]bool, limit), make([]bool, limit)
	mark := func(leaf *Expr) bool {
		numbers[leaf.Input] = true
		return true
	}
	for _, effect := range s.Effects {
		for input := range effect.Count {
			numbers[effect.First+input] = true
		}
	}
	for _, v := range s.Variables {
		if v.Expr == nil {
			texts[v.Text] = true
		}
		v.Expr.leaves(mark)
	}
	for _, offset := range s.Offsets {
		offset.leaves(mark)
	}
	return data.Request{Numbers: marked(numbers), Texts: marked(texts)}
}

// Inputs lists, in order, the inputs that the side reads.
func (s *Side) Inputs() data.Request { return s.inputs(max(len(s.Numbers), len(s.Texts))) }

// marked returns the positions that are true.
func marked(marks []bool) []int {
	count := 0
	for _, mark := range marks {
		if mark {
			count++
		}
	}
	positions := make([]int, 0, count)
	for i, mark := range marks {
		if mark {
			positions = append(positions, i)
		}
	}
	return positions
}

// A Stretch is some consecutive terms: the listed Inputs as they are, or if there are none, effects to encode.
type Stretch struct {
	Inputs  []int
	encoded Side
}

// Width returns the number of terms, which is known once the side has learned its levels.
func (s *Stretch) Width() int { return len(s.Inputs) + s.encoded.Width() }

// Split sets apart the terms that are plain inputs for which apart is true. It
// returns the side without them, which shares what it learns with p, and how the two interleave.
func (p Placed) Split(apart func(input int) bool) (rest Placed, stretches []Stretch) {
	side := *p.Side
	side.Effects = nil
	current := func(isApart bool) *Stretch {
		if last := len(stretches) - 1; last < 0 || isApart != (stretches[last].Inputs != nil) {
			stretches = append(stretches, Stretch{encoded: Side{Variables: p.Variables}})
		}
		return &stretches[len(stretches)-1]
	}
	encode := func(effect Effect) {
		stretch := current(false)
		stretch.encoded.Effects, side.Effects = append(stretch.encoded.Effects, effect), append(side.Effects, effect)
	}
	for _, effect := range p.Effects {
		if effect.Product != nil {
			encode(effect)
		}
		for input := effect.First; input < effect.First+effect.Count; input++ {
			if apart(input) {
				stretch := current(true)
				stretch.Inputs = append(stretch.Inputs, input)
			} else {
				encode(Effect{First: input, Count: 1})
			}
		}
	}
	p.Side = &side
	return p, stretches
}
