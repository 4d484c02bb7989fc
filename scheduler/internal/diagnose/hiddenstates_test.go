package diagnose

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestAHostWhosePartsDifferIsAskedAbout(t *testing.T) {
	got := ExplainNodes([]model.Node{{Name: "n1", State: model.NodeUnknown, RawState: "<various>"}}, model.PBS)
	if got.Summary != "Part of n1 may be out of service" || !strings.HasSuffix(got.Next[0], "pbsnodes -av") {
		t.Errorf("got %q, %q", got.Summary, got.Next)
	}
}
