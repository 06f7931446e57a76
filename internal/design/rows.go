// Package design is the encoded data as solvers see it: a stream of dense
// blocks of rows, or a matrix held in memory that they ask for products.
// Nothing here is centred or scaled.
package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Outcomes is everything about some rows but their terms. Only rows that are
// used appear: every number is finite and every weight is positive.
type Outcomes struct {
	Y      linalg.Dense // rows × targets; a class is its position among the classes
	W      []float64    // nil where all weights are 1
	Offset []float64    // nil without an offset
	Group  []int32      // the level of the fold or group column; nil without one
	Index  []int64      // the row's position in the source, from 0, increasing
}

// Weight returns the weight of row i.
func (o *Outcomes) Weight(i int) float64 {
	if o.W == nil {
		return 1
	}
	return o.W[i]
}

// A Block is a few encoded rows, at least one. It is read-only.
type Block struct {
	X linalg.Dense // rows × terms, without the intercept
	Outcomes
}

// Storage is the form in which a design is best held.
type Storage uint8

// The kinds of storage.
const (
	DenseStorage Storage = iota
	SparseStorage
	GenotypeStorage
)

// Shape is what is known of a design before it is read.
type Shape struct {
	Rows           int64 // an estimate that may count rows which will be dropped; 0 if unknown
	Terms, Targets int
	Storage        Storage
	Bytes          int64 // about what Hold would allocate
}

// Data is an encoded data set. It can be read any number of times.
type Data interface {
	Shape() Shape
	// Parts streams the rows as dense blocks, in memory that does not grow with them.
	Parts(t team.Team) pass.Parts[*Block]
	// Hold returns all the rows in memory, in the shape's storage. The result is shared and read-only.
	Hold(t team.Team) (*Held, error)
}

// EachBatch hands all the rows to use, in their own storage. Data that has a
// method of this name hands over some at a time, in memory that does not grow with the rows.
func EachBatch(t team.Team, d Data, use func(*Held) error) error {
	if batched, ok := d.(interface {
		EachBatch(team.Team, func(*Held) error) error
	}); ok {
		return batched.EachBatch(t, use)
	}
	return UseHeld(t, d, use)
}

// UseHeld hands all the rows to use at once.
func UseHeld(t team.Team, d Data, use func(*Held) error) error {
	held, err := d.Hold(t)
	if err != nil {
		return err
	}
	return use(held)
}

// Held is a design in memory. It is itself Data.
type Held struct {
	X Matrix
	Outcomes
}

// A Matrix is the terms of a design in memory, however they are stored.
// Its methods may be called concurrently.
type Matrix interface {
	Dims() (rows, terms int)
	Storage() Storage
	// Mul sets row k of out (m × rows) to X times row k of coefficients (m × terms).
	Mul(t team.Team, coefficients, out linalg.Dense)
	// MulT sets row k of out (m × terms) to Xᵀ times row k of residuals (m × rows).
	MulT(t team.Team, residuals, out linalg.Dense)
	// Columns sets row k of out (len(terms) × rows) to the column terms[k].
	Columns(terms []int, out linalg.Dense)
	// Rows returns the rows [first, first+count), in scratch (count × terms) or as a view.
	Rows(first, count int, scratch linalg.Dense) linalg.Dense
	// Subset returns the matrix of the given rows, which are in increasing order.
	Subset(t team.Team, rows []int) Matrix
	// Spread returns each term's weighted mean and its Σw(x − mean)², which is
	// exactly 0 for a constant term. w may be nil.
	Spread(t team.Team, w []float64) (mean, squares []float64)
	// Gram returns ZZᵀ (rows × rows, both triangles) for zᵢⱼ = (xᵢⱼ − centreⱼ)·factorⱼ.
	Gram(t team.Team, centre, factor []float64) linalg.Dense
	// Cross returns ZᵀWZ (terms × terms, both triangles) for zᵢⱼ = xᵢⱼ − centreⱼ. w may be nil.
	Cross(t team.Team, centre, w []float64) linalg.Dense
}
