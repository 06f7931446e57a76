package simd

import "unsafe"

// A tileShape is the block of a product that one call of the micro-kernel keeps in registers.
type tileShape struct{ rows, bytes int }

// TileRows returns the number of rows in a tile. It divides PanelWidth.
func TileRows() int { return tileShapes[level].rows }

// PanelWidth returns the number of columns in a tile. It divides 48.
func PanelWidth[T Float]() int { return tileShapes[level].bytes / int(unsafe.Sizeof(T(0))) }

// Panels is a factor of a product. With w = PanelWidth, its element (i, k), where
// the product sums over k, is Data[i/w*Next + i%w*Across + k*Along].
// That describes packed panels as well as a matrix left where it is.
type Panels[T Float] struct {
	Data                []T
	Across, Along, Next int
}

// Packed returns the layout in which each panel of the given depth is contiguous.
func Packed[T Float](data []T, depth int) Panels[T] {
	width := PanelWidth[T]()
	return Panels[T]{Data: data, Across: 1, Along: width, Next: width * depth}
}

// From drops the indices before i, a multiple of PanelWidth.
func (p Panels[T]) From(i int) Panels[T] {
	p.Data = p.Data[i/PanelWidth[T]()*p.Next:]
	return p
}

// check panics unless p holds count × depth elements.
func (p Panels[T]) check(count, depth int) {
	width := PanelWidth[T]()
	_ = p.Data[(count-1)/width*p.Next+(count-1)%width*p.Across+(depth-1)*p.Along]
}

// A Block is the part of a matrix that a product writes: of row i, the first min(Cols, Diagonal+i) elements.
type Block[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
	Diagonal           int // one more than a multiple of TileRows, or at least Cols
}

// MulPanels sets cᵢⱼ = alpha·Σₖ aᵢₖ·bⱼₖ + beta·cᵢⱼ, not reading c if beta is 0. Nothing may be empty.
// b must have Across = 1 and whole panels, and is meant to stay in the level 2 cache while a passes through.
func MulPanels[T Float](alpha T, a, b Panels[T], depth int, beta T, c Block[T]) {
	height, width := TileRows(), PanelWidth[T]()
	a.check(c.Rows, depth)
	b.check((c.Cols+width-1)/width*width, depth)
	corner(c.Data, c.Stride, c.Rows, c.Cols)
	for i := 0; i < c.Rows; i += height {
		rows, strip := min(height, c.Rows-i), i/width*a.Next+i%width*a.Across
		cols := min(c.Cols, c.Diagonal+i+rows-1)
		for j, panel := 0, 0; j < cols; j, panel = j+width, panel+1 {
			// Each tile fetches one row of the next strip of a matrix that was not packed.
			ahead := strip
			if a.Along == 1 && panel < height && i+height+panel < c.Rows {
				ahead += (height + panel) * a.Across
			}
			tile(rows, min(width, cols-j), min(width, c.Diagonal+i-j), depth, &a.Data[strip], a.Across, a.Along,
				&b.Data[panel*b.Next], b.Along, &c.Data[i*c.Stride+j], c.Stride, alpha, beta, &a.Data[ahead])
		}
	}
}

// SolvePanel replaces the n rows of the packed panel x by l⁻¹x, or by l⁻ᵀx if
// transposed is set, where l is lower triangular with the given stride.
func SolvePanel[T Float](l []T, stride, n int, transposed bool, x []T) {
	height, width := TileRows(), PanelWidth[T]()
	factor, unknown, across, along, step := corner(l, stride, n, n), corner(x, width, n, width), stride, 1, width
	if transposed { // lᵀ read backwards is lower triangular
		factor, unknown, across, along, step = &l[(n-1)*(stride+1)], &x[(n-1)*width], -1, -stride, -width
	}
	for i := 0; i < n; i += height {
		rows := min(height, n-i)
		if i > 0 {
			tile(rows, width, width, i, at(factor, i*across), across, along, unknown, step, at(unknown, i*step), step, -1, 1, factor)
		}
		substitute(rows, at(factor, i*(across+along)), across, along, at(unknown, i*step), step)
	}
}

// tileGo sets cᵢⱼ = alpha·Σₖ a[i*aAcross+k*aAlong]·b[k*bAlong+j] + beta·cᵢⱼ for i < rows and j < min(cols, diagonal+i).
// It reads b in groups of four columns. The last argument is memory that will soon be wanted.
func tileGo[T Float](rows, cols, diagonal, depth int, a *T, aAcross, aAlong int, b *T, bAlong int, c *T, cStride int, alpha, beta T, _ *T) {
	for i := range rows {
		row := unsafe.Slice(at(c, i*cStride), min(cols, diagonal+i))
		for j := 0; j < len(row); j += 4 {
			var s0, s1, s2, s3 T
			for k := range depth {
				factor, group := *at(a, i*aAcross+k*aAlong), (*[4]T)(unsafe.Pointer(at(b, k*bAlong+j)))
				s0, s1, s2, s3 = s0+factor*group[0], s1+factor*group[1], s2+factor*group[2], s3+factor*group[3]
			}
			for q, sum := range []T{s0, s1, s2, s3}[:min(4, len(row)-j)] {
				if beta == 0 {
					row[j+q] = alpha * sum
				} else {
					row[j+q] = alpha*sum + beta*row[j+q]
				}
			}
		}
	}
}

// substituteGo solves a small lower-triangular system for each column of the panel x.
func substituteGo[T Float](rows int, l *T, lAcross, lAlong int, x *T, xAlong int) {
	width := PanelWidth[T]()
	for i := range rows {
		row := unsafe.Slice(at(x, i*xAlong), width)
		for k := range i {
			axpyGo(-*at(l, i*lAcross+k*lAlong), unsafe.Slice(at(x, k*xAlong), width), row)
		}
		for j := range row {
			row[j] /= *at(l, i*(lAcross+lAlong))
		}
	}
}
