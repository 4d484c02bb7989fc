package gridengine

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

// amended gives the command for a job with those hard requests and slots, or the refusal.
func amended(t *testing.T, customs Customs, requests, slots string, to model.Amendment) string {
	t.Helper()
	job := "<JB_job_number>7</JB_job_number><JB_hard_resource_list>"
	for request := range strings.SplitSeq(requests, ";") {
		if name, value, ok := strings.Cut(request, "="); ok {
			job += "<element><CE_name>" + name + "</CE_name><CE_stringval>" + value + "</CE_stringval></element>"
		}
	}
	job += "</JB_hard_resource_list>"
	if slots != "" {
		job += "<JB_pe>smp</JB_pe><JB_pe_range><ranges><RN_min>" + slots + "</RN_min></ranges></JB_pe_range>"
	}
	shown := "<detailed_job_info><djob_info><element>" + job + "</element></djob_info></detailed_job_info>"
	records, err := ReadRecords(strings.NewReader(shown), customs)
	if err != nil || len(records) != 1 {
		t.Fatal(records, err)
	}
	rewrite, err := records[0].Amend(to)
	if err != nil {
		return "refused"
	}
	return strings.Join(rewrite.Commands[0], " ")
}

func TestAmendKeepsTheRestOfTheRequest(t *testing.T) {
	type to = model.Amendment
	site := Customs{Memory: "mem_free", GPUs: "gpu", CountedOnce: []string{"gpu"}, HasProjects: true}
	for _, c := range []struct {
		customs         Customs
		requests, slots string
		to              to
		want            string
	}{
		{site, "arch=lx-*|sol;h_rt=100;matlab=1", "", to{Time: time.Hour},
			"qalter -l arch=lx-*|sol,h_rt=01:00:00,matlab=1"},
		{site, "h_rt=100;s_rt=90", "", to{Time: time.Hour}, "qalter -l h_rt=01:00:00,s_rt=00:59:50"},
		{site, "s_rt=90", "", to{Time: time.Hour}, "qalter -l s_rt=01:00:00"},
		{site, "note=a,b", "", to{Time: time.Hour}, "refused"},
		{site, "h_vmem=4G;mem_free=1G", "4", to{Memory: 8 * model.GiB}, "qalter -l h_vmem=2G,mem_free=1G"},
		{site, "h_vmem=4G;mem_free=3G", "4", to{Memory: 8 * model.GiB}, "qalter -l h_vmem=2G,mem_free=2G"},
		{site, "", "2", to{Memory: 8 * model.GiB, CPUs: 4}, "qalter -l mem_free=2G -pe smp 4"},
		{Customs{}, "", "", to{Memory: model.GiB}, "qalter -l h_vmem=1G"},
		{site, "h_rt=100", "2", to{CPUs: 4}, "qalter -pe smp 4"},
		{site, "", "", to{CPUs: 4}, "refused"},
		{site, "", "4", to{GPUs: model.Some(1)}, "qalter -l gpu=1"},
		{Customs{}, "ngpus=1", "4", to{GPUs: model.Some(8)}, "qalter -l ngpus=2"},
		{Customs{}, "ngpus=1", "4", to{GPUs: model.Some(2)}, "refused"},
		{Customs{}, "", "", to{GPUs: model.Some(1)}, "refused"},
		{site, "h_rt=100", "", to{Queue: "low.q", Account: "bio"}, "qalter -q low.q -P bio"},
		{Customs{}, "", "", to{Account: "bio"}, "qalter -A bio"},
		{site, "", "", to{QOS: "high"}, "refused"},
	} {
		if got := amended(t, c.customs, c.requests, c.slots, c.to); got != c.want {
			t.Errorf("%s, %v:\n got %s\nwant %s", c.requests, c.to.Flags(), got, c.want)
		}
	}
}
