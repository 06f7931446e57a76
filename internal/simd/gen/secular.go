package main

import . "github.com/mmcloughlin/avo/build"

func init() {
	family("secular", func() {
		kernel("poleSums", "func(poles, z []float64, origin, offset float64) (sum, slope float64)", poleSums)
		kernel("poleQuotients", "func(dst, poles, z []float64, origin, offset float64)", poleQuotients)
		kernel("gapRatios", "func(poles, origins, offsets []float64, x float64) float64", gapRatios)
	})
}

func poleSums(v vector) {
	poles, z, origin, offset := base("poles"), base("z"), v.parameter("origin"), v.parameter("offset")
	sum, slope := v.zero(), v.zero()
	v.sweep(length("poles"), 1, func(s step) {
		weight := s.load(z)
		quotient := s.trim(v.div(weight, v.sub(v.sub(s.load(poles), origin), offset)))
		v.addProduct(sum, weight, quotient)
		v.addProduct(slope, quotient, quotient)
	})
	v.result(0, v.total(sum))
	v.result(1, v.total(slope))
}

func poleQuotients(v vector) {
	dst, poles, z, origin, offset := base("dst"), base("poles"), base("z"), v.parameter("origin"), v.parameter("offset")
	v.sweep(length("dst"), 1, func(s step) { s.store(dst, v.div(s.load(z), v.sub(v.sub(s.load(poles), origin), offset))) })
}

func gapRatios(v vector) {
	poles, origins, offsets, x := base("poles"), base("origins"), base("offsets"), v.parameter("x")
	product := v.constant(1)
	v.sweep(length("poles"), 1, func(s step) {
		ratio := v.div(v.add(v.sub(s.load(origins), x), s.load(offsets)), v.sub(s.load(poles), x))
		if s.mask != nil {
			ratio = v.choose(s.mask, ratio, v.constant(1))
		}
		VMULPD(ratio, product, product)
	})
	v.result(0, v.fold(VMULPD, product))
}
