package ansible

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/act"
)

const inventoryHead = artifact.Header + `#
# Add a pool's unnamed machines to its group from an inventory of your own, and give Ansible both with -i.
# Windows pools are left out.
nodecfg_machines:
  vars:
    nodecfg_certificates: %s
    nodecfg_groups: [%s]
  children:
    nodecfg_running_control_planes: {} # the playbook fills it
`

// inventory writes a group for each Linux pool. It is written as text, since a tree has no YAML tags.
func inventory(c *cluster.Cluster) string {
	var body strings.Builder
	groups := []string{groupName(c.ControlPlane())}
	writeGroup(&body, "    ", c.ControlPlane())
	body.WriteString("    nodecfg_workers:\n      children:\n")
	for _, pool := range c.Pools[1:] {
		if pool.OS == kube.Linux {
			groups = append(groups, groupName(pool))
			writeGroup(&body, "        ", pool)
		}
	}
	return fmt.Sprintf(inventoryHead, text(c.State().Certificates), strings.Join(groups, ", ")) + body.String()
}

// groupName has an underscore, which no node's name has. The prefix keeps a pool apart from a user's own groups,
// whose machines would otherwise be joined.
func groupName(pool *cluster.Pool) string {
	name := strings.ReplaceAll(pool.Name, "-", "_")
	if pool.IsControlPlane() {
		return name
	}
	return "pool_" + name
}

func writeGroup(out *strings.Builder, indent string, pool *cluster.Pool) {
	fmt.Fprintf(out, "%s%s:\n%[1]s  vars:\n", indent, groupName(pool))
	if !pool.IsControlPlane() || len(pool.Nodes) == 0 {
		fmt.Fprintf(out, "%s    nodecfg_folder: %s\n", indent, text(pool.Unnamed.Folder()))
	}
	shared := settings(pool.Unnamed)
	for _, line := range shared {
		fmt.Fprintf(out, "%s    %s\n", indent, line)
	}
	if len(pool.Nodes) > 0 {
		fmt.Fprintf(out, "%s  hosts:\n", indent)
	}
	for _, node := range pool.Nodes {
		fmt.Fprintf(out, "%s    %s:\n", indent, encode.Flow(node.Name))
		if address := node.Addresses.Get("0"); address.IsScalar() {
			fmt.Fprintf(out, "%s      ansible_host: %s\n", indent, text(address.Text))
		}
		fmt.Fprintf(out, "%s      nodecfg_folder: %s\n", indent, text(node.Folder()))
		for i, line := range settings(node) {
			if line != shared[i] {
				fmt.Fprintf(out, "%s      %s\n", indent, line)
			}
		}
	}
}

// settings returns the variables for what is done to a machine with a kubeconfig.
func settings(m *cluster.Machine) []string {
	var labels, taints []string
	for key, value := range m.Labels.Sorted().All() {
		labels = append(labels, act.Label(key, value))
	}
	for _, taint := range m.Taints.List() {
		name := taint.Get("key").Str() + ":" + taint.Get("effect").Str()
		taints = append(taints, act.Taint(name, tree.NewString(taint.Get("value").Str(), nil)))
	}
	certificate := `""`
	if m.AsksForCertificate() {
		folder := cmp.Or(replay.Last(m.Args, "cert-dir").Str(), "/var/lib/kubelet/pki")
		certificate = text(folder + "/kubelet-server-current.pem")
	}
	return []string{
		"nodecfg_labels: " + literal(tree.NewStrings(nil, labels...)),
		"nodecfg_taints: " + literal(tree.NewStrings(nil, taints...)),
		"nodecfg_serving_certificate: " + certificate,
	}
}

// literal writes a value that Ansible takes as it stands. It is tagged only if it has the brace that a template needs:
// under the tag, Ansible 2.19 and later read a quoted IPv6 address such as "2001:10:10:10:10:10:10:10" as a number.
func literal(value *tree.Node) string {
	written := encode.Flow(value)
	if strings.Contains(written, "{") {
		return "!unsafe " + written
	}
	return written
}

func text(value string) string { return literal(tree.NewString(value, nil)) }
