package export

import (
	"io"

	"hpcq/parse/model"
)

// ScriptFits are the fields of a cluster's answer to a job script: those of Fits, and then its own.
var ScriptFits = scriptFitFields()

func scriptFitFields() []Field[model.ScriptFit] {
	var fields []Field[model.ScriptFit]
	for _, field := range Fits {
		ofFit := func(f model.ScriptFit) Value { return field.Value(f.Fit) }
		fields = append(fields, Field[model.ScriptFit]{field.Name, ofFit})
	}
	elsewhere := func(f model.ScriptFit) Value { return list(f.Elsewhere) }
	return append(fields, Field[model.ScriptFit]{"elsewhere", elsewhere})
}

// Findings are the fields of a mistake in a job script.
var Findings = []Field[model.Finding]{
	{"cluster", func(f model.Finding) Value { return text(f.Cluster) }},
	{"line", findingLine},
	{"severity", func(f model.Finding) Value { return text(string(f.Severity)) }},
	{"kind", func(f model.Finding) Value { return text(string(f.Flaw)) }},
	{"message", func(f model.Finding) Value { return text(f.Words) }},
	{"next", func(f model.Finding) Value { return text(f.Next) }},
}

func findingLine(finding model.Finding) Value {
	if finding.Line == 0 {
		return Value{}
	}
	return count(finding.Line)
}

// ScriptJSON writes {"queues": [fits], "errors": [failures], "findings": [their findings]}.
func ScriptJSON(w io.Writer, fits []model.ScriptFit, failures []Failure) error {
	var findings []model.Finding
	for _, fit := range fits {
		findings = append(findings, fit.Findings...)
	}
	out := openJSON(w, "queues", ScriptFits, fits, failures)
	_, _ = out.WriteString(",\n \"findings\": ")
	writeArray(out, Findings, findings)
	_, _ = out.WriteString("}\n")
	return out.Flush()
}
