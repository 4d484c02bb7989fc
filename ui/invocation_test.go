package ui

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestASuggestionHasTheFlagsThatReachTheClusters(t *testing.T) {
	for _, c := range []struct {
		args []string
		want string
	}{
		{args: []string{"-a", "-p", "gpu", "--interval", "5s", "--debug-log", "log"}},
		{args: []string{"--host=a", "-H", "b", "-F", "my config"}, want: " -H a -H b -F 'my config'"},
		{args: []string{"--ssh-command"}, want: " --ssh-command=ssh"},
		{args: []string{"--ssh-command=ssh -J gate"}, want: " '--ssh-command=ssh -J gate'"},
		{args: []string{"--cluster", "x", "--scheduler", "pbs"}, want: " --scheduler pbs --cluster x"},
		{args: []string{"--from", "q[1].txt"}, want: " --from 'q[1].txt'"},
		{args: []string{"--demo", "--read-only=false"}, want: " --demo --read-only=false"},
	} {
		s := &session{}
		if err := s.rootCommand().ParseFlags(c.args); err != nil {
			t.Fatal(err)
		}
		invocation := s.invocation()
		invocation.Program = "hpcq"
		if got := invocation.Suggest("list"); got != "hpcq list"+c.want {
			t.Errorf("%q: got %s", c.args, got)
		}
	}
}

func TestNoMessageSpellsACommandByHand(t *testing.T) {
	var names []string
	for _, command := range (&session{}).rootCommand().Commands() {
		names = append(names, command.Name())
	}
	spelt := regexp.MustCompile(`\bhpcq (` + strings.Join(names, "|") + `)\b`)
	files := token.NewFileSet()
	inspect := func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok && spelt.MatchString(literal.Value) {
			t.Errorf("%s: make this command with Suggest, which adds its flags", files.Position(literal.Pos()))
		}
		return !isHelpText(node)
	}
	visit := func(path string, _ fs.DirEntry, err error) error {
		hasMessages := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && path != "man.go"
		if err != nil || !hasMessages {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err == nil {
			ast.Inspect(file, inspect)
		}
		return err
	}
	for _, folder := range []string{".", "../scheduler", "../parse"} {
		if err := filepath.WalkDir(folder, visit); err != nil {
			t.Fatal(err)
		}
	}
}

func isHelpText(node ast.Node) bool {
	pair, ok := node.(*ast.KeyValueExpr)
	if !ok {
		return false
	}
	key, ok := pair.Key.(*ast.Ident)
	return ok && slices.Contains([]string{"Short", "Long", "Example"}, key.Name)
}
