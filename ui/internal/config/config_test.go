package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"

	"hpcq/parse/model"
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
		Interval: "20s", CommandTimeout: "1m", ReadOnly: true, ASCII: true, Columns: []string{"id", "state", "name", "account", "why"},
		Bell: true, Desktop: true, NotifyCommand: "cat >> ~/events",
		Clusters: map[string]Cluster{"east": {"login.example.org", "slurm", "module load slurm", []string{"west"}}},
		Keys:     map[string][]string{"cancel": {"D"}}, Colours: map[string]string{"pending": "bright-blue", "completed": "none"},
	}
	file, err := os.ReadFile("testdata/full.toml")
	var printed strings.Builder
	if err != nil || want.Write(&printed) != nil {
		t.Fatal(err)
	}
	clean := string(file)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for way, text := range map[string]string{
		"clean": clean, "CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "blank lines": "\n \n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		"UTF-16": wide, "capitals": strings.NewReplacer("interval", "Interval", "cancel", "CANCEL", `"id"`, `"ID"`).Replace(clean), "as hpcq config prints it": printed.String(),
	} {
		if got, err := load(t, "", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", way, got, err)
		}
	}
	if colours := want.StateColours(); colours[model.Pending] != ansi.BrightBlue || colours[model.Running] != ansi.Green || len(colours) != 6 {
		t.Errorf("colours: %v", colours)
	}
}

func TestTheUsersFileLiesOverTheSites(t *testing.T) {
	c, err := load(t, "bell = true\nascii = true\nread_only = true\nmin_interval = '30s'\n", "ascii = false\nread_only = false\n")
	if err != nil || !c.Bell || c.ASCII || !c.ReadOnly || c.MinInterval != "30s" {
		t.Errorf("got %+v, %v", c, err)
	}
	var printed strings.Builder
	if err := c.Write(&printed); err != nil {
		t.Fatal(err)
	}
	if _, err := load(t, "", printed.String()); err != nil || !strings.Contains(printed.String(), `# min_interval = "30s"`) {
		t.Errorf("%s\n%v", printed.String(), err)
	}
}

func TestAMistakeGivesItsLineAndTheNearestKey(t *testing.T) {
	for text, want := range map[string]string{
		"\nintervall = '5s'":                   `:2: there is no key "intervall"; did you mean "interval"?`,
		"[colors]\npending = 'red'":            `:1: there is no key "colors"; did you mean "colours"?`,
		"[clusters.a]\n\nhots = 'x'":           `:3: there is no key "hots"; did you mean "host"?`,
		"[clusters.a]\nbell = true":            ":2: bell belongs at the top",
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
