package linalg

import (
	"math/bits"
	"sync"
	"unsafe"
)

// hugePage is the size of a transparent huge page.
const hugePage = 2 << 20

// Make is make([]E, n) for bulk data. A large slice starts on a huge page and
// asks the system for huge pages, which makes first touching it several times cheaper.
func Make[E ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64](n int) []E {
	size := int(unsafe.Sizeof(E(0)))
	if !offersHugePages || n*size < hugePage {
		return make([]E, n)
	}
	pages := (n*size + hugePage/2) / hugePage
	s := make([]E, max(n, pages*hugePage/size)+hugePage/size)
	s = s[int(-uintptr(unsafe.Pointer(&s[0]))%hugePage)/size:]
	adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), pages*hugePage))
	return s[:n:n]
}

// A buffer is scratch memory on loan from a pool.
type buffer[T Float] struct{ data []T }

// pools holds spare buffers by precision and by the logarithm of their size.
var pools [2][bits.UintSize]sync.Pool

func poolFor[T Float](n int) *sync.Pool { return &pools[unsafe.Sizeof(T(0))/8][bits.Len(uint(n-1))] }

// borrow returns at least n elements with undefined contents, aligned to a cache line.
func borrow[T Float](n int) *buffer[T] {
	size := int(unsafe.Sizeof(T(0)))
	n = 1 << bits.Len(uint(max(n, 1024)-1))
	if n*size > hugePage/8 {
		n = max(n, hugePage/size) // one huge page is cheaper than many small ones, and maps evenly to the cache
	}
	if b, ok := poolFor[T](n).Get().(*buffer[T]); ok {
		return b
	}
	return &buffer[T]{Make[T](n)}
}

func (b *buffer[T]) release() { poolFor[T](len(b.data)).Put(b) }
