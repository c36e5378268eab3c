package arena

import "testing"

func TestPartsAreZeroAndApart(t *testing.T) {
	var a Arena[int]
	for round := range 3 {
		first := append(a.Make(1), 1)
		second := a.New()
		if first = append(first, 2); *second != 0 {
			t.Fatalf("round %d: a new item is %d", round, *second)
		}
		if *second = 3; first[0] != 1 || first[1] != 2 {
			t.Fatalf("round %d: a slice became %v", round, first)
		}
		a.Reset()
	}
}

func TestMemoryIsReusedUpToALimit(t *testing.T) {
	var a Arena[int64]
	if allocations := testing.AllocsPerRun(10, func() { a.Make(100); a.Reset() }); allocations != 0 {
		t.Errorf("each use allocates %v times", allocations)
	}
	large := a.Make(maxBytes)
	if a.Reset(); len(a.block)*8 > maxBytes || Emptied(large) != nil {
		t.Error("more than the limit is kept")
	}
}
