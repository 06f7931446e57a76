package frame

import (
	"cmp"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A bulk is the terms that are plain columns of a table's sparse matrix or
// packed genotypes. They are taken from it whole, and never read as dense blocks.
type bulk struct {
	side      formula.Placed // among the table's columns
	sparse    *data.Sparse
	genotypes *data.Genotypes

	rest      formula.Placed    // the side without the bulk's terms
	stretches []formula.Stretch // how the two interleave
}

func allelesOf(table data.Table) [][2]string {
	if genotypes, ok := table.(data.GenotypeTable); ok {
		return genotypes.Alleles()
	}
	return nil
}

// findBulk returns nil if no term can be had in bulk. A sparse matrix with
// missing or infinite values is read in blocks, where each is dealt with.
func findBulk(t team.Team, table data.Table, side formula.Placed) (b *bulk, err error) {
	b = &bulk{side: side}
	switch table := table.(type) {
	case data.GenotypeTable:
		b.genotypes, err = table.Genotypes(t.Context())
	case data.SparseTable:
		b.sparse, err = table.Sparse(t.Context())
	default:
		return nil, nil
	}
	if err != nil || b.sparse != nil && !simd.AllFinite(b.sparse.Values) {
		return nil, err
	}
	b.rest, b.stretches = side.Split(b.holds)
	if !slices.ContainsFunc(b.stretches, func(s formula.Stretch) bool { return s.Inputs != nil }) {
		return nil, nil
	}
	return b, nil
}

func (b *bulk) holds(input int) bool {
	column := b.side.Columns.Numbers[input]
	if b.sparse != nil {
		return column < b.sparse.Columns
	}
	return column < b.genotypes.Variants && input < len(b.side.Means)
}

func (b *bulk) storage() design.Storage {
	if b.sparse != nil {
		return design.SparseStorage
	}
	return design.GenotypeStorage
}

// bytes returns the size of a copy.
func (b *bulk) bytes() int64 {
	if b.sparse != nil {
		return int64(12*len(b.sparse.Values) + 8*b.sparse.Rows)
	}
	return int64(len(b.genotypes.Packed))
}

// matrix returns some inputs in some rows, or in all for nil. Missing calls take fill, or for nil their variant's mean.
func (b *bulk) matrix(t team.Team, inputs, rows []int, fill []float64) design.Matrix {
	columns := gather(nil, b.side.Columns.Numbers, inputs)
	if b.sparse != nil {
		x := design.Sparse(selectColumns(b.sparse, columns))
		if rows != nil {
			x = x.Subset(t, rows)
		}
		return x
	}
	choice := design.Choice{Rows: rows, Variants: columns, Fill: fill}
	if b.side.Swapped != nil {
		choice.Swapped = gather(nil, b.side.Swapped, inputs)
	}
	return design.Genotypes(t, b.genotypes, choice)
}

// train returns all the terms of the rows that a fit uses, given those that were
// encoded, and stores in the side the means that stand in for the bulk's missing values.
func (b *bulk) train(t team.Team, rest encoded, outcomes design.Outcomes) design.Matrix {
	var rows []int
	if b.sparse != nil && len(outcomes.Index) < b.sparse.Rows || b.genotypes != nil && len(outcomes.Index) < b.genotypes.Rows {
		for _, row := range outcomes.Index {
			rows = append(rows, int(row))
		}
	}
	return interleave(b.stretches, rest, func(i int) design.Matrix {
		inputs := b.stretches[i].Inputs
		x := b.matrix(t, inputs, rows, nil)
		var means []float64
		if calls, ok := x.(*design.Calls); ok {
			means = calls.Fill()
		} else if b.side.Fills {
			means, _ = x.Spread(t, outcomes.W)
		}
		for k, mean := range means {
			b.side.Means[inputs[k]] = mean
		}
		return x
	})
}

// interleave sets the stretches side by side: those in bulk from bulky, and the others from rest in turn.
func interleave(stretches []formula.Stretch, rest encoded, bulky func(stretch int) design.Matrix) design.Matrix {
	var all design.Matrix
	first := 0
	for i, stretch := range stretches {
		var x design.Matrix
		switch {
		case stretch.Inputs != nil:
			x = bulky(i)
		case stretch.Width() > 0:
			x = rest.columns(first, stretch.Width()).matrix()
			first += stretch.Width()
		default:
			continue
		}
		if all != nil {
			x = design.Beside(all, x)
		}
		all = x
	}
	return all
}

// selectColumns returns some distinct columns of m, in the order given. It shares what it can.
func selectColumns(m *data.Sparse, columns []int) *data.Sparse {
	ordered := slices.IsSorted(columns)
	if ordered && len(columns) == m.Columns {
		return m
	}
	places := make([]int32, m.Columns) // counted from 1
	for place, column := range columns {
		places[column] = int32(place + 1)
	}
	type entry struct {
		column int32
		value  float64
	}
	var row []entry
	selected := &data.Sparse{Rows: m.Rows, Columns: len(columns), Starts: make([]int64, m.Rows+1)}
	for i := range m.Rows {
		row = row[:0]
		for k := m.Starts[i]; k < m.Starts[i+1]; k++ {
			if place := places[m.Indices[k]]; place > 0 {
				row = append(row, entry{place - 1, m.Values[k]})
			}
		}
		if !ordered {
			slices.SortFunc(row, func(a, b entry) int { return cmp.Compare(a.column, b.column) })
		}
		for _, e := range row {
			selected.Indices, selected.Values = append(selected.Indices, e.column), append(selected.Values, e.value)
		}
		selected.Starts[i+1] = int64(len(selected.Values))
	}
	return selected
}
