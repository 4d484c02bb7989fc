package pbs

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/model"
)

const limitAttributes = ` resources_max resources_min resources_default resources_available resources_assigned
	default_chunk max_run max_run_res max_run_soft max_run_res_soft max_queued max_queued_res max_running max_user_run
	max_user_res max_group_run max_group_res max_queuable max_user_queuable queued_jobs_threshold
	queued_jobs_threshold_res max_array_size acl_user_enable acl_users acl_group_enable acl_groups acl_host_enable
	acl_hosts total_jobs state_count node_group_key backfill_depth keep_completed comment `

// settingsKind is a record of the rules of a site.
type settingsKind struct {
	label, command string
	known          vocabulary
	// first is the attribute by which SplitSaved knows it.
	first string
	// needed are attributes whose absence means "no", so that part of a record would mislead.
	needed []string
}

var (
	queueSettings = settingsKind{
		label: "Queue: ", command: "qstat -Q -f", first: "queue_type", needed: []string{"enabled", "started"},
		known: vocabularyOf(limitAttributes + `queue_type priority enabled started hasnodes from_route_only
			route_destinations route_retry_time route_lifetime partition mtime disallowed_types kill_delay`),
	}
	serverSettings = settingsKind{
		label: "Server: ", command: "qstat -B -f", first: "server_state",
		known: vocabularyOf(limitAttributes + `server_state server_host scheduling managers operators acl_roots
			default_queue log_events log_level mailer mail_from query_other_jobs scheduler_iteration flatuid resv_enable
			node_fail_requeue node_check_rate node_pack node_group_enable tcp_timeout job_stat_rate poll_jobs
			mom_job_sync next_job_number net_counter pbs_license_info pbs_license_min pbs_license_max
			pbs_license_linger_time license_count pbs_version eligible_time_enable job_history_enable
			job_history_duration job_sort_formula max_concurrent_provision power_provisioning max_job_sequence_id`),
	}
	reservationSettings = settingsKind{
		label: "Resv ID: ", command: "pbs_rstat -f", first: "Reserve_Name",
		needed: []string{"reserve_state", "reserve_start", "reserve_end"},
		known: vocabularyOf(`reserve_name reserve_owner reserve_type reserve_state reserve_substate reserve_start
			reserve_end reserve_duration reserve_rrule reserve_index reserve_count reserve_retry queue resource_list
			schedselect resv_nodes authorized_users authorized_groups authorized_hosts server ctime mtime mail_users
			mail_points variable_list euser egroup partition`),
	}
	settingsKinds = map[string]*settingsKind{
		"Queue": &queueSettings, "Server": &serverSettings, "Resv ID": &reservationSettings,
	}
)

// settingsHeading has no colon where qmgr lists the record.
var settingsHeading = lazy.Compile(`^(Queue|Server|Resv ID):? ([\w.@-]+)$`)

// findSettings takes one record of a queue, the server or a reservation.
func findSettings(p saved.Passage) (saved.Block, bool) {
	found := settingsHeading.FindStringSubmatch(lineAt(p.Lines, 0))
	if found == nil {
		return saved.Block{}, false
	}
	kind := settingsKinds[found[1]]
	rec := scanAttributes(p.Lines, 1, kind.known)
	rec.id = found[2]
	if len(rec.fields) == 0 || !kind.known.has(rec.fields[0].Name) {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: rec.end, Name: kind.command, Text: kind.text(&rec), Read: refuseRulesAlone}
	if kind.isPartial(&rec) {
		block.Doubt = partOfRules
		block.Whole = kind.command
	}
	return block, true
}

const partOfRules = "it has only some of the settings, and a job would be misjudged by those alone"

func (k *settingsKind) isPartial(rec *pastedRecord) bool {
	return rec.elided || slices.ContainsFunc(k.needed, func(name string) bool { return !rec.has(name) })
}

// text puts the attribute first that tells the kind.
func (k *settingsKind) text(rec *pastedRecord) string {
	first := model.Field{Name: k.first, Value: rec.get(k.first)}
	others := slices.DeleteFunc(rec.fields, func(field model.Field) bool { return field.Name == k.first })
	rec.printed = nil
	rec.fields = slices.Insert(others, 0, first)
	return rec.text(k.label)
}

