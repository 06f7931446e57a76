package quadratic

import (
	"errors"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
)

// singular decomposes the rows themselves, or a triangular factor of them.
func (tr *training) singular() (*decomposition, error) {
	if tr.held != nil && (tr.basis.Free > 0 || tr.basis.Size <= int(tr.rows)) {
		tall, err := reduceToMoments(tr.Problem)
		if err != nil {
			return nil, err
		}
		if err := tall.rescale(tr.scales); err != nil {
			return nil, err
		}
		tr = tall
	}
	root := &spectrum.Root{Rows: tr.rows, Centre: tr.centre, Basis: tr.basis}
	var err error
	if tr.held != nil {
		err = tr.rootFromRows(root)
	} else if err = tr.rootFromMoments(root); errors.Is(err, errMomentsTooPoor) && tr.Moments == nil {
		err = tr.rootFromQR(root)
	}
	if err != nil {
		return nil, err
	}
	d := &decomposition{training: tr, solver: spec.SVD}
	if d.primal, d.wide, err = root.Decompose(tr.Team); err != nil {
		return nil, err
	}
	if d.Spectrum = &d.primal.Spectrum; tr.held == nil {
		d.wide = nil // a triangular factor's rows are not the data's
	}
	return d, nil
}

func (tr *training) rootFromRows(root *spectrum.Root) error {
	rows, terms := tr.held.X.Dims()
	const copies = 7
	if err := tr.Need(copies*8*int64(rows)*int64(terms), "a singular value decomposition of these nearly dependent rows", "give a larger --lambda"); err != nil {
		return err
	}
	root.X, root.Y = linalg.New(rows, terms), linalg.New(rows, len(tr.totals))
	roots := tr.held.RootWeights()
	weigh(tr.held.X.Rows(0, rows, root.X), tr.centre.Terms, roots, root.X)
	weigh(tr.held.Response(new(linalg.Dense)), tr.centre.Targets, roots, root.Y)
	if tr.Intercept {
		root.Ones = roots
	}
	return nil
}

// rootFromMoments takes Cholesky's factor of the moments, which is accurate
// where only the terms' units or penalties made the eigendecomposition unsafe.
func (tr *training) rootFromMoments(root *spectrum.Root) error {
	t, varying := tr.Team, tr.basis.Terms
	targets := make([]int, len(tr.totals))
	for k := range targets {
		targets[k] = k
	}
	xx, yx, _ := tr.moments.Select(varying, targets).Products(tr.Intercept)
	factor, err := spectrum.Factorise(t, xx)
	if err != nil || factor.Condition > min(tr.conditionLimit(), momentsCondition) {
		return errors.Join(t.Err(), errMomentsTooPoor)
	}
	lower := factor.Lower()
	linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, lower, yx)
	// One row stands for the intercept, and one for what the terms leave of each target.
	rows := len(varying) + 2
	root.X, root.Y = linalg.New(rows, len(tr.scales)), linalg.New(rows, len(targets))
	for k, j := range varying {
		for i := range k + 1 {
			root.X.Set(1+i, j, lower.At(k, i))
		}
	}
	linalg.Transpose(t, yx, root.Y.View(1, 0, len(varying), len(targets)))
	for k, total := range tr.totals {
		rest := total - simd.SumSquares(yx.Row(k))
		if rest < total/tr.conditionLimit() && (tr.Moments == nil || tr.Spec.Select != "") {
			return errMomentsTooPoor
		}
		root.Y.Set(rows-1, k, math.Sqrt(max(rest, 0)))
	}
	if tr.Intercept {
		root.Ones = make([]float64, rows)
		root.Ones[0] = math.Sqrt(tr.weight)
	}
	return nil
}

// rootFromQR reads the rows again for the R of √w·[1 x y]. Each part gives its
// own R, and those are merged in order.
func (tr *training) rootFromQR(root *spectrum.Root) error {
	t, terms, targets := tr.Team, len(tr.scales), len(tr.totals)
	order := 1 + terms + targets
	if err := tr.Need(int64(2*t.Workers()+6)*moments.Bytes(order, 0), "a QR factorisation of these nearly dependent terms", "give a larger --lambda"); err != nil {
		return err
	}
	r := linalg.New(order, order)
	reading, working := tr.teams()
	err := pass.Run(reading, tr.Data.Parts(t), func() pass.Reducer[*design.Block] {
		var stacked, y linalg.Dense
		part := linalg.New(order, order)
		return pass.Reducer[*design.Block]{
			Add: func(b *design.Block) error {
				roots := b.RootWeights()
				stacked = stacked.Resized(len(roots), order)
				weigh(b.X, tr.centre.Terms, roots, stacked.View(0, 1, len(roots), terms))
				weigh(b.Response(&y), tr.centre.Targets, roots, stacked.View(0, 1+terms, len(roots), targets))
				for i, root := range roots {
					if stacked.Set(i, 0, 0); tr.Intercept {
						stacked.Set(i, 0, root)
					}
				}
				linalg.QRUpdate(working, part, stacked)
				return nil
			},
			Flush: func() error {
				linalg.QRUpdate(working, r, part)
				part.Zero()
				return nil
			},
		}
	})
	root.X, root.Y = r.View(0, 1, order, terms), r.View(0, 1+terms, order, targets)
	if tr.Intercept {
		root.Ones = r.Column(0)
	}
	return err
}
