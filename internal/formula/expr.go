package formula

import (
	"iter"
	"math"
)

// Op is an operation on numbers.
type Op string

// The operations. Input and Constant have no arguments, the next five have two and the rest have one.
const (
	Input    Op = "input"
	Constant Op = "constant"
	Add      Op = "+"
	Subtract Op = "-"
	Multiply Op = "*"
	Divide   Op = "/"
	Power    Op = "^"
	Negate   Op = "negate"
	Log      Op = "log"
	Log1p    Op = "log1p"
	Log2     Op = "log2"
	Log10    Op = "log10"
	Exp      Op = "exp"
	Sqrt     Op = "sqrt"
	Abs      Op = "abs"
	Sin      Op = "sin"
	Cos      Op = "cos"
)

// An Expr is arithmetic on a side's numeric inputs.
type Expr struct {
	Op    Op      `json:"op"`
	Input int     `json:"input,omitempty"` // for Input: the position in Side.Numbers
	Value float64 `json:"value,omitempty"` // for Constant
	Args  []*Expr `json:"args,omitempty"`
}

// function returns the operation of one argument, or nil if op is not one.
func (op Op) function() func(float64) float64 {
	switch op {
	case Negate:
		return func(x float64) float64 { return -x }
	case Log:
		return math.Log
	case Log1p:
		return math.Log1p
	case Log2:
		return math.Log2
	case Log10:
		return math.Log10
	case Exp:
		return math.Exp
	case Sqrt:
		return math.Sqrt
	case Abs:
		return math.Abs
	case Sin:
		return math.Sin
	case Cos:
		return math.Cos
	}
	return nil
}

// operator returns the operation of two arguments, or nil if op is not one.
func (op Op) operator() func(x, y float64) float64 {
	switch op {
	case Add:
		return func(x, y float64) float64 { return x + y }
	case Subtract:
		return func(x, y float64) float64 { return x - y }
	case Multiply:
		return func(x, y float64) float64 { return x * y }
	case Divide:
		return func(x, y float64) float64 { return x / y }
	case Power:
		return power
	}
	return nil
}

// inputs yields the inputs that x reads, with repeats. x may be nil.
func (x *Expr) inputs() iter.Seq[int] {
	return func(yield func(int) bool) {
		x.leaves(func(leaf *Expr) bool { return yield(leaf.Input) })
	}
}

// leaves visits the Input nodes until visit returns false.
func (x *Expr) leaves(visit func(*Expr) bool) bool {
	if x == nil {
		return true
	}
	for _, arg := range x.Args {
		if !arg.leaves(visit) {
			return false
		}
	}
	return x.Op != Input || visit(x)
}

// power returns xʸ. A whole power is worked out in double-double and rounded
// once, since ill-conditioned polynomials magnify the last bit of their terms.
func power(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	if y != math.Trunc(y) || y == 0 || math.Abs(y) > 1024 {
		return math.Pow(x, y)
	}
	hi, lo := 1.0, 0.0
	baseHi, baseLo := x, 0.0
	for n := int(math.Abs(y)); ; n >>= 1 {
		if n&1 == 1 {
			hi, lo = extendedProduct(hi, lo, baseHi, baseLo)
		}
		if n == 1 {
			break
		}
		baseHi, baseLo = extendedProduct(baseHi, baseLo, baseHi, baseLo)
	}
	if size := math.Abs(hi); !(size > 1e-280 && size < 1e280) {
		return math.Pow(x, y)
	}
	if y > 0 {
		return hi
	}
	inverse := 1 / hi
	return inverse + inverse*(math.FMA(-inverse, hi, 1)-inverse*lo)
}

// extendedProduct multiplies two double-double numbers.
func extendedProduct(aHi, aLo, bHi, bLo float64) (hi, lo float64) {
	product := float64(aHi * bHi)
	rest := math.FMA(aHi, bHi, -product) + (aHi*bLo + aLo*bHi)
	hi = product + rest
	return hi, rest - (hi - product)
}
