package gridengine

import (
	"io"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// settings is one object as qconf shows it: a queue, a host, a parallel environment or a list.
type settings map[string]string

// list is an attribute's items. NONE is no item.
func (s settings) list(name string) []string { return items(s[name]) }

func items(list string) []string {
	if strings.EqualFold(list, "NONE") {
		return nil
	}
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// A resource map lists its devices in brackets, with spaces between.
var devices = lazy.Compile(`\([^)]*\)`)

// assignments reads "gpu=2,h_vmem=64G".
func assignments(list string) map[string]string {
	values := map[string]string{}
	for _, item := range items(devices.ReplaceAllString(list, "")) {
		name, value, _ := strings.Cut(item, "=")
		values[name] = value
	}
	return values
}

// ReadSettings reads what qconf shows of several objects, one after another, and the names of groups and projects.
func (s *Site) ReadSettings(r io.Reader) error {
	var open settings
	var quota *quotaSet
	lines := text.NewLines(r)
	for lines.NextContent() {
		name, value := nextSetting(lines)
		switch {
		case name == "{":
			quota = &quotaSet{}
		case name == "}" && quota != nil:
			s.addQuota(quota)
			quota = nil
		case quota != nil:
			quota.set(name, value)
		case value == "" && open == nil:
			s.addName(name)
		default:
			if open == nil || opensObject[name] {
				s.addObject(open)
				open = settings{}
			}
			open[name] = value
		}
	}
	if lines.Err() != nil {
		return lines.Err()
	}
	s.addObject(open)
	return nil
}

var opensObject = map[string]bool{
	"qname": true, "hostname": true, "algorithm": true, "pe_name": true, "group_name": true, "name": true,
}

// nextSetting joins the current line to those that continue it.
func nextSetting(lines *text.Lines) (name, value string) {
	var words []string
	for {
		line, goesOn := strings.CutSuffix(strings.TrimSpace(lines.Text), `\`)
		words = append(words, strings.Fields(line)...)
		if !goesOn || !lines.Next() {
			break
		}
	}
	name, value, _ = strings.Cut(strings.Join(words, " "), " ")
	return name, strings.ReplaceAll(value, ", ", ",")
}

func (s *Site) addName(name string) {
	if strings.HasPrefix(name, "@") {
		s.groupNames = append(s.groupNames, name)
	} else {
		s.projectNames = append(s.projectNames, name)
	}
}

func (s *Site) addObject(object settings) {
	has := func(name string) bool { return object[name] != "" }
	switch {
	case has("qname"):
		s.queues[object["qname"]] = object
	case has("hostname"):
		s.hostSettings[object["hostname"]] = object
	case has("maxujobs"):
		s.scheduling = object
	case has("pe_name"):
		s.environments[object["pe_name"]] = object
	case has("group_name"):
		s.hostGroups[object["group_name"]] = object.list("hostlist")
	case has("entries"):
		s.accessLists[object["name"]] = object.list("entries")
	case has("acl"):
		s.projects[object["name"]] = object
	case has("default_project"):
		s.ownSettings = object
	}
}

var override = lazy.Compile(`\[([^=\]]+)=([^\]]*)\]`)

// onHost settles a queue's settings, such as "1,[@big=8],[n7=4]", for one host. A host's own wins over its group's.
func (s *Site) onHost(queue settings, host string) (own settings, sure bool) {
	own = make(settings, len(queue))
	sure = true
	for name, value := range queue {
		general, _, differs := strings.Cut(value, ",[")
		own[name] = general
		if !differs {
			continue
		}
		for _, parts := range override.FindAllStringSubmatch(value, -1) {
			covers := s.namesHost(parts[1], host)
			sure = sure && covers != maybe
			if covers != yes {
				continue
			}
			own[name] = parts[2]
			if !strings.HasPrefix(parts[1], "@") {
				break
			}
		}
	}
	return own, sure
}
