package view

import (
	"cmp"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// exposures collects the first setting that runs into each fault in schema/rules/kubeadm_faults.cue.
type exposures struct{ facts *tree.Node }

func (e *exposures) add(name string, setting *tree.Node) {
	if setting.IsSet() && e.facts.Get(name) == nil {
		e.facts = e.facts.With(name, tree.NewBool(true, setting.Origin))
	}
}

// addTimeout adds a timeout that is not the one which kubeadm falls back to.
func (e *exposures) addTimeout(name string, timeout *tree.Node, fallback time.Duration) {
	if value, err := time.ParseDuration(timeout.Str()); err == nil && value != fallback {
		e.add(name, timeout)
	}
}

// checkReleaseFaults runs the rules on the faults of particular kubeadm releases.
func checkReleaseFaults(c *replay.Cluster) diag.List {
	if c.Tool != replay.Kubeadm || len(c.Nodes) == 0 {
		return nil
	}
	var e exposures
	version := c.Config.Get("kubernetesVersion")
	e.add("upgradesKubelet", version)
	e.addTimeout("controlPlaneTimeout", c.Config.Get("apiServer", "timeoutForControlPlane"), 4*time.Minute)
	for _, node := range c.Nodes {
		e.addTimeout("discoveryTimeout", node.Config.Get("discovery", "timeout"), 5*time.Minute)
		e.addTimeout("etcdTimeout", node.Config.Get("timeouts", "etcdAPICall"), 2*time.Minute)
		// kubeadm passes a worker's taints as a flag, and its name if that is not the host's.
		if node.Role == replay.Worker && node.Flags.Len() == 0 && node.Taints.Len() == 0 && node.Name == nil {
			e.add("noKubeletFlags", version)
		}
		switch {
		case node.Inits():
			e.add("patchedHealthOnInit", patchedHealth(c, node))
			e.add("leakedPatch", leaked(c, node))
		case len(node.Patches) > 0:
			e.add("patchedHealthOnJoin", patchedHealth(c, node))
		}
	}
	return rules.Check(rules.Subject{
		Scope: "document", Version: c.Version, View: tree.NewMap(nil, tree.F("exposed", e.facts)),
		Anchor: cmp.Or(c.Config.From(), c.Nodes[0].Anchor), Affects: []diag.Subject{c.Subject},
	})
}

// patchedHealth returns the setting with which a node's patch moves the kubelet's health check away from where the
// cluster's configuration has it.
func patchedHealth(c *replay.Cluster, node *replay.Node) *tree.Node {
	own := node.Kubelet.File
	if port := own.Get("healthzPort"); port.IsSet() && !tree.Equal(port, c.Kubelet.Get("healthzPort")) {
		return port
	}
	address := own.Get("healthzBindAddress")
	if address.Str() != c.Kubelet.Get("healthzBindAddress").Str() && address.Str() != "0.0.0.0" &&
		address.Str() != "::" {
		return address
	}
	return nil
}

// leaked returns a setting of the first control plane's patch that some other node should not have, and does not
// override.
func leaked(c *replay.Cluster, first *replay.Node) *tree.Node {
	for _, patch := range first.Patches {
		for path, value := range patch.Without("apiVersion", "kind").Leaves() {
			for _, group := range Kubelets(c) {
				overrides := false
				for _, own := range group.First.Patches {
					overrides = overrides || own.Get(path...) != nil
				}
				if !overrides && !tree.Equal(group.File.Get(path...), value) {
					return value
				}
			}
		}
	}
	return nil
}

// upgradeExposures returns the facts about an UpgradeConfiguration.
func upgradeExposures(upgrade *tree.Node) *tree.Node {
	var e exposures
	e.add("nodeSkipPhases", upgrade.Get("node", "skipPhases").OrNil())
	e.addTimeout("etcdTimeout", upgrade.Get("timeouts", "etcdAPICall"), 2*time.Minute)
	return e.facts
}
