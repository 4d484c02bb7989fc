package shell

import (
	"io"
	"os/exec"
	"strconv"
)

// The line comes once the program has ended. Without one, it is hpcq that has. A stopped program needs the CONT.
const tetherScript = `read -r line || { kill -TERM "$1" && kill -CONT "$1"; }`

// Run implements Interactive. The program ends when hpcq does, even if that is killed outright: an ssh that was left
// behind would keep its session on a ControlMaster for ever.
func (p Process) Run() error {
	if err := p.Start(); err != nil {
		return err
	}
	defer tether(p.Process.Pid)()
	return p.Wait()
}

// tether does nothing where no sh can start. Unlike Pdeathsig, it works on macOS too.
func tether(pid int) (release func()) {
	watcher := exec.Command("sh", "-c", tetherScript, "hpcq", strconv.Itoa(pid))
	watcher.SysProcAttr = newGroup() // out of reach of the keys, and of a signal to hpcq's group
	line, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(line, "\n")
		_ = watcher.Wait()
	}
}
