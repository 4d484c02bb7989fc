package parse

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

// synthetic streams a head, a record for each job with its number in place of every #, and a tail.
func synthetic(head, record, tail string, jobs int) io.Reader {
	reader, writer := io.Pipe()
	go func() {
		out, parts := bufio.NewWriterSize(writer, 64<<10), strings.Split(record, "#")
		_, _ = out.WriteString(head)
		for job := range jobs {
			_, _ = out.WriteString(strings.Join(parts, strconv.Itoa(job+1)))
		}
		_, _ = out.WriteString(tail)
		writer.CloseWithError(out.Flush())
	}()
	return reader
}

func between(text, from, to string) string {
	_, rest, _ := strings.Cut(text, from)
	inside, _, _ := strings.Cut(rest, to)
	return from + inside + to
}

// poll is what one scheduler's poll prints, in the parts that synthetic takes.
type poll struct {
	name, head, record, tail string
	read                     func(io.Reader, *model.Listing) error
}

func polls(b *testing.B) []poll {
	const slurmJob = "#~sample_#_align~alice~science~cpu~normal~PENDING~Priority~cpu=1,mem=512M,node=1~" +
		"N/A~N/A~N/A~1~~1798200000~N/A~N/A~0:00~1:00:00~(null)~0~/home/alice~2500~.\n"
	const torqueJob = "<Job><Job_Id>#.srv</Job_Id><Job_Name>sample_#</Job_Name><Job_Owner>alice@srv</Job_Owner>" +
		"<job_state>Q</job_state><queue>batch</queue><ctime>1798200000</ctime>" +
		"<Resource_List><nodes>1:ppn=2</nodes><walltime>01:00:00</walltime></Resource_List></Job>"
	gridEngineJob := between(recording(b, "gridengine/qstat-r.xml"), "<job_list", "</job_list>")
	numberGridEngine := strings.NewReplacer(">12<", ">#<", "feat2_pre", "sample_#", "<state>r", "<state>qw")
	pbsJob := between(recording(b, "openpbs/qstat-f-w.txt"), "Job Id: 18.", "\n\n")
	numberPBS := strings.NewReplacer("18.pbs01", "#.pbs01", "needs-cpus", "sample_#")
	options := pbs.Options{Zone: time.UTC, Fold: true}
	return []poll{
		{
			name: "slurm", head: slurmJob, record: slurmJob,
			read: func(r io.Reader, out *model.Listing) error { return slurm.ReadQueue(r, "~", out) },
		},
		{
			name: "gridengine", head: "<job_info>", tail: "</job_info>",
			record: numberGridEngine.Replace(gridEngineJob),
			read:   func(r io.Reader, out *model.Listing) error { return gridengine.ReadQueueXML(r, time.UTC, out) },
		},
		{
			name: "pbs", record: numberPBS.Replace(pbsJob),
			read: func(r io.Reader, out *model.Listing) error { return pbs.ReadJobs(r, options, out) },
		},
		{
			name: "torque", head: "<Data>", record: torqueJob, tail: "</Data>",
			read: func(r io.Reader, out *model.Listing) error { return pbs.ReadXML(r, options, out) },
		},
	}
}

// BenchmarkScale reads what each scheduler's poll prints. held-MB is the memory that the jobs then take.
func BenchmarkScale(b *testing.B) {
	for _, format := range polls(b) {
		for _, jobs := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(format.name, "/", jobs), func(b *testing.B) {
				var out *model.Listing
				for b.Loop() {
					out = &model.Listing{}
					err := format.read(synthetic(format.head, format.record, format.tail, jobs), out)
					if err != nil || len(out.Jobs) != jobs {
						b.Fatal(err, len(out.Jobs))
					}
				}
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(stats.HeapAlloc)/1e6, "held-MB")
				runtime.KeepAlive(out)
			})
		}
	}
}

func TestTooManyRecordsAreRefused(t *testing.T) {
	out := &model.Listing{Unreadable: 1_999_990}
	err := Read(synthetic("JOBID ST\n", "# R\n", "", 11), time.UTC, out)
	if !strings.Contains(fmt.Sprint(err), "over 2,000,000 records") {
		t.Errorf("got %v", err)
	}
}
