package scheduler

import (
	"errors"
	"fmt"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// untraced is the named tasks that neither the queue nor the records have shown.
func (a *awaited) untraced() model.TaskSet {
	if !a.named[0].InArray() {
		return nil
	}
	return a.wanted.Without(a.seen.indexes()).Without(arrange(a.ownRecords()).allIndexes())
}

// wantsExtent reports whether the range that was submitted could add tasks, or rule out some that were named.
func (a *awaited) wantsExtent() bool {
	return a.lacksExtent() || !a.done && !a.extent.Sure && len(a.untraced()) > 0
}

// extentProbe names the array, as a live one for as long as the scheduler has its record.
func (a *awaited) extentProbe() *model.Job {
	array := a.probe()
	if a.goesOn {
		array.State = model.Pending
		array.Cause = model.NoCause
	}
	return array
}

// neverSubmitted names the awaited tasks that lie outside their arrays. It is nil if there are none.
func neverSubmitted(all []*awaited) error {
	var errs []error
	for _, a := range all {
		if !a.extent.Sure || a.isWhole() {
			continue
		}
		if outside := a.untraced().Without(a.extent.Tasks); len(outside) > 0 {
			const format = "array %s has no %s %s: it was submitted with %s; name only those"
			noun := pick.If(outside.Count() == 1, "task", "tasks")
			errs = append(errs, fmt.Errorf(format, a.base(), noun, outside, a.extent.Tasks))
		}
	}
	return errors.Join(errs...)
}

// rangeCaveat is empty unless an array seems complete only as far as can be seen.
func rangeCaveat(all []*awaited) string {
	var arrays []string
	for _, a := range all {
		if a.done && a.unbounded {
			arrays = append(arrays, a.base())
		}
	}
	if len(arrays) == 0 {
		return ""
	}
	const format = "the scheduler kept no record of the range of %s %s, so a task deleted before it ran " +
		"may be missing from the count; to be sure, name the tasks"
	return fmt.Sprintf(format, pick.If(len(arrays) == 1, "array", "arrays"), model.Abridge(arrays, maxNamedInNote))
}
