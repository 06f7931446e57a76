package data

import "context"

// A SparseTable is a table whose leading columns are stored as a sparse matrix.
// Parts gives them as dense blocks, as for any table.
type SparseTable interface {
	Table
	// Sparse returns the matrix that holds the first Columns columns. It is shared and read-only.
	Sparse(ctx context.Context) (*Sparse, error)
}

// Sparse is a matrix in compressed rows. Row i has Values[k] in column
// Indices[k] for Starts[i] ≤ k < Starts[i+1]. Within a row the indices increase.
type Sparse struct {
	Rows, Columns int
	Starts        []int64
	Indices       []int32
	Values        []float64
}

// A GenotypeTable is a table whose leading columns are genotype calls.
// Parts gives them as dense counts of allele 1, as for any table.
type GenotypeTable interface {
	Table
	// Alleles returns allele 1 and allele 2 of each variant; the variants are the first columns.
	Alleles() [][2]string
	// Genotypes returns the calls. They are shared and read-only.
	Genotypes(ctx context.Context) (*Genotypes, error)
}

// Genotypes holds calls as a PLINK 1 .bed file does. A variant takes (Rows+3)/4
// bytes, with the first row in the lowest two bits: 00 is two copies of allele
// 1, 01 is missing, 10 is one copy and 11 is none.
type Genotypes struct {
	Rows, Variants int
	Packed         []byte
}
