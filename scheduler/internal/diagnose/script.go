package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/jobless"
	"hpcq/scheduler/internal/judge"
)

const maxScriptFindings = 8

// scriptAlone explains a script that goes with no one job, refusal or log.
func (r *report) scriptAlone(script jobless.Script, message *Message, mayAsk bool) {
	r.besideScript(script)
	obstacle := r.scriptMeetsSite(script, message)
	fatal := script.Findings.Fatal()
	switch {
	case len(fatal) > 0:
		r.Summary = pick.If(script.IsRetyped, "As it was sent, the", "The") + " script will not run: " + fatal[0].Words
		return
	case obstacle != "":
		r.Summary = "The script's job may not start: " + obstacle
		r.advise("Ask for less or for another queue, unless the cluster has more than the message shows.")
		return
	case len(script.Findings) > 0:
		r.Summary = "The script does not do what it seems to say: " + script.Findings[0].Words
	case len(message.Refusals) > 0:
		r.Summary = "The script's directives are well formed, but what they ask for may be what was refused"
	default:
		r.Summary = "The script's directives show no fault"
		r.say("Its commands and paths were not checked%s.", pick.If(message.Book == nil, ", nor the site's limits", ""))
	}
	if mayAsk {
		r.askWhatBecameOfIt(script.Scheduler)
	}
}

// besideScript says what a script asks for, and what is wrong with it on any cluster.
func (r *report) besideScript(script jobless.Script) {
	if request := requestOf(script); request != "" && !isGarbled(script) {
		r.say("The script asks for %s.", request)
	}
	if script.IsOverridden {
		r.say("It was submitted with options, which win over those of the script.")
	}
	for _, finding := range firstFew(script.Findings, maxScriptFindings) {
		where := pick.If(finding.Line > 0, fmt.Sprintf("Line %d of the script", finding.Line), "The script")
		r.say("%s: %s.", where, finding.Words)
		r.advise("%s: %s", where, finding.Next)
	}
	if more := len(script.Findings) - maxScriptFindings; more > 0 {
		r.say("It has %s.", model.Plural(more, "more such fault"))
	}
	isTypographic := func(finding model.Finding) bool { return strings.Contains(finding.Words, "typographic") }
	if script.IsRetyped && slices.ContainsFunc(script.Findings, isTypographic) {
		r.say("A mail program may have changed its dashes and spaces, so look at the file itself.")
	}
}

// isGarbled reports whether what the script asks for is in doubt.
func isGarbled(script jobless.Script) bool {
	fatal := script.Findings.Fatal()
	return fatal.Has(model.BadDirective) || fatal.Has(model.BadEncoding) || script.Findings.Has(model.OtherScheduler)
}

// requestOf reads "2 nodes, 8 CPUs and 12h of run time in queue gpu, under account chem".
func requestOf(script jobless.Script) string {
	var parts []string
	for _, part := range script.Parts {
		parts = append(parts, describeAsk(part.Ask))
	}
	request := strings.Join(parts, "; and with that for ")
	if tasks := script.Array.Count(); tasks > 1 {
		request += ", for each of " + model.Plural(tasks, "task")
	}
	return request
}

func describeAsk(ask rules.Ask) string {
	var amounts []string
	if ask.MinNodes > 0 {
		amounts = append(amounts, model.Nodes.Amount(int64(ask.FewestNodes())))
	}
	for _, resource := range resourcesOf(ask) {
		if total := ask.Total(resource); total > 0 {
			amounts = append(amounts, resource.Amount(total))
		}
	}
	if ask.Time > 0 {
		amounts = append(amounts, model.Span(ask.Time)+" of run time")
	}
	text := "the defaults"
	if last := len(amounts) - 1; last >= 0 {
		text = strings.TrimPrefix(strings.Join(amounts[:last], ", ")+" and "+amounts[last], " and ")
	}
	text += prefixed(" in queue ", strings.Join(ask.Queues, " or "))
	for _, piece := range firstFew(ask.Pieces, 1) {
		text += prefixed(", on nodes with ", piece.Wants.String())
	}
	return text + prefixed(", under account ", ask.Account) + prefixed(", with QOS ", ask.QOS) +
		prefixed(", in reservation ", ask.Reservation)
}

