package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

func load(t *testing.T, site, user string) (Config, error) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"site.toml": site, "user.toml": user} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(folder, "site.toml"), filepath.Join(folder, "user.toml"), []string{"cancel", "quit"})
}

// testdata/full.toml uses every key. It must load, whole, in every later release.
func TestEveryKeyIsReadHoweverTheFileWasSaved(t *testing.T) {
	want := Config{
		Interval:       "20s",
		CommandTimeout: "1m",
		ReadOnly:       true,
		ASCII:          true, Mouse: true,
		Columns:       []string{"id", "state", "name", "account", "why"},
		FoldWorkflows: true,
		Cache:         true,
		Bell:          true,
		Desktop:       true,
		NotifyCommand: "cat >> ~/events",
		LogPane:       LogNormal,
		Clusters: map[string]Cluster{
			"east": {
				Host:      "login.example.org",
				Scheduler: "slurm",
				Setup:     "module load slurm",
				Extra:     []string{"west"},
			},
		},
		Keys:    map[string][]string{"cancel": {"D"}},
		Colours: map[string]string{"pending": "bright-blue", "completed": "none"},
	}
	file, err := os.ReadFile("testdata/full.toml")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(file)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	capitals := strings.NewReplacer("interval", "Interval", "cancel", "CANCEL", `"id"`, `"ID"`)
	for way, text := range map[string]string{
		"clean":                      clean,
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":                "\n \n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		"UTF-16":                     utf16,
		"capitals":                   capitals.Replace(clean),
		"as hpcq config prints it":   printed(t, want),
	} {
		if got, err := load(t, "", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", way, got, err)
		}
	}
}

func printed(t *testing.T, c Config) string {
	t.Helper()
	var text strings.Builder
	if err := c.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestChosenColoursLieOverTheDefaults(t *testing.T) {
	want := theme.DefaultColours()
	want[model.Pending] = ansi.BrightBlue
	delete(want, model.Completed)
	c := Config{Colours: map[string]string{"pending": "Bright-Blue", "completed": "none"}}
	if got := c.StateColours(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheUsersFileLiesOverTheSites(t *testing.T) {
	const site = "bell = true\nascii = true\nread_only = true\nmin_interval = '30s'\n"
	c, err := load(t, site, "ascii = false\nread_only = false\n")
	if err != nil {
		t.Fatal(err)
	}
	if !c.Bell || c.ASCII || !c.ReadOnly || c.MinInterval != "30s" {
		t.Errorf("got %+v", c)
	}
	text := printed(t, c)
	if !strings.Contains(text, `# min_interval = "30s"`) {
		t.Errorf("the site's setting is not in a comment:\n%s", text)
	}
	if _, err := load(t, "", text); err != nil {
		t.Errorf("%v in:\n%s", err, text)
	}
}

func TestAMistakeGivesItsLineAndTheNearestKey(t *testing.T) {
	for text, want := range map[string]string{
		"\nintervall = '5s'":                   `:2: there is no key "intervall"; did you mean "interval"?`,
		"[colors]\npending = 'red'":            `:1: there is no key "colors"; did you mean "colours"?`,
		"[clusters.a]\n\nhots = 'x'":           `:3: there is no key "hots"; did you mean "host"?`,
		"[clusters.a]\nbell = true":            ":2: bell belongs at the top",
		"[colours]\nbell = 'red'":              ":2: bell belongs at the top",
		"[clusters.a]\nscheduler = 'slrum'":    `:2: there is no scheduler "slrum"; did you mean "slurm"?`,
		"[keys]\n# cancle\ncancle = ['D']":     `:3: there is no action "cancle"; did you mean "cancel"?`,
		"[colours]\nheld = 'gren'":             `:2: there is no colour "gren"; did you mean "green"?`,
		"columns = [\n'id',\n'nmae']":          `:3: there is no column "nmae"; did you mean "name"?`,
		"columns = ['name']":                   `:1: columns must include "id"`,
		"bell = 'yes'":                         ":1: this value must be true or false",
		"\ninterval = 30":                      ":2: this value must be a time in quotes",
		"interval = '30'":                      `:1: interval is "30"`,
		"\n\nmin_interval = '1s'":              ":3: min_interval is the site's to set",
		"bell = true\nbell = false":            ":2: ",
		"My settings\nbell = true":             ":1: ",
		strings.Repeat("# padding\n", 200_000): " is over 1 MiB",
	} {
		if _, err := load(t, "", text); !strings.Contains(fmt.Sprint(err), "user.toml"+want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}
