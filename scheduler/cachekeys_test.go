package scheduler

import (
	"os"
	"path/filepath"
	"testing"

	"hpcq/scheduler/internal/cache"
)

func TestASiteCanKeepItsJobsOutOfTheCache(t *testing.T) {
	fleet := Open(Options{Cache: true, CacheFolder: t.TempDir()})
	defer fleet.Close()
	for text, wantsCache := range map[string]bool{"": true, "cache = true": true, "cache = false": false} {
		site, err := readPolicy(text)
		c := &Cluster{policy: site}
		fleet.giveCache(fleet.hosts[0], c)
		if err != nil || (c.cache != nil) != wantsCache {
			t.Errorf("%q: got %v, %v", text, c.cache, err)
		}
	}
}

func TestWhateverLeadsToAnotherClusterChangesTheKey(t *testing.T) {
	fleet := Open(Options{Cache: true, CacheFolder: t.TempDir()})
	defer fleet.Close()
	seen := map[cache.Key]string{}
	expectNew := func(what string, target Target) {
		key, usable := fleet.cacheKeyOf(target)
		if !usable || seen[key] != "" {
			t.Errorf("%s: usable %t, and the key of %q", what, usable, seen[key])
		}
		seen[key] = what
	}
	expectNew("this machine", Target{})
	for _, name := range []string{"SLURM_CONF", "SGE_ROOT", "SGE_CELL", "PBS_SERVER", "PBS_DEFAULT", "PBS_CONF_FILE"} {
		t.Setenv(name, "another")
		expectNew(name, Target{})
	}
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "squeue"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs)
	expectNew("another squeue", Target{})
	expectNew("a module", Target{Setup: "module load east"})
	expectNew("another module", Target{Setup: "module load west"})
	expectNew("a file of the working directory", Target{Setup: ". ./env"})
	t.Chdir(programs)
	expectNew("that of another directory", Target{Setup: ". ./env"})
}

func TestTheKeyGoesByWhatASettingLeadsTo(t *testing.T) {
	fleet := Open(Options{Cache: true, CacheFolder: t.TempDir()})
	defer fleet.Close()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for variable, name := range map[string]string{"SLURM_CONF": "conf", "PBS_CONF_FILE": "conf", "SGE_ROOT": "."} {
		t.Run(variable, func(t *testing.T) {
			link := filepath.Join(t.TempDir(), "current")
			seen := map[cache.Key]bool{}
			for _, site := range []string{t.TempDir(), t.TempDir()} {
				must(os.WriteFile(filepath.Join(site, "conf"), nil, 0o600))
				must(os.Mkdir(filepath.Join(site, "default"), 0o700))
				must(os.RemoveAll(link))
				must(os.Symlink(site, link))
				t.Chdir(site)
				t.Setenv("SGE_CELL", "")
				for _, path := range []string{name, filepath.Join(link, name)} {
					t.Setenv(variable, path)
					key, _ := fleet.cacheKeyOf(Target{})
					again, _ := fleet.cacheKeyOf(Target{})
					if seen[key] || key != again {
						t.Errorf("%s in %s: seen before %t, steady %t", path, site, seen[key], key == again)
					}
					seen[key] = true
				}
			}
		})
	}
}
