package pbs_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func BenchmarkCleanRecords(b *testing.B) {
	content, err := os.ReadFile("../../testdata/openpbs/qstat-f.txt")
	if err != nil {
		b.Fatal(err)
	}
	first, _, _ := strings.Cut(string(content), "\n\n")
	_, attributes, _ := strings.Cut(first, "\n")
	var all strings.Builder
	for id := range 10_000 {
		fmt.Fprintf(&all, "Job Id: %d.head\n%s\n\n", id, attributes)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := readMessage(all.String()); err != nil {
			b.Fatal(err)
		}
	}
}
