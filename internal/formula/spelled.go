package formula

import "slices"

// Spelled returns the side with a column for every spelling of every factor,
// none merged and none left out. counts holds the spellings of each variable.
// Parts of a table that see different levels can each be encoded in this way
// and be matched by ColumnsIn, both to each other and to the learned side.
func (s *Side) Spelled(counts [][]Count) *Side {
	spelled := *s
	spelled.Variables, spelled.Effects = slices.Clone(s.Variables), slices.Clone(s.Effects)
	for i := range spelled.Variables {
		v := &spelled.Variables[i]
		v.Levels, v.Shares, v.Spellings, v.Exact = nil, make([]float64, len(counts[i])), nil, true
		for _, count := range counts[i] {
			v.Levels = append(v.Levels, count.Spelling)
		}
	}
	for i := range spelled.Effects {
		product := slices.Clone(spelled.Effects[i].Product)
		for k := range product {
			product[k].Skip = 0
		}
		spelled.Effects[i].Product = product
	}
	return &spelled
}

// ColumnsIn returns, for each column of s, the column of other that it is part
// of, or −1 if there is none. Each column of other is the sum of its parts.
// The two sides are of one formula, and s leaves out no level that other has.
func (s *Side) ColumnsIn(other *Side) []int {
	dictionaries := make([]dictionary, len(other.Variables))
	for i := range dictionaries {
		dictionaries[i] = newDictionary(&other.Variables[i])
	}
	columns := make([]int, 0, s.Width())
	first := 0
	for i, effect := range s.Effects {
		for column := range s.width(effect) {
			found, stride := first, 1
			for k, coding := range effect.Product {
				v, skip := &s.Variables[coding.Variable], other.Effects[i].Product[k].Skip
				width := v.width() - coding.Skip
				at := coding.Skip + column%width
				if v.Kind == Factor {
					level, ok := dictionaries[coding.Variable].find(v.Levels[at])
					if at = int(level) - skip; !ok || at < 0 {
						found, column = -1, 0
						break
					}
				}
				found += at * stride
				stride *= other.Variables[coding.Variable].width() - skip
				column /= width
			}
			columns = append(columns, found+column)
		}
		first += other.width(other.Effects[i])
	}
	return columns
}