// refuseRulesAlone is the Reader of rules, which hold no job or node. Beside those, SplitSaved reads them.
var refuseRulesAlone = saved.Refuse("this tells of a site's rules, and of no job or node; " +
	"add the output of qstat -f and pbsnodes -av")

// TellsOfRules reports whether a block with that name is for SplitSaved.
func TellsOfRules(name string) bool {
	return slices.Contains(
		[]string{queueSettings.command, serverSettings.command, reservationSettings.command, printServer}, name)
}

var (
	directive = lazy.Compile(
		`^(?:create (queue|resource) (\S+)|set (server|queue \S+|resource \S+) ([\w.-]+) (\+?)=(?: (.*))?)$`)
	qmgrRemark = lazy.Compile(`^#( (Create (and define|queues|resources)|Set server) .*)?$`)
)

const printServer = "qmgr -c 'print server'"

// findPrintedServer takes what qmgr prints to set a server up again, and gives it the form that qstat has for it.
func findPrintedServer(p saved.Passage) (saved.Block, bool) {
	var printed printedServer
	end, remarks := 0, 0
	const maxRemarks = 8
	for at := 0; at < len(p.Lines) && remarks <= maxRemarks; at = pastGap(p.Lines, at+1) {
		content := lineAt(p.Lines, at)
		if qmgrRemark.MatchString(content) {
			remarks++
			continue
		}
		if strings.HasSuffix(content, " =") && lineAt(p.Lines, at+1) != "" {
			at++
			content += " " + lineAt(p.Lines, at) // a mail program broke the value off
		}
		found := directive.FindStringSubmatch(content)
		if found == nil {
			break
		}
		printed.take(found)
		end, remarks = at+1, 0
	}
	if end == 0 {
		return saved.Block{}, false
	}
	return printed.block(end), true
}

// printedServer gathers qmgr's directives by what they are about.
type printedServer struct {
	queues []*pastedRecord
	server pastedRecord
	// isPartial says that a queue was changed and not created: these are some of the lines, or what someone typed.
	isPartial bool
}

func (s *printedServer) take(found []string) {
	created, name, object := found[1], found[2], found[3]
	field := model.Field{Name: found[4], Value: strings.Trim(found[6], `"`)}
	adds := found[5] != ""
	queue, isOfQueue := strings.CutPrefix(object, "queue ")
	last := len(s.queues) - 1
	switch {
	case created == "queue":
		s.queues = append(s.queues, &pastedRecord{record: record{id: name}})
	case object == "server":
		s.server.set(field, adds)
	case isOfQueue && last >= 0 && s.queues[last].id == queue:
		s.queues[last].set(field, adds)
	case isOfQueue:
		s.isPartial = true
	}
}

// set adds to a list, whose entries qmgr prints one below the other.
func (p *pastedRecord) set(field model.Field, adds bool) {
	last := len(p.fields) - 1
	const maxList = 64 << 10
	if adds && last >= 0 && p.fields[last].Name == field.Name && len(p.fields[last].Value) < maxList {
		p.fields[last].Value += "," + field.Value
		return
	}
	p.fields = append(p.fields, field)
}

func (s *printedServer) block(lines int) saved.Block {
	var records strings.Builder
	for _, queue := range s.queues {
		s.isPartial = s.isPartial || !queue.has("queue_type")
		records.WriteString(queueSettings.text(queue))
	}
	// qmgr leaves out what was never set. So only a queue that something follows is known to be whole without these.
	if len(s.queues) > 0 && len(s.server.fields) == 0 {
		s.isPartial = s.isPartial || queueSettings.isPartial(s.queues[len(s.queues)-1])
	}
	if len(s.server.fields) > 0 {
		s.isPartial = s.isPartial || !s.server.has("scheduling") && !s.server.has("log_events") ||
			len(s.server.fields) == 1
		s.server.id = "server"
		records.WriteString(serverSettings.text(&s.server))
	}
	block := saved.Block{Lines: lines, Name: printServer, Text: records.String(), Read: refuseRulesAlone}
	if s.isPartial {
		block.Doubt = partOfRules
		block.Whole = printServer
	}
	return block
}
