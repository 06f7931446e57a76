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

// Distances between rows of allele counts are summed over pairs of variants. A
// row's counts a and b at a pair make the byte PairFirst·a + PairSecond·b. The
// nine bytes differ in their low four bits, which index a table of 16
// distances, and by at least 2, so eight times the byte is where its own table lies.
const (
	PairFirst  = 3
	PairSecond = 9

	// DistanceStrip is the number of rows whose bytes for one pair lie together and make a step.
	DistanceStrip = 128
	// DistanceRows is the number of rows that are compared with a strip at a time.
	DistanceRows = 8
	// MostDistanceSteps is the most steps that a group may have.
	MostDistanceSteps = 1<<16/8 - 1
)

var pairDistances = func() (tables [256]byte) {
	for left := range 9 {
		for right := range 9 {
			a, b := left%3-right%3, left/3-right/3
			tables[8*PairFirst*left+PairFirst*right&15] = byte(a*a + b*b)
		}
	}
	return tables
}()

// A DistanceTile holds weighted squared distances from DistanceRows rows to the rows of a strip.
type DistanceTile struct {
	Sums   [DistanceRows * DistanceStrip]float64
	counts [DistanceRows * DistanceStrip]uint16
}

// Add adds to the sums. The strips left and right hold groups of steps: group g
// has steps[g] of them, at least one, and its distances count weights[g] times.
// The rows compared with right are those from the start of left.
func (t *DistanceTile) Add(left, right []byte, steps []int, weights []float64) {
	total := 0
	for _, count := range steps {
		total += count
	}
	if total > 0 {
		left, right = left[:(total-1)*DistanceStrip+DistanceRows], right[:total*DistanceStrip]
		addDistances(left, right, steps, weights[:len(steps)], &pairDistances, &t.counts, &t.Sums)
	}
}

func addDistancesGo(left, right []byte, steps []int, weights []float64, tables *[256]byte, counts *[1024]uint16, sums *[1024]float64) {
	at := 0
	for g, count := range steps {
		clear(counts[:])
		for ; count > 0; count, at = count-1, at+DistanceStrip {
			for row, pair := range left[at : at+DistanceRows] {
				table, out := (*[16]byte)(tables[8*int(pair):]), (*[DistanceStrip]uint16)(counts[row*DistanceStrip:])
				for k, other := range (*[DistanceStrip]byte)(right[at:]) {
					out[k] += uint16(table[other&15])
				}
			}
		}
		for k, distance := range counts {
			sums[k] += weights[g] * float64(distance)
		}
	}
}
