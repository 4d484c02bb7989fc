package listing

import "hpcq/parse/model"

// PathIsFaulty reports whether the node was asked, and did not see the folder.
func PathIsFaulty(check model.PathCheck) bool {
	return check.Status != model.PathOK && check.Status != model.PathSkipped
}

var pathTones = map[model.PathStatus]model.State{
	model.PathOK:          model.Running,
	model.PathMissing:     model.Errored,
	model.PathHung:        model.Errored,
	model.PathUnreachable: model.Errored,
}

// PathCheckColumns are the columns of folders as the nodes see them.
func (tc TableContext) PathCheckColumns() []Column[model.PathCheck] {
	return []Column[model.PathCheck]{
		{Title: "NODE", Text: func(c model.PathCheck) string { return c.Node }},
		ClusterColumn(tc, func(c model.PathCheck) string { return c.Cluster }),
		{Title: "PATH", Text: func(c model.PathCheck) string { return c.Path }},
		{
			Title: "STATUS",
			Text:  func(c model.PathCheck) string { return string(c.Status) },
			State: func(c model.PathCheck) model.State { return pathTones[c.Status] },
		},
		{Title: "NOTE", Min: 20, Text: func(c model.PathCheck) string { return c.Words }},
	}
}
