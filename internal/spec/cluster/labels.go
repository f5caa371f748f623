package cluster

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// isOperatorLabel reports whether Kubernetes keeps a label for administrators: a kubelet exits if it is asked to
// register with one. The control-plane role is not among them, since kubeadm sets it and finds its nodes by it.
// https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#noderestriction
func isOperatorLabel(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	return prefixed && key != "node-role.kubernetes.io/control-plane" &&
		(domain == "node-role.kubernetes.io" || strings.HasSuffix("."+domain, ".node-restriction.kubernetes.io"))
}

// KubeletLabels returns the labels that the machine registers with.
func (m *Machine) KubeletLabels() *tree.Node { return m.labels(false) }

// OperatorLabels returns the labels that kubectl must set once the machine has joined, or nil.
func (m *Machine) OperatorLabels() *tree.Node { return m.labels(true).OrNil() }

func (m *Machine) labels(byOperator bool) *tree.Node {
	return m.Labels.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if isOperatorLabel(key) != byOperator {
			return nil
		}
		return value
	})
}
