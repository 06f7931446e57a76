package result

import (
	"fmt"
	"strings"
)

// List joins names for a message, leaving out all but the first few of many.
func List(names []string) string {
	const most = 12
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-2], ", "), len(names)-most+2)
}
