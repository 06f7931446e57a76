package simd

// Genotype calls are packed four to a byte, the first in the lowest two bits.
// A table of four values says what each code stands for.

// AddCalls adds values[k][code] to sumᵢ for each variant k, where code is call i of packed[starts[k]:].
func AddCalls(sum []float64, packed []byte, starts []int, values [][4]float64) {
	addCallsGo(sum, packed, starts, values)
}

func addCallsGo(sum []float64, packed []byte, starts []int, values [][4]float64) {
	for k, start := range starts {
		calls, table := packed[start:], &values[k]
		for i := range sum {
			sum[i] += table[calls[i>>2]>>(i&3*2)&3]
		}
	}
}

// DotCalls returns Σ values[call i]·xᵢ.
func DotCalls(calls []byte, values *[4]float64, x []float64) float64 {
	return dotCallsGo(calls, values, x)
}

func dotCallsGo(calls []byte, values *[4]float64, x []float64) (sum float64) {
	for i, v := range x {
		sum += values[calls[i>>2]>>(i&3*2)&3] * v
	}
	return sum
}
