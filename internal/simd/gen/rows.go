package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("rows", func() {
		kernel("dotRows", "func(out, a *T, stride int, x []T)", func(v vector) { v.sweepRows(true, false) })
		kernel("addRows", "func(y []T, a *T, stride int, factors *T)", func(v vector) { v.sweepRows(false, true) })
		kernel("dotAndAddRows", "func(out, a *T, stride int, x, y []T, factors *T)", func(v vector) { v.sweepRows(true, true) })
	})
}

// rowGroup is the number of rows that share one sweep of x and y.
const rowGroup = 4

// prefetchBytes is how far ahead of itself a row is fetched: further along a long row, and among the rows after a short one.
const prefetchBytes = 4096

// sweepRows adds a·x to out if dots is set, and aᵀ·factors to y if adds is.
func (v vector) sweepRows(dots, adds bool) {
	rows, stride := []reg.Register{integer("a")}, v.stride("stride")
	for len(rows) < rowGroup {
		next := copyOf(rows[len(rows)-1])
		ADDQ(stride, next)
		rows = append(rows, next)
	}
	var ahead []reg.Register
	for _, row := range rows {
		if dots && !adds {
			ahead = append(ahead, copyOf(row))
			ADDQ(U32(prefetchBytes), ahead[len(ahead)-1])
		}
	}
	var x, y, n reg.Register
	var sums [2][]value
	var factors []value
	if dots {
		x, n = base("x"), length("x")
		sums = [2][]value{v.zeros(rowGroup), v.zeros(rowGroup)}
	}
	if adds {
		y, n = base("y"), length("y")
		from := integer("factors")
		for i := range rows {
			factors = append(factors, v.splat(Mem{Base: from, Disp: i * int(v.size)}))
		}
	}
	v.sweep(n, len(sums), func(s step) {
		var xs, ys value
		if dots {
			xs = s.load(x)
		}
		if adds {
			ys = s.load(y)
		}
		for _, row := range ahead {
			s.prefetch(row)
		}
		for i, row := range rows {
			a := s.load(row)
			if dots {
				v.addProduct(sums[s.slot][i], a, xs)
			}
			if adds {
				v.addProduct(ys, a, factors[i])
			}
		}
		if adds {
			s.store(y, ys)
		}
	})
	if dots {
		v.addTotals(integer("out"), sums)
	}
}

// addTotals adds the lanes of sums[0][i] and sums[1][i] to out[i].
func (v vector) addTotals(out reg.Register, sums [2][]value) {
	for i := range sums[0] {
		total, to := v.total(sums[0][i], sums[1][i]), Mem{Base: out, Disp: i * int(v.size)}
		pick(v, VADDSS, VADDSD)(to, total, total)
		pick(v, VMOVSS, VMOVSD)(total, to)
	}
}
