package formula

import "slices"

// Unseen says what an encoder does with a level that it has not learned.
type Unseen bool

// The ways to treat an unseen level.
const (
	RefuseUnseen  Unseen = false
	AverageUnseen Unseen = true
)

// A Plan is a learned side made ready to encode cells. It may be shared.
type Plan struct {
	side         Placed
	unseen       Unseen
	steps        []step
	width        int
	dictionaries []dictionary // one for each variable
	overflows    bool         // whether finite variables can give a column that is not
}

// A step fills the columns [at, at+width): with an effect's product, or else
// with the inputs from input on, which lie side by side in the cells.
type step struct {
	at, width int
	product   []Coding
	input     int
	numeric   bool // every variable of the product is Numeric
}

// NewPlan readies a side that is placed among the cells.
func NewPlan(side Placed, unseen Unseen) *Plan {
	p := &Plan{side: side, unseen: unseen, dictionaries: make([]dictionary, len(side.Variables))}
	for i := range side.Variables {
		if v := &side.Variables[i]; v.Kind == Factor {
			p.dictionaries[i] = newDictionary(v)
		}
	}
	for _, effect := range side.Effects {
		if effect.Product != nil {
			p.addProduct(effect)
		}
		for input := range effect.Count {
			p.addInput(effect.First + input)
		}
	}
	return p
}

func (p *Plan) addProduct(effect Effect) {
	s := step{at: p.width, width: p.side.width(effect), product: effect.Product, numeric: true}
	numbers := 0
	for _, coding := range effect.Product {
		kind := p.side.Variables[coding.Variable].Kind
		s.numeric = s.numeric && kind == Numeric
		if kind != Factor {
			numbers++
			p.overflows = p.overflows || numbers > 1 || kind != Numeric
		}
	}
	if s.width > 0 {
		p.steps = append(p.steps, s)
		p.width += s.width
	}
}

func (p *Plan) addInput(input int) {
	columns := p.side.Columns.Numbers
	p.width++
	if len(p.steps) > 0 {
		last := &p.steps[len(p.steps)-1]
		if last.product == nil && last.input+last.width == input && columns[last.input]+last.width == columns[input] {
			last.width++
			return
		}
	}
	p.steps = append(p.steps, step{at: p.width - 1, width: 1, input: input})
}

// Width returns the number of columns that the plan gives.
func (p *Plan) Width() int { return p.width }

// Entries returns how many of a row's columns may be other than 0, when each factor has one level.
func (p *Plan) Entries() int {
	total := 0
	for _, s := range p.steps {
		entries := s.width
		for _, coding := range s.product {
			if v := &p.side.Variables[coding.Variable]; v.Kind == Factor {
				entries /= v.width() - coding.Skip
			}
		}
		total += entries
	}
	return total
}

// Sparse reports whether the columns are many and mostly 0, so that compressed rows suit them.
func (p *Plan) Sparse() bool {
	entries := p.Entries()
	zeros := p.width - entries
	return zeros > 500 && p.width > 4*entries || zeros > 120 && p.width > 12*entries
}

// stepOf returns the step that fills a column.
func (p *Plan) stepOf(column int) step {
	return p.steps[slices.IndexFunc(p.steps, func(s step) bool { return column < s.at+s.width })]
}
