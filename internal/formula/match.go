package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
)

// Match finds a saved side's inputs among the columns of new data. alleles are
// those of the table's leading columns, if they are variants.
func (s *Side) Match(catalog *Catalog, alleles [][2]string) (Placed, error) {
	placed := Placed{Side: s}
	if err := s.checkVariantsPresent(catalog); err != nil {
		return placed, err
	}
	if err := s.checkCovariatesPresent(catalog, alleles); err != nil {
		return placed, err
	}
	var err error
	if placed.Columns.Numbers, err = catalog.findDistinct(s.Numbers); err != nil {
		return placed, err
	}
	if placed.Columns.Texts, err = catalog.findDistinct(s.Texts); err != nil {
		return placed, err
	}
	for input, column := range placed.Columns.Numbers {
		_, wasDate := slices.BinarySearch(s.Dates, input)
		switch kind := catalog.schema.Columns[column].Kind; {
		case wasDate && kind == data.Number:
			return placed, catalog.fault(column, "it holds numbers, but the model was fitted to dates", "write them as dates, such as 2024-03-31")
		case !wasDate && kind == data.Date:
			return placed, catalog.fault(column, "it holds dates, but the model was fitted to numbers", "")
		}
	}
	return placed, placed.matchAlleles(catalog, alleles)
}

// findDistinct finds a different column for each name.
func (c *Catalog) findDistinct(names []string) ([]int, error) {
	columns := make([]int, len(names))
	taken := make([]bool, len(c.schema.Columns))
	for i, name := range names {
		column, err := c.Find(name)
		if err != nil {
			return nil, err
		}
		if taken[column] {
			other := names[slices.Index(columns, column)]
			return nil, c.fault(column, fmt.Sprintf("it cannot stand for both of the model's columns %q and %q", other, name), "")
		}
		columns[i], taken[column] = column, true
	}
	return columns, nil
}

func (s *Side) checkVariantsPresent(catalog *Catalog) error {
	var absent []string
	for _, name := range s.Numbers[:len(s.Alleles)] {
		if !catalog.has(name) {
			absent = append(absent, name)
		}
	}
	if absent == nil {
		return nil
	}
	return &data.Error{
		File:   catalog.schema.Name,
		Cause:  fmt.Sprintf("it lacks %d of the model's %d variants (%s)", len(absent), len(s.Alleles), Some(absent)),
		Remedy: "impute them, or fit the model to the variants that both filesets have",
	}
}

// checkCovariatesPresent explains a column that genotypes alone cannot supply.
func (s *Side) checkCovariatesPresent(catalog *Catalog, alleles [][2]string) error {
	for _, name := range slices.Concat(s.Numbers[len(s.Alleles):], s.Texts) {
		if len(s.Alleles) > 0 && alleles != nil && !catalog.has(name) {
			return &data.Error{File: catalog.schema.Name, Cause: fmt.Sprintf("the model needs the covariate %q", name), Remedy: "give a table that has it with --targets"}
		}
	}
	return nil
}

// matchAlleles marks the variants that are stored with their alleles the other way round.
func (p *Placed) matchAlleles(catalog *Catalog, alleles [][2]string) error {
	// PLINK writes 0, or a period, for an allele that it has not seen.
	same := func(a, b string) bool { return strings.EqualFold(a, b) || a == "0" || b == "0" || a == "." || b == "." }
	var clashes []string
	for input, trained := range p.Alleles {
		column := p.Columns.Numbers[input]
		if column >= len(alleles) {
			continue
		}
		found := alleles[column]
		switch crossed := strings.EqualFold(found[0], trained[1]) && found[0] != "0" || strings.EqualFold(found[1], trained[0]) && found[1] != "0"; {
		case found == trained, !crossed && same(found[0], trained[0]) && same(found[1], trained[1]):
		case same(found[0], trained[1]) && same(found[1], trained[0]):
			if p.Swapped == nil {
				p.Swapped = make([]bool, len(p.Numbers))
			}
			p.Swapped[input] = true
		default:
			clashes = append(clashes, fmt.Sprintf("%s is %s/%s and not %s/%s", p.Numbers[input], found[0], found[1], trained[0], trained[1]))
		}
	}
	if clashes == nil {
		return nil
	}
	return &data.Error{
		File:   catalog.schema.Name,
		Cause:  fmt.Sprintf("the alleles are not the model's in %d of its variants (%s)", len(clashes), Some(clashes)),
		Remedy: "put both filesets on the same strand and reference",
	}
}

// Some joins the first few items of a list for a message, and counts the rest.
func Some(items []string) string {
	const shown = 12
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
