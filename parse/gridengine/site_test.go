package gridengine

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestOnlyHostsThatMayKeepJobsOutAreRead(t *testing.T) {
	var hosts strings.Builder
	for _, instance := range []string{"all.q@n1", "all.q@n2", "all.q@n3", "gpu.q@n4"} {
		queue, host, _ := strings.Cut(instance, "@")
		fmt.Fprintf(&hosts, "<host name='%s'><queue name='%s'></queue></host>", host, queue)
	}
	const openHosts = "n1\nn2\nn3\nn4\nn1\nn3\nn4\n" // n2 shuts out an access list
	for projects, want := range map[string]string{"": "n2", "optics\n": "n1 n4 n2 n3"} {
		site := NewSite("")
		err := errors.Join(
			site.ReadHosts(strings.NewReader("<qhost>"+hosts.String()+"</qhost>")),
			site.ReadSettings(strings.NewReader(projects)),
			site.ReadOpenHosts(strings.NewReader(openHosts)),
		)
		if got := strings.Join(site.References().GatedHosts, " "); got != want || err != nil {
			t.Errorf("with the projects %q: got %s and %v, want %s", projects, got, err, want)
		}
	}
}
