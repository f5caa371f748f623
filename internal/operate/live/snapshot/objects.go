package snapshot

import (
	"cmp"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Node is a Node object, without the bulk of its status.
type Node struct {
	Name   string
	Origin *tree.Origin
	Labels map[string]string
	// Managers names, for each label, the programs that have set it. It is empty if the object lacks managedFields.
	Managers  map[string][]string
	Taints    []corev1.Taint
	Addresses []corev1.NodeAddress
	Capacity  corev1.ResourceList
	Info      corev1.NodeSystemInfo
	// ProviderID is the Node's, which a cloud's controller may have set, and CRISocket kubeadm's annotation.
	ProviderID, CRISocket string
	// Cordoned is set if the node takes no new pods, and Silent if its kubelet has stopped reporting.
	Cordoned, Silent bool
	// Kubelet is the configuration that the kubelet runs with. Nodes that run the same share the pointer.
	// It may hold secrets. It is nil if there is a KubeletFailure.
	Kubelet        *tree.Node
	KubeletFailure *Failure
	// KubeletProviderID is the field providerID, which is kept out of Kubelet because no two nodes share it.
	KubeletProviderID *tree.Node
	// CommandLine is the kubelet's, after the program's name. It is nil unless it was read. It may hold secrets.
	CommandLine []string
}

// Version returns the kubelet's release, which may be unknown.
func (n *Node) Version() kube.Version {
	version, _ := kube.ParseVersion(n.Info.KubeletVersion)
	return version
}

// OS returns the node's operating system.
func (n *Node) OS() kube.OS {
	return kube.OS(cmp.Or(n.Info.OperatingSystem, n.Labels[corev1.LabelOSStable], string(kube.Linux)))
}

// Pod is the mirror of a static pod.
type Pod struct {
	// Name is that in the manifest, without the node's name that the kubelet appends.
	Namespace, Name string
	// Object holds the pod's `spec`.
	Object *tree.Node
}

type metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
	OwnerReferences     []struct{ Kind string }
	ManagedFields       []struct {
		Manager  string
		FieldsV1 struct {
			Metadata struct {
				Labels map[string]struct{} `json:"f:labels"`
			} `json:"f:metadata"`
		}
	}
}

// nodeObject leaves out the list of images, which is most of a Node.
type nodeObject struct {
	Metadata metadata
	Spec     corev1.NodeSpec
	Status   struct {
		Addresses  []corev1.NodeAddress
		Capacity   corev1.ResourceList
		NodeInfo   corev1.NodeSystemInfo
		Conditions []struct{ Type, Status string }
	}
}

func (c *Cluster) addNode(object *nodeObject, origin *tree.Origin) {
	meta := object.Metadata
	node := &Node{
		Name: meta.Name, Origin: origin, Labels: meta.Labels, Managers: map[string][]string{},
		Taints: object.Spec.Taints, ProviderID: object.Spec.ProviderID, Cordoned: object.Spec.Unschedulable,
		Addresses: object.Status.Addresses, Capacity: object.Status.Capacity, Info: object.Status.NodeInfo,
		CRISocket:      meta.Annotations["kubeadm.alpha.kubernetes.io/cri-socket"],
		KubeletFailure: notGiven,
	}
	for _, entry := range meta.ManagedFields {
		for field := range entry.FieldsV1.Metadata.Labels {
			if key, ok := strings.CutPrefix(field, "f:"); ok {
				node.Managers[key] = append(node.Managers[key], entry.Manager)
			}
		}
	}
	for _, condition := range object.Status.Conditions {
		node.Silent = node.Silent || condition.Type == "Ready" && condition.Status == "Unknown"
	}
	c.Nodes = append(c.Nodes, node)
}

var notGiven = &Failure{Cause: NotGiven}

type podObject struct {
	Metadata metadata
	Spec     json.RawMessage
}

func (p *podObject) isMirror() bool {
	_, annotated := p.Metadata.Annotations[corev1.MirrorPodAnnotationKey]
	return annotated || len(p.Metadata.OwnerReferences) == 1 && p.Metadata.OwnerReferences[0].Kind == "Node"
}

// addPod keeps a pod if it is the mirror of a static one.
func (c *Cluster) addPod(object *podObject, origin *tree.Origin) {
	if !object.isMirror() {
		return
	}
	spec, _ := tree.FromJSON(object.Spec, origin) // it has been decoded once already
	node := spec.Get("nodeName").Str()
	c.Pods[node] = append(c.Pods[node], &Pod{
		Namespace: object.Metadata.Namespace,
		Name:      strings.TrimSuffix(object.Metadata.Name, "-"+node),
		Object:    tree.NewMap(origin, tree.F("spec", spec)),
	})
}

type configMapObject struct {
	Metadata metadata
	Data     map[string]string
}
