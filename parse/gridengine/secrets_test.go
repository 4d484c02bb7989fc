package gridengine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

func TestTheSubmitCommandIsDropped(t *testing.T) {
	commands := []string{
		"qsub -v TOKEN=hunter2 a.sh",
		"qsub -V -v A=1,TOKEN='two hunter2 words' -v KEY=hunter2 a.sh",
		"qsub -v KEY=first line\nkey: hunter2\nhunter2 a.sh",
	}
	formats := map[string]func(name, command string, out *model.Listing) error{
		"qstat -j": func(name, command string, out *model.Listing) error {
			record := "job_number: 1\n" + name + ": " + command + "\nowner: erin\nscript_file: a.sh\n"
			return ReadDetails(strings.NewReader(record), time.UTC, out)
		},
		"qacct": func(name, command string, out *model.Listing) error {
			record := "qname all.q\nowner erin\njobnumber 1\n" + name + " " + command +
				"\nfailed 0\nexit_status 0\nmaxvmem 1M\n"
			return ReadAccounting(strings.NewReader(record), time.UTC, true, out)
		},
		"qstat -xml -j": func(_, command string, out *model.Listing) error {
			record := "<detailed_job_info><djob_info><element><JB_job_number>1</JB_job_number>" +
				"<JB_submission_command_line>" + command + "</JB_submission_command_line>" +
				"<JB_owner>erin</JB_owner></element></djob_info></detailed_job_info>"
			return ReadDetailsXML(strings.NewReader(record), out)
		},
	}
	for format, read := range formats {
		for _, name := range []string{"submit_cmd", "submit_cmd_line", "effective_submit_cmd_line"} {
			for _, command := range commands {
				var out model.Listing
				job := parsetest.OnlyJob(t, &out, read(name, command, &out))
				kept := fmt.Sprintf("%+v %+v", *job, out.Details)
				if strings.Contains(kept, "hunter2") || job.User != "erin" || len(out.Details) != 1 {
					t.Errorf("%s with %s %q gives %s", format, name, command, kept)
				}
			}
		}
	}
}
