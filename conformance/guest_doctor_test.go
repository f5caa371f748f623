//go:build conformance

package conformance

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
)

// plantedFaults are made and undone one at a time. Nothing is restarted, so the node stays sound in between.
var plantedFaults = []struct{ rule, plant, undo string }{
	{"swap-stops-kubelet", "swapon /swap", "swapoff -a"},
	{"sysctl-not-set", "sysctl -w net.ipv4.ip_forward=0", "sysctl -w net.ipv4.ip_forward=1"},
	{"module-not-loaded", "modprobe -r br_netfilter", "modprobe br_netfilter"},
	{
		"resolver-loops",
		`cp /var/lib/kubelet/config.yaml /run/saved; echo 'nameserver 127.0.0.1' >/run/loop
		sed -i -e '/^resolvConf:/d' -e '$a resolvConf: /run/loop' /var/lib/kubelet/config.yaml`,
		"cp /run/saved /var/lib/kubelet/config.yaml",
	},
	{
		"cni-unusable",
		`echo '{"plugins": [{"type": "calico"}]}' >/etc/cni/net.d/05-old.conflist`, "rm /etc/cni/net.d/05-old.conflist",
	},
	{"install-left-over", "mkdir -p /var/lib/etcd/member", "rm -r /var/lib/etcd"},
	{
		"manager-state-stale",
		`sed -i 's/"static"/"none"/' /var/lib/kubelet/cpu_manager_state`,
		`sed -i 's/"none"/"static"/' /var/lib/kubelet/cpu_manager_state`,
	},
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

// TestGuestDoctor wants doctor to be silent on a working node, and to name each planted fault.
func TestGuestDoctor(t *testing.T) {
	l := newGuestLab(t)
	w := bootFreshWorker(l, l.newServed(containerd1, nativeAddress), containerd1, 1, "packages: preinstalled")
	w.join("500m")
	w.upload(filepath.Dir(program(t, "cmd/nodecfg")), "/opt/lab")
	examine := func() []compiler.Diagnostic {
		var result struct{ Diagnostics []compiler.Diagnostic }
		output := w.run("/opt/lab/nodecfg doctor --format json || [[ $? == 1 ]]")
		if err := json.Unmarshal([]byte(output), &result); err != nil {
			t.Fatalf("%v in %s", err, output)
		}
		return result.Diagnostics
	}
	if found := examine(); len(found) > 0 {
		t.Errorf("on the sound node: %v", found)
	}
	for _, fault := range plantedFaults {
		w.run(fault.plant)
		found := examine()
		if !slices.ContainsFunc(found, func(d compiler.Diagnostic) bool { return d.Rule == fault.rule }) {
			t.Errorf("no %s in %v", fault.rule, found)
		}
		w.run(fault.undo)
	}
}
