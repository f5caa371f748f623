package doctor

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

const controllersV2 = "/sys/fs/cgroup/cgroup.controllers"

var numaNode = regexp.MustCompile(`^node\d+$`)

// hardware measures what a spec's `machine` states.
func (d *disk) hardware() *tree.Node {
	hardware := tree.NewMap(nil, tree.F("cgroups", d.cgroupVersion()))
	count := func(key, place string, n int) {
		if n > 0 {
			hardware = hardware.With(key, tree.NewInt(n, d.at(place, 1)))
		}
	}
	const nodes, release = "/sys/devices/system/node", "/proc/sys/kernel/osrelease"
	count("cpus", "/proc/cpuinfo", len(slices.DeleteFunc(d.rows("/proc/cpuinfo"), func(row []string) bool {
		return len(row) == 0 || strings.TrimSuffix(row[0], ":") != "processor"
	})))
	isOther := func(name string) bool { return !numaNode.MatchString(name) }
	count("numaNodes", nodes, len(slices.DeleteFunc(d.list(nodes), isOther)))
	if kernel := d.text(release); kernel != "" {
		hardware = hardware.With("kernel", tree.NewString(kernel, d.at(release, 1)))
	}
	for i, row := range d.rows("/proc/meminfo") {
		if key := map[string]string{"MemTotal:": "memory", "SwapTotal:": "swap"}; len(row) > 1 && key[row[0]] != "" {
			hardware = hardware.With(key[row[0]], tree.NewString(row[1]+"Ki", d.at("/proc/meminfo", i+1)))
		}
	}
	// The kubelet goes by this list, in which a machine without swap has only the heading.
	if rows := d.rows("/proc/swaps"); len(rows) > 0 {
		total := 0
		for _, row := range rows[1:] {
			if len(row) > 2 {
				size, _ := strconv.Atoi(row[2])
				total += size
			}
		}
		hardware = hardware.With("swap", tree.NewString(fmt.Sprint(total, "Ki"),
			d.at("/proc/swaps", min(len(rows), 2))))
	}
	return hardware
}

func (d *disk) cgroupVersion() *tree.Node {
	if d.has(controllersV2) {
		return tree.NewString("v2", d.at(controllersV2, 1))
	}
	for i, row := range d.rows("/proc/mounts") {
		if len(row) > 2 && row[1] == "/sys/fs/cgroup" && row[2] == "cgroup2" {
			return tree.NewString("v2", d.at("/proc/mounts", i+1))
		}
		if len(row) > 2 && strings.HasPrefix(row[1], "/sys/fs/cgroup/") && row[2] == "cgroup" {
			return tree.NewString("v1", d.at("/proc/mounts", i+1))
		}
	}
	if d.has("/sys/fs/cgroup/memory") {
		return tree.NewString("v1", d.at("/sys/fs/cgroup/memory", 1))
	}
	return nil
}

// missingControllers lists the cgroup controllers that the kubelet needs, and the kernel has switched off.
func (d *disk) missingControllers() *tree.Node {
	var missing []*tree.Node
	needed, v2 := []string{"cpu", "cpuset", "memory", "pids"}, strings.Fields(d.text(controllersV2))
	for _, name := range needed {
		if len(v2) > 0 && !slices.Contains(v2, name) {
			missing = append(missing, tree.NewString(name, d.at(controllersV2, 1)))
		}
	}
	for i, row := range d.rows("/proc/cgroups") {
		if !d.has(controllersV2) && len(row) == 4 && row[3] == "0" && slices.Contains(needed, row[0]) {
			missing = append(missing, tree.NewString(row[0], d.at("/proc/cgroups", i+1)))
		}
	}
	return listOf(missing)
}

// swap describes swap that the kubelet does not meet now, but would.
func (e *examination) swap() *tree.Node {
	fails := e.node.Kubelet.Effective.Get("failSwapOn")
	if fails != nil && !fails.True() {
		return nil
	}
	if active := e.machine.Hardware.Get("swap"); active != nil && active.Text != "0Ki" {
		if fails == nil {
			return tree.NewString("on", active.Origin)
		}
		return nil
	}
	masked := func(name string) bool {
		return (name == "swap.target" || strings.HasSuffix(name, ".swap")) &&
			e.link(unitFolders[0]+"/"+name) == "/dev/null"
	}
	for i, row := range e.rows("/etc/fstab") {
		if len(row) > 3 && row[0][0] != '#' && row[2] == "swap" &&
			!slices.Contains(strings.Split(row[3], ","), "noauto") &&
			!slices.ContainsFunc(e.list(unitFolders[0]), masked) {
			return tree.NewString("at boot", e.at("/etc/fstab", i+1))
		}
	}
	return nil
}

// needs returns the rows of schema/host.cue that hold for this machine. kube-proxy's mode is not known here.
func (e *examination) needs() []*tree.Node {
	holds := map[string]bool{
		"always":                true,
		"protectKernelDefaults": e.node.Kubelet.Effective.Get("protectKernelDefaults").True(),
		"ipv6": slices.ContainsFunc(e.node.Addresses.Strings(), func(text string) bool {
			address, _ := netip.ParseAddr(text)
			return address.Is6()
		}),
	}
	rows := cuefile.Data("host.cue", nil).Get("needs").List()
	return slices.DeleteFunc(rows, func(row *tree.Node) bool {
		// Only pods on a bridge need the bridge's filter.
		return !holds[row.Get("when").Text] || slices.Contains(row.Get("modules").Strings(), "br_netfilter") &&
			!e.mayBridge()
	})
}

func (e *examination) sysctls() *tree.Node {
	var wrong []*tree.Node
	for _, row := range e.needs() {
		for name, needed := range row.Get("sysctls").All() {
			place := "/proc/sys/" + strings.ReplaceAll(name, ".", "/")
			if value := e.text(place); value != "" && value != needed.Text {
				wrong = append(wrong, record(e.at(place, 1),
					"name", name, "value", value, "needed", needed.Text, "reason", row.Get("reason").Text))
			}
		}
	}
	return listOf(wrong)
}

// modules lists the needed modules that are neither loaded nor built in.
func (e *examination) modules() *tree.Node {
	if !e.has("/proc/modules") {
		return nil
	}
	present := map[string]bool{"br_netfilter": e.has("/proc/sys/net/bridge")}
	for _, row := range slices.Concat(e.rows("/proc/modules"), e.rows("/proc/filesystems")) {
		if len(row) > 0 {
			present[row[0]], present[row[len(row)-1]] = true, true
		}
	}
	builtIn := e.text("/lib/modules/" + e.machine.Hardware.Get("kernel").Str() + "/modules.builtin")
	var absent []*tree.Node
	for _, row := range e.needs() {
		for _, name := range row.Get("modules").Strings() {
			if !present[name] && !e.has("/sys/module/"+name) && !strings.Contains(builtIn, "/"+name+".ko") {
				absent = append(absent, record(e.at("/proc/modules", 1), "name", name, "reason", row.Get("reason").
					Text))
			}
		}
	}
	return listOf(absent)
}
