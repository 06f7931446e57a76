package linalg

import "unsafe"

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
