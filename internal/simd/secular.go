package simd

// These kernels serve the secular equation of a rank-one update. A root λ is held
// as origin + offset, where origin is the nearest pole, so that each difference
// poleᵢ − λ = (poleᵢ − origin) − offset has a small relative error.

// PoleSums returns Σ zᵢ²/(poleᵢ − λ) and its derivative in λ.
func PoleSums(poles, z []float64, origin, offset float64) (sum, slope float64) {
	return poleSums(poles, fit(z, poles), origin, offset)
}

// PoleQuotients sets dstᵢ = zᵢ/(poleᵢ − λ).
func PoleQuotients(dst, poles, z []float64, origin, offset float64) {
	poleQuotients(dst, fit(poles, dst), fit(z, dst), origin, offset)
}

// GapRatios returns Π (λⱼ − x)/(poleⱼ − x).
func GapRatios(poles, origins, offsets []float64, x float64) float64 {
	return gapRatios(poles, fit(origins, poles), fit(offsets, poles), x)
}

func poleSumsGo(poles, z []float64, origin, offset float64) (sum, slope float64) {
	for i, pole := range poles {
		quotient := z[i] / (pole - origin - offset)
		sum += z[i] * quotient
		slope += quotient * quotient
	}
	return sum, slope
}

func poleQuotientsGo(dst, poles, z []float64, origin, offset float64) {
	for i := range dst {
		dst[i] = z[i] / (poles[i] - origin - offset)
	}
}

func gapRatiosGo(poles, origins, offsets []float64, x float64) float64 {
	product := 1.0
	for j, pole := range poles {
		product *= (origins[j] - x + offsets[j]) / (pole - x)
	}
	return product
}
