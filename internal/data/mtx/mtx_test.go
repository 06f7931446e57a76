package mtx

import (
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

const banner = magic + " matrix "

// The columns are those that scipy.io.mmread gives.
var samples = map[string][][]float64{
	"coordinate real general\n% note\n\n2 3 3\n2 3 1.5\n1 1 -2\n2 3 1\n": {{-2, 0}, {0, 0}, {0, 2.5}},
	"coordinate pattern symmetric\n2 2 2\n1 1\n2 1":                      {{1, 1}, {1, 0}},
	"Coordinate Integer Skew-Symmetric\r\n2 2 1\r\n2 1 3\r\n":            {{0, 3}, {-3, 0}},
	"array real general\n3 2\n1\n2\n3\n4\n5\n6\n":                        {{1, 2, 3}, {4, 5, 6}},
	"array real symmetric\n2 2\n1\n2\n3\n":                               {{1, 2}, {2, 3}},
	"array integer skew-symmetric\n3 3\n1\n2\n3\n":                       {{0, 1, 2}, {-1, 0, 3}, {-2, -3, 0}},
}

func TestRead(t *testing.T) {
	for contents, want := range samples {
		datatest.ExpectNumbers(t, data.File(datatest.Write(t, "m.mtx", banner+contents)), want...)
	}
}

func TestRefusals(t *testing.T) {
	const general = banner + "coordinate real general\n"
	for contents, cause := range map[string]string{
		"1 2 3\n":                                         "not a Matrix Market file",
		banner + "coordinate complex general\n":           "complex",
		banner + "array real symmetric\n2 3\n":            "square",
		banner + "array real general\n900000 900000\n1\n": "cut short",
		general:                       "cut short",
		general + "2 2 2\n1 1 1\n":    "cut short",
		general + "2 2 1\n3 1 1\n":    `m.mtx:3: "3" is not an index`,
		general + "2 2 1\n1 1 1 1\n":  "follows",
		general + "2 99999999999 0\n": "limits",
	} {
		datatest.ExpectError(t, datatest.Try(data.File(datatest.Write(t, "m.mtx", contents))), "m.mtx", cause)
	}
}

func FuzzFile(f *testing.F) {
	var seeds []string
	for contents := range samples {
		seeds = append(seeds, banner+contents)
	}
	datatest.Fuzz(f, ".mtx", seeds...)
}
