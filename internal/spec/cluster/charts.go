package cluster

import "github.com/nodecfg/nodecfg/internal/data/tree"

// The targets that hand the releases to a controller.
const (
	Flux   Target = "flux"
	ArgoCD Target = "argocd"
)

// Charts holds what the spec's `charts` come to, beyond what they say.
type Charts struct {
	// SpecFile is the file beside which vendor/charts and the lock lie.
	SpecFile string
	// InRepository is that file's folder in its git work tree, with forward slashes. It is set for Flux and Argo CD.
	InRepository string
	// Files holds the content of each entry of `valuesFiles`, by the entry's origin.
	Files map[*tree.Origin]*tree.Node
	// Settled is by release name. The check of the charts fills it in, before any target runs.
	Settled map[string]Settled
}

// Settled is what is known of a release only once its chart has been rendered.
type Settled struct {
	// Values includes those of `valuesFromCluster`.
	Values        *tree.Node
	NetworkPlugin bool
	// Uses names the earlier releases whose CRDs this one uses.
	Uses []string
	// Chart and Version are those of Chart.yaml. They are empty if the spec names no chart.
	Chart, Version string
}

// InstallsCharts reports whether any of the cluster's targets installs its charts.
func (c *Cluster) InstallsCharts() bool { return c.Has(Helm) || c.Has(Flux) || c.Has(ArgoCD) }
