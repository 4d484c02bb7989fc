package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Title reads "12 train".
func Title(job *model.Job) string {
	return model.Printable(cmp.Or(strings.TrimSpace(job.ID+" "+ShownName(job)), "this job"))
}

// Census reads "3 jobs, 502 tasks, of alice and bob", for a question before an action.
func Census(jobs []*model.Job) string {
	tasks := 0
	arrays := map[model.Key]bool{}
	users := map[string]bool{}
	for _, job := range jobs {
		tasks += job.Tasks.Or(1)
		arrays[ArrayKey(job)] = true
		users[job.User] = true
	}
	text := model.Plural(len(arrays), "job")
	if len(jobs) == 1 {
		text = fmt.Sprintf("job %s (%s)", jobs[0].ID, jobs[0].Name)
	}
	if tasks > len(arrays) {
		text += ", " + model.Plural(tasks, "task") + ","
	}
	return text + " of " + model.Abridge(slices.Sorted(maps.Keys(users)), 4)
}
