package pbs

import "testing"

func TestSameServer(t *testing.T) {
	for ids, want := range map[[2]string]bool{
		{"1.head", "1.head.example.org"}:         true,
		{"1.HEAD:15001", "1.head"}:               true,
		{"1.head@far", "1.head"}:                 true,
		{"1.head.ex*", "1.head.example.org"}:     true,
		{"1.head.ex*", "1.head"}:                 true,
		{"1234567.chadmin", "1234567.chadmin1"}:  true,
		{"1.head.example.org", "1.head"}:         true,
		{"1234567.chadmin1", "1234567.chadmin"}:  false,
		{"1.other", "1.head"}:                    false,
		{"1.head", "1.head2"}:                    false,
		{"1.head", "1"}:                          false,
		{"1.oth*", "1.head"}:                     false,
		{"1.head.far.org", "1.head.example.org"}: false,
	} {
		if SameServer(ids[0], ids[1]) != want {
			t.Errorf("SameServer%q is not %v", ids, want)
		}
	}
}
