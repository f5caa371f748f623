//go:build conformance

package conformance

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/nodecfg/nodecfg/compiler"
)

// plantedFaults are made and undone one at a time. One without `undo` is mended by the command in doctor's help.
var plantedFaults = []struct{ rule, plant, undo string }{
	{"swap-stops-kubelet", "swapon /swap", ""},
	{"sysctl-not-set", "sysctl -w net.ipv4.ip_forward=0", ""},
	{"module-not-loaded", "rmmod br_netfilter", ""},
	{
		"resolver-loops",
		`cp /var/lib/kubelet/config.yaml /run/saved; echo 'nameserver 127.0.0.1' >/run/loop
		sed -i -e '/^resolvConf:/d' -e '$a resolvConf: /run/loop' /var/lib/kubelet/config.yaml`,
		"cp /run/saved /var/lib/kubelet/config.yaml",
	},
	{"cni-unusable", "mv /opt/cni/bin/bridge /run", "mv /run/bridge /opt/cni/bin"},
	{
		"install-left-over",
		`echo '{"cniVersion": "1.0.0", "name": "old", "plugins": [{"type": "ptp"}]}' >/etc/cni/net.d/05-old.conflist`,
		"rm /etc/cni/net.d/05-old.conflist",
	},
	{"manager-state-stale", `sed -i 's/"static"/"none"/' /var/lib/kubelet/cpu_manager_state`, ""},
	{
		"unit-start-invalid",
		`mkdir -p /run/systemd/system/kubelet.service.d
		printf '[Service]\nExecStart=/usr/bin/kubelet\n' >/run/systemd/system/kubelet.service.d/99-own.conf`,
		"rm -r /run/systemd/system/kubelet.service.d",
	},
	{
		"containerd-cgroup-driver",
		"sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml",
		"sed -i 's/SystemdCgroup = false/SystemdCgroup = true/' /etc/containerd/config.toml",
	},
	{"certificate-not-valid", "date -s '+2 years'", "date -s '-2 years'"},
}

var commandInHelp = regexp.MustCompile("run `([^`]+)`")

// wantDoctorToTell wants doctor to be silent on a working node, and to name each planted fault, and to be silent again.
func (g *guest) wantDoctorToTell() {
	t := g.t
	t.Helper()
	g.upload(filepath.Dir(program(t, "cmd/nodecfg")), "/opt/lab")
	examine := func() []compiler.Diagnostic {
		var result struct{ Diagnostics []compiler.Diagnostic }
		output := g.run("/opt/lab/nodecfg doctor --format json || [[ $? == 1 ]]")
		if err := json.Unmarshal([]byte(output), &result); err != nil {
			t.Fatalf("%v in %s", err, output)
		}
		// Debian's containerd 1.7 is older than upstream lists for this Kubernetes, which doctor rightly notes.
		return slices.DeleteFunc(result.Diagnostics, func(d compiler.Diagnostic) bool {
			return d.Rule == "containerd-release-unsupported"
		})
	}
	if found := examine(); len(found) > 0 {
		t.Fatalf("on the sound node: %v", found)
	}
	for _, fault := range plantedFaults {
		g.run(fault.plant)
		found := examine()
		named := slices.IndexFunc(found, func(d compiler.Diagnostic) bool { return d.Rule == fault.rule })
		if named < 0 {
			t.Fatalf("no %s in %v", fault.rule, found)
		}
		if fault.undo == "" {
			fault.undo = commandInHelp.FindStringSubmatch(found[named].Help)[1]
		}
		g.run(fault.undo)
		g.say("doctor names %s", fault.rule)
	}
	if found := examine(); len(found) > 0 {
		t.Errorf("on the mended node: %v", found)
	}
}