// resourcesOf has the usual ones first.
func resourcesOf(ask rules.Ask) []model.Resource {
	named := rules.Amounts{}
	for _, amounts := range []rules.Amounts{ask.PerNode, ask.Spread, ask.Shared} {
		maps.Copy(named, amounts)
	}
	for _, piece := range ask.Pieces {
		maps.Copy(named, piece.Needs)
	}
	resources := []model.Resource{model.CPUs, model.Memory, model.GPUs}
	for _, resource := range slices.Sorted(maps.Keys(named)) {
		if !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources
}

// scriptMeetsSite holds the request against the rules or the nodes in the message, and returns what is in its way.
func (r *report) scriptMeetsSite(script jobless.Script, message *Message) (obstacle string) {
	if isGarbled(script) || script.IsOverridden || len(script.Rewrites) > 0 {
		return ""
	}
	var found []string
	for _, part := range script.Parts {
		phrases := lastingObstacles(part.Ask, message)
		if len(phrases) == 0 {
			phrases = beyondListedNodes(part.Ask, message.Nodes, len(message.Refusals) > 0)
			phrases = append(phrases, againstListedQueues(part.Ask, message)...)
		}
		found = append(found, phrases...)
	}
	if len(found) == 0 {
		return ""
	}
	r.Obstacles = found
	r.say("By what the message shows of the cluster, %s.", strings.Join(found, "; "))
	return found[0]
}

// lastingObstacles leaves out what turns on who submits, or on what else runs, since a script tells neither.
func lastingObstacles(ask rules.Ask, message *Message) []string {
	if message.Book == nil {
		return nil
	}
	ruling := judge.New(judge.Facts{Now: message.Now, Book: message.Book}).Request(ask)
	var phrases []string
	for _, obstacle := range ruling.Obstacles {
		switch o := obstacle.(type) {
		case judge.Refused:
			if o.Gate == rules.QueueMissing {
				phrases = append(phrases, o.Words)
			}
		case judge.NoFit, judge.OverLimit:
			phrases = append(phrases, obstacle.Phrase(message.Now))
		}
	}
	return phrases
}

// beyondListedNodes compares the least that one node must give with the largest of its queue's.
// Their number counts only if the request was refused, since a message often lists just a few.
func beyondListedNodes(ask rules.Ask, listed []model.Node, wasRefused bool) []string {
	var nodes []*model.Node
	for i, node := range listed {
		isWanted := func(queue string) bool { return slices.Contains(ask.Queues, queue) }
		if len(ask.Queues) == 0 || len(node.Queues) == 0 || slices.ContainsFunc(node.Queues, isWanted) {
			nodes = append(nodes, &listed[i])
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	var phrases []string
	if need := ask.FewestNodes(); wasRefused && need > len(nodes) && len(nodes[0].Queues) > 0 {
		const format = "it needs %s, and the message lists %d for it"
		phrases = append(phrases, fmt.Sprintf(format, model.Plural(need, "node"), len(nodes)))
	}
	compare := func(resource model.Resource, most int64, isKnown bool) {
		if need := needOnOneNode(ask, resource); isKnown && need > most {
			const format = "it needs %s on one node, and the largest that is listed for it has %s"
			phrases = append(phrases, fmt.Sprintf(format, resource.Amount(need), judge.Quantity(resource, most)))
		}
	}
	cpus, isKnown := largest(nodes, func(n *model.Node) model.Opt[int] { return n.CPUs })
	compare(model.CPUs, int64(cpus), isKnown)
	memory, isKnown := largest(nodes, func(n *model.Node) model.Opt[model.Bytes] { return n.Memory })
	compare(model.Memory, int64(memory), isKnown)
	gpus, isKnown := largest(nodes, func(n *model.Node) model.Opt[int] { return n.GPUs })
	compare(model.GPUs, int64(gpus), isKnown)
	return phrases
}

func needOnOneNode(ask rules.Ask, resource model.Resource) int64 {
	var need int64
	for _, piece := range ask.Pieces {
		together := (piece.Count + ask.MostNodes() - 1) / ask.MostNodes()
		need = max(need, int64(together)*piece.Needs[resource])
	}
	return need + ask.PerNode[resource]
}
