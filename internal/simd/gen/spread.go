package main

func init() {
	family("spread", func() {
		kernel("addDeviations", "func(w float64, x, origin, sums, squares []float64)", addDeviations)
		kernel("addSubstituted", "func(x []float64, multiplier, w float64, solved, squares []float64)", addSubstituted)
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

func addSubstituted(v vector) {
	x, multiplier, w, solved, squares := base("x"), v.parameter("multiplier"), v.parameter("w"), base("solved"), base("squares")
	v.sweep(length("x"), 2, func(s step) {
		next, square := s.load(x), s.load(squares)
		v.subProduct(next, multiplier, s.load(solved))
		s.store(solved, next)
		v.addProduct(square, v.mul(w, next), next)
		s.store(squares, square)
	})
}
