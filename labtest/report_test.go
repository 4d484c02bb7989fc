//go:build lab

package labtest

import (
	"os"
	"strings"
	"testing"
)

func TestAReportHoldsNoEnvironmentAndReadsBack(t *testing.T) {
	const variable = "KEY=open sesame\nrest: sesame"
	alice, helpDesk := as(t, "alice"), as(t, "bob", "TZ=Pacific/Auckland")
	for _, held := range []job{
		alice.sbatch("-H", "--export=ALL,"+variable, "--wrap", "KEY=sesame true"),
		alice.qsub("-h", "-v", variable, "-ac", variable, "/bin/true", variable),
	} {
		report := held.hpcq("why", "--report").exits(0, "verdict | Held").stdout
		if strings.Contains(report, "sesame") {
			t.Errorf("the report holds the job's environment:\n%s", report)
		}
		mail := scratch(t) + "/mail"
		must(t, os.WriteFile(mail, []byte("> "+strings.ReplaceAll(report, "\n", "\n> ")), 0o644))
		helpDesk.hpcq("why", "--from", mail).exits(0, "until the hold is released", "a report that alice made")
	}
}
