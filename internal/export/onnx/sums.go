package onnx

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/formula"
)

// A follower works a recipe into a graph. A value for each row is a vector.
type follower struct {
	*graph
	*recipe.Recipe
	unfilled, filled value   // the numeric inputs
	choices          []value // of each selector
}

// none stands for recipe.None. It is so far below 0 that any cell worked out from it is too.
const none = -1 << 32

func choice(c int) int64 {
	if c == recipe.None {
		return none
	}
	return int64(c)
}

// follow declares a recipe's inputs and works out its selectors.
func follow(g *graph, r *recipe.Recipe) *follower {
	f := &follower{graph: g, Recipe: r, unfilled: numbersInput}
	numbers, texts := len(r.Inputs.Numbers), len(r.Inputs.Texts)
	if numbers > 0 || texts == 0 { // a model of no inputs still needs to be told the rows
		g.input(numbersInput, doubleType, numbers)
	}
	if texts > 0 {
		g.input(textsInput, stringType, texts)
	}
	for i := 0; numbers > 0 && i < len(r.Missing.Numbers()); i++ {
		tokens := slices.Repeat(r.Missing.Numbers()[i:i+1], numbers)
		for _, date := range r.Inputs.Dates {
			tokens[date] = math.NaN()
		}
		f.unfilled = g.apply("Where", g.apply("Equal", f.unfilled, g.vector(tokens)), g.number(math.NaN()), f.unfilled)
	}
	if f.filled = f.unfilled; len(r.Inputs.Means) > 0 {
		means := slices.Repeat([]float64{math.NaN()}, numbers)
		copy(means, r.Inputs.Means)
		f.filled = g.apply("Where", g.isNumber(f.unfilled), f.unfilled, g.vector(means))
	}
	for i := range r.Selectors {
		if s := &r.Selectors[i]; s.Expr == nil {
			f.choices = append(f.choices, f.bySpelling(s))
		} else {
			f.choices = append(f.choices, f.byRange(s))
		}
	}
	return f
}

// isNumber is false for NaN. Runtimes were slow to offer IsNaN for doubles.
func (g *graph) isNumber(x value) value { return g.apply("Equal", x, x) }

func (f *follower) bySpelling(s *recipe.Selector) value {
	keys := slices.Compact(slices.Sorted(slices.Values(f.Missing.Texts())))
	choices := slices.Repeat([]int64{choice(s.Missing)}, len(keys))
	for _, spelling := range s.Spellings {
		keys, choices = append(keys, spelling.Text), append(choices, int64(spelling.Choice))
	}
	return f.applyWith("LabelEncoder", []value{f.columns(textsInput, f.index(int64(s.Text)))},
		textsAttribute("keys_strings", keys), wholesAttribute("values_int64s", choices), wholeAttribute("default_int64", choice(s.Unseen)))
}

// byRange finds the first range that does not end below the value, by bisection.
func (f *follower) byRange(s *recipe.Selector) value {
	x := f.expression(s.Expr, s.Filled)
	size := 1 << bits.Len(uint(len(s.Ranges)))
	lows, highs := slices.Repeat([]float64{math.NaN()}, size), slices.Repeat([]float64{math.Inf(1)}, size)
	choices := make([]int64, size)
	for i, r := range s.Ranges {
		lows[i], highs[i], choices[i] = r.Low, r.High, int64(r.Choice)
	}
	ends, found := f.vector(highs), f.index(0)
	for step := int64(size / 2); step > 0; step /= 2 {
		beyond := f.apply("Greater", x, f.apply("Gather", ends, f.apply("Add", found, f.index(step-1))))
		found = f.apply("Where", beyond, f.apply("Add", found, f.index(step)), found)
	}
	low := f.apply("Gather", f.vector(lows), found)
	within := f.apply("Or", f.apply("Greater", x, low), f.apply("Equal", x, low))
	other := f.apply("Where", f.isNumber(x), f.index(choice(s.Unseen)), f.index(choice(s.Missing)))
	return f.apply("Where", within, f.apply("Gather", f.indices(choices...), found), other)
}

// lookUp returns the row of a table that some selectors pick. The table has cells × shape values, and None gives NaN.
func (f *follower) lookUp(selectors []int, table []float64, shape ...int64) value {
	cell, cells := f.index(0), int64(1)
	for _, selector := range selectors {
		cell = f.apply("Add", cell, f.apply("Mul", f.choices[selector], f.index(cells)))
		cells *= int64(f.Selectors[selector].Count)
	}
	padded := slices.Concat(table, slices.Repeat([]float64{math.NaN()}, len(table)/int(cells)))
	cell = f.apply("Where", f.apply("Less", cell, f.index(0)), f.index(cells), cell)
	return f.apply("Gather", f.numbers(padded, append([]int64{cells + 1}, shape...)...), cell)
}

