package slurm

import (
	"encoding/json"
	"io"
	"strconv"

	"hpcq/parse/model"
)

// jsonNumber is a number of sacct --json: bare, null, or since 23.02 in an object that says whether it is set.
type jsonNumber string

func (n *jsonNumber) UnmarshalJSON(data []byte) error {
	var boxed struct {
		Set    bool
		Number json.Number
	}
	if data[0] != '{' {
		err := json.Unmarshal(data, &boxed.Number)
		*n = jsonNumber(boxed.Number)
		return err
	}
	err := json.Unmarshal(data, &boxed)
	if boxed.Set {
		*n = jsonNumber(boxed.Number)
	}
	return err
}

// jsonJob is the little of a job in sacct --json that has stayed in its place through the versions.
type jsonJob struct {
	ID    jsonNumber `json:"job_id"`
	Array struct {
		Job  jsonNumber `json:"job_id"`
		Task jsonNumber `json:"task_id"`
	}
	Het struct {
		Job    jsonNumber `json:"job_id"`
		Offset jsonNumber `json:"job_offset"`
	}
	Time struct{ End jsonNumber }
	Exit struct {
		Code jsonNumber `json:"return_code"`
	} `json:"exit_code"`
}

func (j jsonJob) id() string {
	isSet := func(n jsonNumber) bool { return n != "" && n != "0" }
	switch {
	case isSet(j.Array.Job):
		return string(j.Array.Job + "_" + j.Array.Task)
	case isSet(j.Het.Job):
		return string(j.Het.Job + "+" + j.Het.Offset)
	}
	return string(j.ID)
}

const maxJSON = 32 << 20

// ReadRealExits reads sacct --json, which gives exit codes whole, and settles those of the jobs that are in doubt.
// A code is taken only from a record of the same run, and only if it is one of the two that are possible.
func ReadRealExits(r io.Reader, jobs []*model.Job) error {
	var printed struct{ Jobs []jsonJob }
	if err := json.NewDecoder(io.LimitReader(r, maxJSON)).Decode(&printed); err != nil {
		return err
	}
	type run struct{ id, end string }
	codes := map[run]jsonNumber{}
	for _, job := range printed.Jobs {
		codes[run{job.id(), string(job.Time.End)}] = job.Exit.Code
	}
	for _, job := range jobs {
		code, err := strconv.Atoi(string(codes[run{job.ID, strconv.FormatInt(int64(job.Ended), 10)}]))
		shown := job.ExitCode.Or(0)
		if err == nil && job.ExitMayBeHigher && (code == shown || code == shown+model.SignalExit) {
			job.SetExit(code)
		}
	}
	return nil
}
