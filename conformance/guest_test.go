//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The Debian suites that a guest's containerd may come from, by what they have.
const (
	containerd1 = "trixie"
	containerd2 = "forky"
)

// guestLab is one test's guests, on a network that leads nowhere else. See lab/vm.
type guestLab struct {
	t *testing.T
	// dir holds the guests' disks and logs.
	dir   string
	began time.Time
}

// guest is a running machine of a guestLab.
type guest struct {
	*guestLab
	name string
}

// newGuestLab skips the test unless `conformance/run -vm` runs it. With NODECFG_KEEP set, a failed test leaves its
// guests running.
func newGuestLab(t *testing.T) *guestLab {
	t.Helper()
	if os.Getenv("NODECFG_VM") == "" {
		t.Skip("needs `conformance/run -vm`")
	}
	dir, err := os.MkdirTemp("", "guests") // not t.TempDir, whose path is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	l := &guestLab{t: t, dir: dir, began: time.Now()}
	t.Cleanup(func() {
		if !l.kept() {
			_ = os.RemoveAll(dir)
		}
	})
	return l
}

func (l *guestLab) kept() bool { return l.t.Failed() && os.Getenv("NODECFG_KEEP") != "" }

// say logs a milestone, with the time since the lab began.
func (l *guestLab) say(format string, args ...any) {
	l.t.Helper()
	l.t.Logf("%4.0f s: %s", time.Since(l.began).Seconds(), fmt.Sprintf(format, args...))
}

// script returns a command that runs one of lab/vm's scripts.
func (l *guestLab) script(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(repoPath(l.t, "conformance/lab/vm", name), args...)
	cmd.Env = append(os.Environ(), "LAB_GUESTS="+l.dir)
	return cmd
}

// image returns the folder of the disk with one suite's containerd. The first use builds it, in some minutes.
func (l *guestLab) image(suite string) string {
	l.t.Helper()
	return strings.TrimSpace(stdout(l.t, l.script("image", suite, serverVersion)))
}

// containerdOf returns the release of containerd that a suite's image has.
func (l *guestLab) containerdOf(suite string) string {
	l.t.Helper()
	database := filepath.Join(filepath.Dir(l.image(suite)), "debian-"+suite, "var/lib/dpkg")
	version := stdout(l.t, exec.Command("dpkg-query", "--admindir", database, "-W", "-f", "${Version}", "containerd"))
	return version[:strings.IndexAny(version, "~+-")]
}

// guestOptions describes a guest. The zero values give 192.0.2.11, 2 CPUs, one NUMA node and no cloud-init.
type guestOptions struct {
	suite, address, userData string
	cpus, numaNodes          int
	// beside is a running guest whose network this one joins.
	beside *guest
}

// boot starts a fresh Debian that has the packages and images of a node, and no preparation.
func (l *guestLab) boot(name string, options guestOptions) *guest {
	l.t.Helper()
	args := []string{"-i", l.image(options.suite)}
	for flag, value := range map[string]string{
		"-a": options.address, "-u": options.userData,
		"-c": strconv.Itoa(options.cpus), "-n": strconv.Itoa(options.numaNodes),
	} {
		if value != "" && value != "0" {
			args = append(args, flag, value)
		}
	}
	if options.beside != nil {
		args = append(args, "-l", options.beside.name)
	}
	return l.start(name, l.script("boot", append(args, name)...))
}

// nativeControlPlane runs the servers of a control plane's folder as plain processes, which is many times faster than
// in a guest. It has no kubelet, and is no Node.
func (l *guestLab) nativeControlPlane(name, folder string) *guest {
	l.t.Helper()
	return l.start(name, l.script("control-plane", name, folder))
}

func (l *guestLab) start(name string, cmd *exec.Cmd) *guest {
	l.t.Helper()
	l.t.Cleanup(func() {
		if l.kept() {
			l.t.Logf("still running: LAB_GUESTS=%s conformance/lab/vm/on %s", l.dir, name)
		} else if output, err := l.script("stop", name).CombinedOutput(); err != nil {
			l.t.Errorf("stopping %s: %v\n%s", name, err, output)
		}
	})
	stdout(l.t, cmd)
	l.say("%s is up", name)
	return &guest{l, name}
}

// try runs a shell script as root, and returns all that it printed.
func (g *guest) try(script string) (string, error) {
	cmd := g.script("on", g.name, "bash -euo pipefail")
	// Within braces, bash has read the whole script before a command can take its input.
	cmd.Stdin = strings.NewReader("{\n" + script + "\n} </dev/null\n")
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("on %s: %s: %w\n%s", g.name, script, err, output)
	}
	return strings.TrimSpace(string(output)), err
}

// run is try for a script that must succeed.
func (g *guest) run(script string) string {
	g.t.Helper()
	output, err := g.try(script)
	if err != nil {
		g.t.Fatal(err)
	}
	return output
}

// within repeats a script until it succeeds, and returns its output, or its last failure once the time is up.
func (g *guest) within(limit time.Duration, script string) (string, error) {
	for deadline := time.Now().Add(limit); ; time.Sleep(3 * time.Second) {
		if output, err := g.try(script); err == nil || time.Now().After(deadline) {
			return output, err
		}
	}
}

// guestPatience is generous, as an emulated guest on a busy machine is very slow.
const guestPatience = 15 * time.Minute

// await is within for a script that must come to succeed.
func (g *guest) await(script string) string {
	g.t.Helper()
	output, err := g.within(guestPatience, script)
	if err != nil {
		g.t.Fatal(err)
	}
	return output
}

// write writes a file, and the folders above it.
func (g *guest) write(path, text string) {
	g.t.Helper()
	cmd := g.script("on", g.name, "install -D -m 644 /dev/stdin "+path)
	cmd.Stdin = strings.NewReader(text)
	stdout(g.t, cmd)
}

// upload replaces a folder of the guest by one of this machine.
func (g *guest) upload(folder, to string) {
	g.t.Helper()
	cmd := g.script("on", g.name, fmt.Sprintf("rm -rf %[1]s && mkdir -p %[1]s && tar -x -C %[1]s", to))
	cmd.Stdin = strings.NewReader(stdout(g.t, exec.Command("tar", "-c", "-C", folder, ".")))
	stdout(g.t, cmd)
}

// reboot returns once the guest is up again.
func (g *guest) reboot() {
	g.t.Helper()
	const id = "cat /proc/sys/kernel/random/boot_id"
	before := g.run(id)
	_, _ = g.try("systemctl reboot") // the connection may end first
	g.await(`[[ $(` + id + `) != ` + before + ` ]]`)
	g.say("%s has restarted", g.name)
}
