package rules

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/pair"
)

// layoutTable sets two layouts side by side, from the first field that differs.
func layoutTable(leftName string, left *abi.Type, rightName string, right *abi.Type, from int64) [][]string {
	const mostRows = 12
	cells := map[int64][2]string{}
	for side, t := range []*abi.Type{left, right} {
		for _, leaf := range abi.Leaves(t) {
			if row := cells[leaf.Offset]; (leaf.End() > from || leaf.Offset >= from) && (row[side] == "" || leaf.Bits > 0) {
				row[side] = strings.TrimPrefix(row[side]+", "+leafCell(leaf), ", ")
				cells[leaf.Offset] = row
			}
		}
	}
	table := [][]string{{"offset", leftName, rightName}}
	for i, offset := range slices.Sorted(maps.Keys(cells)) {
		if i == mostRows {
			table = append(table, []string{"", "...", "..."})
			break
		}
		table = append(table, []string{strconv.FormatInt(offset, 10), cells[offset][0], cells[offset][1]})
	}
	return append(table, []string{"size", strconv.FormatInt(left.Size, 10), strconv.FormatInt(right.Size, 10)})
}

func leafCell(leaf abi.Leaf) string {
	cell := pair.Display(leaf.Type.Name)
	if leaf.Bits > 0 {
		cell = plural(leaf.Bits, "bit")
	}
	if leaf.Count > 1 {
		cell += fmt.Sprintf("[%d]", leaf.Count)
	}
	if leaf.Path != "" {
		cell = leaf.Path + ": " + cell
	}
	return cell
}

// firstDifference is the offset from which two layouts of one declaration part, if their fields or sizes do.
func firstDifference(a, b *abi.Type) (offset int64, differ bool) {
	left, right := abi.Leaves(a), abi.Leaves(b)
	for i := range min(len(left), len(right)) {
		if left[i].Path != right[i].Path || left[i].Offset != right[i].Offset || left[i].End() != right[i].End() ||
			left[i].Type.Kind != right[i].Type.Kind {
			return min(left[i].Offset, right[i].Offset), true
		}
	}
	return 0, len(left) != len(right) || a.Size != b.Size
}