var operators = map[formula.Op]string{
	formula.Add: "Add", formula.Subtract: "Sub", formula.Multiply: "Mul", formula.Divide: "Div", formula.Power: "Pow",
	formula.Negate: "Neg", formula.Log: "Log", formula.Exp: "Exp", formula.Sqrt: "Sqrt", formula.Abs: "Abs", formula.Sin: "Sin",
}

// expression returns x, from inputs whose missing values are filled or not.
func (f *follower) expression(x *formula.Expr, filled bool) value {
	var args []value
	for _, arg := range x.Args {
		args = append(args, f.expression(arg, filled))
	}
	switch x.Op {
	case formula.Input:
		if filled {
			return f.columns(f.filled, f.index(int64(x.Input)))
		}
		return f.columns(f.unfilled, f.index(int64(x.Input)))
	case formula.Constant:
		return f.vector([]float64{x.Value})
	case recipe.PastKnot:
		s := &f.Selectors[x.Input]
		return f.apply("Sub", f.expression(s.Expr, filled), f.lookUp([]int{x.Input}, s.Origins))
	case formula.Log2:
		return f.apply("Div", f.apply("Log", args[0]), f.number(math.Ln2))
	case formula.Log10:
		return f.apply("Div", f.apply("Log", args[0]), f.number(math.Ln10))
	case formula.Cos:
		return f.cos(args[0])
	case formula.Log1p: // log(u)·x/(u − 1) for u = 1 + x undoes the rounding of u (Goldberg, 1991, theorem 4)
		u := f.apply("Add", args[0], f.number(1))
		mended := f.apply("Mul", f.apply("Log", u), f.apply("Div", args[0], f.apply("Sub", u, f.number(1))))
		return f.apply("Where", f.apply("Equal", u, f.number(1)), args[0], mended)
	}
	return f.apply(operators[x.Op], args...)
}

// cos is 1 − 2·sin²(x/2), since runtimes have Sin for doubles but not always Cos.
func (g *graph) cos(x value) value {
	sin := g.apply("Sin", g.apply("Mul", x, g.number(0.5)))
	return g.apply("Sub", g.number(1), g.apply("Mul", g.apply("Mul", sin, sin), g.number(2)))
}

// A batch is summands that are products of equally many inputs. They share one product of
// matrices, since runtimes are slow to load a graph that has nodes for each of thousands.
type batch struct {
	inputs  [][]int64 // for each place in the product, each summand's input
	weights []float64
}

// factorsOf returns the inputs whose product x is, or nil if it is anything else.
func factorsOf(x *formula.Expr) []int64 {
	if x.Op == formula.Input {
		return []int64{int64(x.Input)}
	}
	if x.Op == formula.Multiply {
		if left, right := factorsOf(x.Args[0]), factorsOf(x.Args[1]); left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// sums returns the recipe's sums, as a matrix with a column for each.
func (f *follower) sums() value {
	width, rows := int64(len(f.Constants)), numbersInput
	if len(f.Inputs.Texts) > 0 {
		rows = textsInput
	}
	rows = f.apply("Gather", f.apply("Shape", rows), f.indices(0))
	total := f.apply("Expand", f.vector(f.Constants), f.applyWith("Concat", []value{rows, f.indices(width)}, wholeAttribute("axis", 0)))
	var batches []batch // by the number of inputs, from 1
	for _, s := range f.Summands {
		var part value
		if s.Selectors != nil {
			part = f.lookUp(s.Selectors, s.Weights.Data, width)
		} else if inputs := factorsOf(s.Value); inputs == nil {
			part = f.vector(s.Weights.Data)
		} else {
			for len(batches) < len(inputs) {
				batches = append(batches, batch{inputs: make([][]int64, len(batches)+1)})
			}
			b := &batches[len(inputs)-1]
			for place, input := range inputs {
				b.inputs[place] = append(b.inputs[place], input)
			}
			b.weights = append(b.weights, s.Weights.Data...)
			continue
		}
		if s.Value != nil {
			part = f.apply("Mul", part, f.asColumn(f.expression(s.Value, true)))
		}
		total = f.apply("Add", total, part)
	}
	for _, b := range batches {
		if b.weights == nil {
			continue
		}
		product := f.columns(f.filled, f.indices(b.inputs[0]...))
		for _, inputs := range b.inputs[1:] {
			product = f.apply("Mul", product, f.columns(f.filled, f.indices(inputs...)))
		}
		total = f.apply("Add", total, f.apply("MatMul", product, f.numbers(b.weights, int64(len(b.inputs[0])), width)))
	}
	return total
}
