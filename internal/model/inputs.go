package model

import (
	"errors"

	"github.com/ridge/ridge/internal/archive"
	"github.com/ridge/ridge/internal/formula"
)

// The encoding's lists with an item for each input are stored beside the
// manifest, since there may be millions of inputs and JSON is slow to read.
const (
	inputsList  = "inputs"
	allelesList = "alleles"
	meansArray  = "input_means"
)

// addInputs adds the encoding's long lists to a file, and returns the rest of it.
func addInputs(contents *archive.Contents, encoding formula.Encoding) *formula.Encoding {
	right := &encoding.Right
	contents.Lines(inputsList, right.Numbers)
	if len(right.Alleles) > 0 {
		alleles := make([]string, 0, 2*len(right.Alleles))
		for _, pair := range right.Alleles {
			alleles = append(alleles, pair[0], pair[1])
		}
		contents.Lines(allelesList, alleles)
	}
	if len(right.Means) > 0 {
		contents.Vector(meansArray, right.Means)
	}
	right.Numbers, right.Alleles, right.Means = nil, nil, nil
	return &encoding
}

// readInputs completes an encoding that came from a manifest.
func readInputs(r *archive.Reader, encoding *formula.Encoding) {
	if encoding == nil {
		r.Fail(errors.New("it has no encoding"))
		return
	}
	right := &encoding.Right
	right.Numbers = r.Lines(inputsList)
	if r.Has(allelesList) {
		alleles := r.Lines(allelesList)
		right.Alleles = make([][2]string, len(alleles)/2)
		for j := range right.Alleles {
			right.Alleles[j] = [2]string(alleles[2*j:])
		}
	}
	if r.Has(meansArray) {
		right.Means = r.Vector(meansArray, archive.Any)
	}
}
