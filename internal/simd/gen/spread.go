package main

func init() {
	family("spread", func() {
		kernel("addDeviations", "func(w float64, x, origin, sums, squares []float64)", addDeviations)
	})
}

func addDeviations(v vector) {
	w, x, origin, sums, squares := v.parameter("w"), base("x"), base("origin"), base("sums"), base("squares")
	v.sweep(length("x"), 2, func(s step) {
		deviation, square := v.sub(s.load(x), s.load(origin)), s.load(squares)
		weighted := v.mul(w, deviation)
		s.store(sums, v.add(weighted, s.load(sums)))
		v.addProduct(square, weighted, deviation)
		s.store(squares, square)
	})
}
