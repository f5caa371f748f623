package diag

import "cmp"

// SubjectKind says what sort of thing a finding concerns.
type SubjectKind string

// The kinds of subject. The last four are named after their folder in a cluster's output.
const (
	// Document is a hand-written document. It belongs to no cluster.
	Document SubjectKind = ""
	// Cluster is a cluster as a whole.
	Cluster SubjectKind = "cluster"
	// Pool is the unnamed machines of a pool.
	Pool SubjectKind = "pools"
	// Node is one named machine.
	Node SubjectKind = "nodes"
	// Twin is a pool's nodes in the kind twin. With no Name it is the whole twin.
	Twin SubjectKind = "kind"
	// Release is a Helm release.
	Release SubjectKind = "helm"
)

// Subject is the machine, release, cluster or document that a finding concerns.
type Subject struct {
	Kind    SubjectKind
	Cluster string
	// Name is the pool's, the node's or the release's name. For a document it is the kind, where that is known.
	Name string
	// Pool is the pool that a machine belongs to, where that is known.
	Pool string
}

// OfCluster returns the subject for a whole cluster.
func OfCluster(name string) Subject { return Subject{Kind: Cluster, Cluster: name} }

// Folder returns the subject's folder within its cluster's output, such as pools/numa, or "" if it has none.
func (s Subject) Folder() string {
	switch {
	case s.Kind == Document || s.Kind == Cluster:
		return ""
	case s.Name == "":
		return string(s.Kind)
	}
	return string(s.Kind) + "/" + s.Name
}

// String names the subject as the JSON field `affects` does: prod, or prod/pools/numa. A document has no such name.
func (s Subject) String() string {
	if folder := s.Folder(); folder != "" {
		return s.Cluster + "/" + folder
	}
	return s.Cluster
}

func (s Subject) compare(other Subject) int {
	return cmp.Or(
		cmp.Compare(s.Cluster, other.Cluster),
		cmp.Compare(s.Kind, other.Kind),
		cmp.Compare(s.Name, other.Name),
	)
}
