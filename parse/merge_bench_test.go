package parse

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

// BenchmarkMerge reads each shape of message at two sizes. The time for each job should stay the same.
func BenchmarkMerge(b *testing.B) {
	row := func(id string) string { return squeueRow(id, "a", "erin", "PD", "(Priority)") }
	record := func(ids string) string { return scontrolRecord(ids, "a", "PENDING Reason=Priority") }
	bareRecord := func(ids string) string { return strings.TrimPrefix(record(ids), "$ scontrol show job\n") }
	task := func(n string) string { return bareRecord("JobId=9" + n + " ArrayJobId=3 ArrayTaskId=" + n) }
	instance := func(n string) string { return geInstance("q"+n, 0) }
	for name, message := range map[string]func(each func(func(n string) string) string) string{
		"rows and records": func(each func(func(string) string) string) string {
			return squeueHead + each(row) + "$ scontrol show job\n" +
				each(func(n string) string { return bareRecord("JobId=" + n) })
		},
		"an array and its tasks": func(each func(func(string) string) string) string {
			return squeueHead + row("3_[1-999999]") + "$ scontrol show job\n" + each(task)
		},
		"small blocks": func(each func(func(string) string) string) string {
			return each(func(n string) string { return squeueHead + row(n) + "and then\n" })
		},
		"one job many times": func(each func(func(string) string) string) string {
			return each(func(n string) string { return sacctHead + "7|a" + n + "x|erin|PENDING|0:0\n" })
		},
		"one number, many jobs": func(each func(func(string) string) string) string {
			return each(func(n string) string { return sacctHead + "7|a" + n + "x|u" + n + "x|PENDING|0:0\n" })
		},
		"one node many times": func(each func(func(string) string) string) string {
			return each(func(n string) string { return sinfoHead + "p" + n + " up infinite 1 idle n1\n" })
		},
		"one host in many queues": func(each func(func(string) string) string) string {
			return each(instance)
		},
		"one queue many times": func(each func(func(string) string) string) string {
			return each(func(n string) string { return sinfoHead + "p up infinite 1 idle n" + n + "\n" })
		},
		"one job with many errors": func(each func(func(string) string) string) string {
			return each(func(n string) string {
				return "$ qstat -j 7\njob_number:                 7\nowner:                      erin\n" +
					"error reason    1:          can't open output file /a/" + n + "\n"
			})
		},
		"one job with many fields": func(each func(func(string) string) string) string {
			return each(func(n string) string { return commentedRecord("7.srv", "x\n    Resource_List.r"+n+" = 1") })
		},
		"one array in many ranges": func(each func(func(string) string) string) string {
			return each(func(n string) string { return squeueHead + row("3_["+n+"0-"+n+"9]") })
		},
	} {
		for _, size := range []int{3_000, 30_000} {
			text := message(func(piece func(string) string) string {
				var all strings.Builder
				for n := range size {
					all.WriteString(piece(strconv.Itoa(n + 1)))
				}
				return all.String()
			})
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					if _, err := ReadPicture(strings.NewReader(text), time.UTC, &model.Listing{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/piece")
			})
		}
	}
}
