package gridengine

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestArrayDependenciesKeepTheirKind(t *testing.T) {
	const listing = `<job_info><job_info><job_list state="pending">
		<JB_job_number>118</JB_job_number><JB_name>both</JB_name><state>hqw</state><tasks>1-4:1</tasks>
		<predecessor_jobs_req>113</predecessor_jobs_req><predecessor_jobs>113</predecessor_jobs>
		<ad_predecessor_jobs_req>116</ad_predecessor_jobs_req><ad_predecessor_jobs>116</ad_predecessor_jobs>
		</job_list></job_info></job_info>`
	var out model.Listing
	if err := ReadQueueXML(strings.NewReader(listing), time.UTC, &out); err != nil {
		t.Fatal(err)
	}
	if got := out.Jobs[0].Depends; got != "afterany:113,afteranycorr:116" {
		t.Errorf("it depends on %q", got)
	}
}
