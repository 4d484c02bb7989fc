package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/textfile"
)

const (
	maxDemandFileSize = 64 << 20
	demandExample     = `{"node_types": [{"name": "big", "cpus": 64, "max": 4}], "requests": [{"cpus": 8, "count": 3}]}`
)

// readDemandProblem reads a problem, or just a list of node types.
func (s *session) readDemandProblem(name string) (model.DemandProblem, error) {
	text, err := s.readDemandFile(name)
	if name == stdinName {
		name = "stdin"
	}
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fmt.Errorf("%s is over 64 MiB, which is more than hpcq reads; merge equal requests with count", name)
	}
	if err != nil {
		return model.DemandProblem{}, err
	}
	problem, err := decodeDemandProblem(text)
	if err != nil {
		return model.DemandProblem{}, fmt.Errorf("%s: %w; write %s", name, err, demandExample)
	}
	return problem, nil
}

func (s *session) readDemandFile(name string) ([]byte, error) {
	if name == stdinName {
		return textfile.Read(s.stdin, maxDemandFileSize)
	}
	return textfile.ReadFile(name, maxDemandFileSize)
}

// decodeDemandProblem refuses a key that it does not know, since passing over it would solve another problem.
func decodeDemandProblem(text []byte) (model.DemandProblem, error) {
	// A problem may come wrapped, beside an answer to compare with.
	var file struct {
		model.DemandProblem
		Wrapped   *model.DemandProblem `json:"problem"`
		Reference json.RawMessage      `json:"reference"`
	}
	decoder := json.NewDecoder(bytes.NewReader(withWholeNumbers(text)))
	decoder.DisallowUnknownFields()
	var err error
	if isList := bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")); isList {
		err = decoder.Decode(&file.NodeTypes)
	} else {
		err = decoder.Decode(&file)
	}
	problem := file.DemandProblem
	if file.Wrapped != nil {
		problem = *file.Wrapped
	}
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrongType && wrongType.Field != "":
		return problem, explainWrongType(wrongType)
	case err != nil:
		return problem, err
	case decoder.More():
		return problem, errors.New("it holds more than one problem")
	case len(problem.NodeTypes) == 0:
		return problem, errors.New("it has no node_types")
	}
	return problem, nil
}

var wordsForKinds = map[reflect.Kind]string{
	reflect.Int: "a whole number", reflect.Int64: "a whole number", reflect.Float64: "a number",
	reflect.Bool: "true or false", reflect.String: "text in quotes", reflect.Slice: "a list",
	reflect.Struct: "an object",
}

func explainWrongType(wrong *json.UnmarshalTypeError) error {
	key := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
	return fmt.Errorf("%s must be %s, and is the JSON %.40s", key, wordsForKinds[wrong.Type.Kind()], wrong.Value)
}
