package plink

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// calls is a .bed file, which is loaded when first needed and stays packed.
type calls struct {
	name           string
	file           *io.SectionReader
	rows, variants int

	mutex  sync.Mutex
	loaded *data.Genotypes
}

// stride returns the bytes that a variant takes.
func (c *calls) stride() int { return (c.rows + 3) / 4 }

func (c *calls) Genotypes(ctx context.Context) (*data.Genotypes, error) {
	const piece = 1 << 22
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.loaded != nil {
		return c.loaded, nil
	}
	size := c.variants * c.stride()
	if err := data.CheckMemory(float64(size)); err != nil {
		return nil, data.InFile(c.name, err)
	}
	packed := linalg.Make[byte](size)
	if err := team.New(ctx, 0, nil).Try((size+piece-1)/piece, func(_, k int) error {
		_, err := c.file.ReadAt(packed[k*piece:min((k+1)*piece, size)], headerBytes+int64(k)*piece)
		return err
	}); err != nil {
		return nil, err
	}
	c.loaded = &data.Genotypes{Rows: c.rows, Variants: c.variants, Packed: packed}
	return c.loaded, nil
}

func (c *calls) Dims() (int64, int) { return int64(c.rows), c.variants }

// Reader gives each call as its count of allele 1, or NaN if it is missing.
func (c *calls) Reader(columns []int) data.GridReader {
	const tile = 64 // variants whose bytes stay in cache while the rows are written
	counts := [4]float64{2, math.NaN(), 1, 0}
	var numbers []float64
	return func(first int64, rows int, use func([]float64, int) error) error {
		genotypes, err := c.Genotypes(context.Background())
		if err != nil {
			return err
		}
		width, stride := len(columns), c.stride()
		numbers = pool.Resized(numbers, rows*width)
		for start := 0; start < width; start += tile {
			variants := columns[start:min(start+tile, width)]
			for i := range rows {
				row := uint(first) + uint(i)
				packed, shift, out := genotypes.Packed[row/4:], row%4*2, numbers[i*width+start:][:len(variants)]
				for k, j := range variants {
					out[k] = counts[packed[j*stride]>>shift&3]
				}
			}
		}
		return use(numbers, width)
	}
}
