package model

import (
	"reflect"
	"testing"
)

// Go rounds a larger object up to 576 bytes, which is 6 MB more at 100,000 jobs. Keep the small fields together.
func TestAJobFitsIn512Bytes(t *testing.T) {
	if size := reflect.TypeFor[Job]().Size(); size > 512 {
		t.Errorf("a Job takes %d bytes", size)
	}
}
