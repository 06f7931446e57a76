package linalg

import "golang.org/x/sys/unix"

const offersHugePages = true

// adviseHugePages is only a hint: a kernel without huge pages refuses it harmlessly.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
