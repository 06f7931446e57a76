package simd

// Genotype calls are packed four to a byte, the first in the lowest two bits.
// A table of four values says what each code stands for.

// callsInWord is the number of calls that the kernels decode at a time.
const callsInWord = 32

// AddCalls adds values[k][code] to sumᵢ for each variant k, where code is call i of packed[starts[k]:].
func AddCalls(sum []float64, packed []byte, starts []int, values [][4]float64) {
	if len(starts) == 0 {
		return
	}
	for k, start := range starts {
		_, _ = packed[start:][:(len(sum)+3)/4], values[k]
	}
	whole := len(sum) &^ (callsInWord - 1)
	addCalls(sum[:whole], packed, starts, values)
	addCallsGo(sum[whole:], packed[whole/4:], starts, values)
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
	calls = calls[:(len(x)+3)/4]
	whole := len(x) &^ (callsInWord - 1)
	return dotCalls(calls, values, x[:whole]) + dotCallsGo(calls[whole/4:], values, x[whole:])
}

func dotCallsGo(calls []byte, values *[4]float64, x []float64) (sum float64) {
	for i, v := range x {
		sum += values[calls[i>>2]>>(i&3*2)&3] * v
	}
	return sum
}
