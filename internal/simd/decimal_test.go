package simd

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// layOut joins cells with digits, which a kernel must not take for theirs.
func layOut(cells []string) (text []byte, starts, ends []int32) {
	text = []byte(strings.Repeat("7", DecimalMargin))
	for _, cell := range cells {
		starts = append(starts, int32(len(text)))
		text = append(text, cell...)
		ends = append(ends, int32(len(text)))
		text = append(text, "-9."[len(starts)%3])
	}
	return text, starts, ends
}

var plainDecimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)$`)

// checkDecimals compares with strconv, and returns how many decimals were left unread.
func checkDecimals(t *testing.T, cells []string, exponents []int32) (unread int) {
	t.Helper()
	text, starts, ends := layOut(cells)
	values, sawNaN := make([]float64, len(cells)), false
	all := ParseDecimals(values, text, starts, ends, exponents, '.')
	for i, cell := range cells {
		plain := plainDecimal.MatchString(cell)
		if math.IsNaN(values[i]) {
			if sawNaN = true; plain {
				unread++
			}
			continue
		}
		if exponents != nil {
			cell += fmt.Sprint("e", exponents[i])
		}
		if want, _ := strconv.ParseFloat(cell, 64); !plain || math.Float64bits(want) != math.Float64bits(values[i]) {
			t.Fatalf("%q was read as %v, want %v", cell, values[i], want)
		}
	}
	if all == sawNaN {
		t.Fatalf("all = %v for %q", all, cells)
	}
	return unread
}

func TestParseDecimalsRoundsAsStrconv(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		for digits := 1; digits <= 19; digits++ {
			cells, exponents := make([]string, 1003), make([]int32, 1003)
			for i := range cells {
				cell := fmt.Sprintf("%019d", random.Uint64N(1e19))[19-digits:]
				if mark := random.IntN(min(digits, 12) + 1); digits > 12 || i%4 > 0 {
					cell = "00"[:i%3] + cell[:mark] + "." + cell[mark:]
				}
				cells[i], exponents[i] = []string{"", "-", "+"}[random.IntN(3)]+cell, random.Int32N(500)-250
			}
			// Only exact ties may be left, and they are rare.
			if unread := checkDecimals(t, cells, nil) + checkDecimals(t, cells, exponents); unread > 10 {
				t.Errorf("%d numbers of %d digits were left unread", unread, digits)
			}
		}
	})
}

var awkwardCells = []string{
	"", "-", "+", ".", "-.", "1..2", "1.2.3", "--1", "1-", "1e5", " 1", "1 ", "0x1", ":", "/", "\x00", "1\xb0", "-0", "0.0", "5.", ".5",
	"9007199254740993", "9999999999999999999", "10000000000000000000", "18446744073709551617", "0.0000000000000000000001",
	"1.2345678.90123456789", "x23456789012345678901234", "x000000000000000000000001", strings.Repeat("0", 8193),
}

func FuzzParseDecimals(f *testing.F) {
	for i, cell := range awkwardCells {
		f.Add(cell, int32(i*i*(i%3-1)))
	}
	f.Fuzz(func(t *testing.T, cell string, exponent int32) {
		best := level
		defer func() { level = best }()
		var unread []int
		for level = portable; level <= best; level++ {
			cells := []string{"1", cell, "-2.5", cell, "", "3", cell, cell, cell}
			exponents := []int32{0, exponent, 0, -exponent, 0, 0, exponent % 300, 0, exponent}
			unread = append(unread, checkDecimals(t, cells, nil)+checkDecimals(t, cells, exponents))
			if unread[level] != unread[portable] {
				t.Errorf("%s left %d of %q unread, and its twin %d", Name(), unread[level], cell, unread[portable])
			}
		}
	})
}

func TestPowersOfTenAreGoodTo96Bits(t *testing.T) {
	for k := -largestPower; k <= largestPower; k++ {
		power := powersOfTen()[(unitScale+k*scalePerPower)/negativeScale]
		exact, _ := new(big.Rat).SetString(fmt.Sprint("1e", k))
		sum := new(big.Rat).Add(new(big.Rat).SetFloat64(power[0]), new(big.Rat).SetFloat64(power[1]))
		if relative, _ := sum.Quo(sum.Sub(sum, exact), exact).Float64(); math.Abs(relative) > 0x1p-96 {
			t.Errorf("10^%d has a relative error of %g", k, relative)
		}
	}
}

func BenchmarkParseDecimals(b *testing.B) {
	for _, precision := range []int{6, -1} {
		random, cells := rand.New(rand.NewPCG(7, 8)), make([]string, 4096)
		for i := range cells {
			cells[i] = strconv.FormatFloat(random.NormFloat64(), 'f', precision, 64)
		}
		text, starts, ends := layOut(cells)
		values := make([]float64, len(cells))
		b.Run(fmt.Sprint(precision), func(b *testing.B) {
			for b.Loop() {
				ParseDecimals(values, text, starts, ends, nil, '.')
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(cells)), "ns/cell")
		})
	}
}
