package data

import (
	"fmt"
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// The limits on a matrix. Each column takes memory even if it is empty, and so
// does each row of a sparse matrix.
const (
	MaxMatrixColumns = 1 << 26
	MaxSparseRows    = 1 << 30
)

// CheckSparse returns an error if a sparse matrix is past the limits, or too large to load.
func CheckSparse(rows, columns, values int64) error {
	if rows < 0 || columns < 0 || rows > MaxSparseRows || columns > MaxMatrixColumns {
		return fmt.Errorf("a matrix of %d × %d is outside the limits of %d rows and %d columns", rows, columns, MaxSparseRows, MaxMatrixColumns)
	}
	const rowBytes, columnBytes, valueBytes = 8, 40, 12
	return CheckMemory(float64(rows*rowBytes+columns*columnBytes) + float64(values)*valueBytes)
}

// CheckMemory returns an error if a file declares something that would take
// more bytes than the machine, or its cgroup, has.
func CheckMemory(bytes float64) error {
	const surelyFits = 1 << 26
	if bytes > surelyFits && bytes > MachineMemory() {
		return fmt.Errorf("its contents would take %.3g GB of memory, and there are %.3g", bytes/1e9, MachineMemory()/1e9)
	}
	return nil
}

// MachineMemory returns the bytes that the machine has, or its cgroup if that allows fewer.
func MachineMemory() float64 { return machineMemory() }

var machineMemory = sync.OnceValue(func() float64 {
	bytes := float64(math.MaxInt)
	for _, find := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := find(); err == nil && limit > 0 {
			bytes = min(bytes, float64(limit))
		}
	}
	return bytes
})
