package data

import (
	"context"
	"slices"

	"github.com/ridge/ridge/internal/data/pool"
)

// A memberView presents one member's blocks as the stack's.
type memberView struct {
	request     Request // in the member's columns
	order       []int   // where each of the stack's numbers is in request; nil if in place
	file        string
	first       int64
	done, share float64 // of the stack, before the member and in it
	buffers     pool.Pool[[]float64]
}

func (m member) view(request Request, first int64, done, share float64) *memberView {
	own := func(columns []int) (mapped []int) {
		for _, k := range columns {
			mapped = append(mapped, m.columns[k])
		}
		return mapped
	}
	v := &memberView{file: m.Schema().Name, first: first, done: done, share: share}
	v.buffers.New = func() []float64 { return nil }
	numbers := own(request.Numbers)
	v.request = Request{Numbers: slices.Sorted(slices.Values(numbers)), Texts: own(request.Texts), Bound: request.Bound}
	if !slices.IsSorted(numbers) {
		for _, j := range numbers {
			at, _ := slices.BinarySearch(v.request.Numbers, j)
			v.order = append(v.order, at)
		}
	}
	return v
}

func (v *memberView) read(part Part, yield func(*Block) error) error {
	buffer := v.buffers.Get()
	defer func() { v.buffers.Put(buffer) }()
	return part(func(own *Block) error {
		block := *own
		block.First, block.File, block.Done = v.first+own.First, v.file, v.done+v.share*own.Done
		if count := len(v.order); count > 0 {
			buffer = pool.Resized(buffer, own.Rows*count)
			block.Numbers, block.Stride, block.Tail = buffer, count, Tail{}
			for k, at := range v.order {
				numbers, stride := own.Column(at, count)
				for i := range own.Rows {
					buffer[i*count+k] = numbers[i*stride]
				}
			}
		}
		return yield(&block)
	})
}

// A sparseStack is a stack of sparse tables with the same columns.
type sparseStack struct{ *stack }

func (s *stack) isSparse() bool {
	return !slices.ContainsFunc(s.members, func(m member) bool {
		_, sparse := m.Table.(SparseTable)
		return !sparse || !slices.IsSorted(m.columns) || m.columns[0] != 0
	})
}

func (s sparseStack) Sparse(ctx context.Context) (*Sparse, error) {
	all := &Sparse{Starts: []int64{0}}
	var indices [][]int32
	var values [][]float64
	for _, m := range s.members {
		own, err := m.Table.(SparseTable).Sparse(ctx)
		if err != nil {
			return nil, err
		}
		before := all.Starts[all.Rows]
		for _, start := range own.Starts[1:] {
			all.Starts = append(all.Starts, before+start)
		}
		all.Rows, all.Columns = all.Rows+own.Rows, own.Columns
		indices, values = append(indices, own.Indices), append(values, own.Values)
	}
	if err := CheckSparse(int64(all.Rows), int64(all.Columns), all.Starts[all.Rows]); err != nil {
		return nil, InFile(s.name, err)
	}
	all.Indices, all.Values = slices.Concat(indices...), slices.Concat(values...)
	return all, nil
}
