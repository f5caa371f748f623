package helm

import (
	"cmp"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Controller is what the targets for Flux and Argo CD share: their section of the spec, and their findings.
type Controller struct {
	Cluster *cluster.Cluster
	Target  cluster.Target
	Found   diag.List
}

// Setting returns a key of the target's section, or the fallback.
func (t *Controller) Setting(key, fallback string) string {
	return cmp.Or(t.Cluster.Spec.Get(string(t.Target), key).Str(), fallback)
}

// Name is Setting for a key that names an object or a namespace. It reports one that the API server would refuse.
func (t *Controller) Name(key, fallback string) string {
	name, problems := t.Setting(key, fallback), content.IsDNS1123Subdomain
	if key == "namespace" {
		problems = content.IsDNS1123Label
	}
	if len(problems(name)) > 0 {
		t.Found.Add(diag.Errorf("invalid-name", "`%s` is no name that Kubernetes accepts for `%s`", name, key).
			At(t.Cluster.Spec.Get(string(t.Target), key)).
			Helpf("use lower-case letters, digits and `-`, with a letter or digit at each end"))
	}
	return name
}

// Refuse reports a release that the controller could not install.
func (t *Controller) Refuse(r Release, reason, help string) {
	t.Found.Add(diag.Errorf("chart-out-of-reach", "the `%s` target cannot install `%s`: %s", t.Target, r.Key, reason).
		AtKey(r.Entry).Helpf("%s", help).
		Affecting(diag.Subject{Kind: diag.Release, Cluster: t.Cluster.Name, Name: r.Name}))
}

// PathInGit returns the path from the top of the git repository to a chart that has no `repository`.
// If there is none, it reports that and returns "".
func (t *Controller) PathInGit(r Release) string {
	const help = "name the chart by `repository`, `chart` and `version`, or by a path inside the git repository"
	folder := t.Setting("path", t.Cluster.Charts.InRepository)
	inGit := path.Clean(strings.TrimLeft(strings.ReplaceAll(folder+"/"+r.Chart, `\`, "/"), "/"))
	switch {
	case r.Entry.Get("chart").Is(tree.Unknown) || r.Entry.Get("repository").Is(tree.Unknown):
	case r.Chart == "":
		t.Refuse(r, "it has no `chart`", help)
	case absolute.MatchString(r.Chart) || strings.HasPrefix(inGit+"/", "../"):
		t.Refuse(r, "its chart lies outside the git repository", help)
	default:
		return inGit
	}
	return ""
}

// TargetNamespace returns the namespace that the release was checked for.
func (r Release) TargetNamespace() string { return cmp.Or(r.Namespace, "default") }

// ValuesAsText returns the values as YAML if they hold a null, and otherwise nil. Only text brings a null to Helm,
// since a patch to an object takes it for a deletion: https://github.com/fluxcd/kustomize-controller/issues/372
func (r Release) ValuesAsText() *tree.Node {
	if r.Values.Find(func(n *tree.Node) bool { return n.Is(tree.Null) }) == nil {
		return nil
	}
	return tree.NewString(string(encode.YAML(r.Values)), r.Values.Origin)
}
