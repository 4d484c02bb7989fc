package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell/sshlink"
)

func openCache(options Options) *cache.Store {
	if !options.Cache || options.Demo || options.Saved != nil {
		return nil
	}
	return cache.Open(options.CacheFolder)
}

// cacheKeyOf takes in all that decides which clusters a target reaches, as far as this machine can tell.
func (f *Fleet) cacheKeyOf(target Target) (key cache.Key, usable bool) {
	if f.cache == nil {
		return key, false
	}
	key = cache.NewKey("host", target.Host, target.Setup).With(schedulerVariables()...)
	if target.Host != "" {
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		defer cancel()
		route, err := sshlink.Route(ctx, f.options.SSHCommand, f.options.SSHConfig, target.Host)
		return key.With(f.options.SSHCommand).With(route...), err == nil
	}
	// PATH counts by what it finds, since a status bar's is seldom the same as a shell's.
	for _, program := range listingPrograms() {
		path, _ := exec.LookPath(program)
		key = key.With(path, identityOf(path))
	}
	for _, path := range schedulerSettings() {
		key = key.With(identityOf(path))
	}
	if target.Setup != "" {
		key = key.With(os.Getenv("PATH"), os.Getenv("MODULEPATH"), os.Getenv("HOME"), folderOfSetup(target.Setup))
	}
	return key, true
}

// schedulerSettings is where the schedulers' programs read which server to ask.
func schedulerSettings() []string {
	paths := []string{
		cmp.Or(os.Getenv("SLURM_CONF"), "/etc/slurm/slurm.conf"), cmp.Or(os.Getenv("PBS_CONF_FILE"), "/etc/pbs.conf"),
	}
	if root := os.Getenv("SGE_ROOT"); root != "" {
		paths = append(paths, root+"/"+cmp.Or(os.Getenv("SGE_CELL"), "default"))
	}
	return paths
}

// identityOf tells what a path leads to now, from this working directory and through any links. A file that has been
// written over is another. It is empty where there is nothing.
func identityOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if !filepath.IsAbs(path) {
		folder, _ := os.Getwd()
		path = folder + "/" + path // Join would take a ".." back over a link
	}
	resolved, _ := filepath.EvalSymlinks(path)
	if info.IsDir() {
		return resolved
	}
	return fmt.Sprint(resolved, " ", info.Size(), " ", info.ModTime().UnixNano())
}

// folderOfSetup is the working directory, unless the line only loads modules, which is the same anywhere.
func folderOfSetup(line string) string {
	if strings.HasPrefix(line, "module ") && !strings.ContainsAny(line, ";&|$`") && !strings.Contains(line, " .") {
		return ""
	}
	folder, _ := os.Getwd()
	return folder
}

// schedulerVariables is what the environment says to the schedulers' programs, such as SLURM_CONF and SGE_CELL.
// It takes whole families, since a variable too many costs only a miss.
func schedulerVariables() []string {
	families := []string{"SLURM_", "SGE_", "PBS_", "TZ="}
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(families, func(start string) bool { return strings.HasPrefix(variable, start) })
	})
	slices.Sort(variables)
	return variables
}

// giveCache gives a cluster the fleet's cache, unless its site has turned that off.
func (f *Fleet) giveCache(h *host, c *Cluster) {
	key, usable := h.cacheKey()
	if usable && !c.policy.noCache {
		c.cache = f.cache
		c.cacheKey = clusterKey(key, c.Scheduler, c.place.Cluster, c.User)
	}
}

func clusterKey(hostKey cache.Key, scheduler model.Scheduler, other, user string) cache.Key {
	return hostKey.With("cluster", scheduler.String(), other, user)
}

// clustersKey names the entry that lists a host's clusters, as these options choose and name them.
func (f *Fleet) clustersKey(h *host) cache.Key {
	key, _ := h.cacheKey()
	return key.With("clusters", h.name, f.options.Cluster, h.target.Scheduler.String()).With(h.target.Extra...)
}

// pollKey names the entry of a poll that was, or was not, asked for accounts.
func (c *Cluster) pollKey(query backend.Query, withAccounts bool) cache.Key {
	_, mustBeAsked := c.backend.(backend.AccountAsker)
	return jobsKey(c.cacheKey, query, withAccounts && mustBeAsked)
}

func jobsKey(cluster cache.Key, query backend.Query, withAccounts bool) cache.Key {
	return cluster.With("jobs", query.User, query.Queue, strconv.FormatBool(withAccounts))
}

func causesKey(cluster cache.Key, query backend.Query) cache.Key {
	return cluster.With("last causes", query.User, query.Queue)
}
