package main

func init() {
	family("gaps", func() {
		kernel("addSquaredGaps", "func(x float64, y, sums []float64)", addGaps(func(v vector, sum, gap value) { v.addProduct(sum, gap, gap) }))
		kernel("addAbsoluteGaps", "func(x float64, y, sums []float64)", addGaps(func(v vector, sum, gap value) { v.accumulate(sum, v.abs(gap)) }))
	})
}

func addGaps(add func(v vector, sum, gap value)) func(vector) {
	return func(v vector) {
		x, y, sums := v.parameter("x"), base("y"), base("sums")
		v.sweep(length("sums"), 2, func(s step) {
			sum := s.load(sums)
			add(v, sum, v.sub(x, s.load(y)))
			s.store(sums, sum)
		})
	}
}
