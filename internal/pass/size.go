package pass

// BlockRows returns how many rows of the given width make a block: few enough
// to stay in a core's cache, and enough to feed a matrix product.
func BlockRows(columns int) int {
	const cached, largest = 1 << 15, 1 << 21 // numbers
	columns = max(columns, 1)
	return max(min(max(cached/columns, 256), largest/columns, 4096), 1)
}

// PartRows returns about how many rows of the given width make a part: enough
// that merging a columns × columns summary costs little beside computing it.
// It is a multiple of BlockRows.
func PartRows(columns int) int { return 16 * BlockRows(columns) }
