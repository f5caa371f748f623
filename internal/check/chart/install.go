package chart

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// installation is all the releases of a cluster.
type installation struct {
	cluster  *cluster.Cluster
	fleet    *placement.Fleet
	facts    *facts.Facts
	releases []*release
}

// install renders the releases in their order, each with the APIs that the earlier ones bring. The order depends on
// which release is the network plugin. That is guessed by name at first, so a wrong guess takes a second round.
func (all *installation) install(ctx context.Context) {
	all.settle()
	for range 2 {
		order := helm.Releases(all.cluster)
		position := func(r *release) int {
			return slices.IndexFunc(order, func(o helm.Release) bool { return o.Name == r.Name })
		}
		slices.SortStableFunc(all.releases, func(a, b *release) int { return cmp.Compare(position(a), position(b)) })
		apis, guessedRight := all.initialAPIs(), true
		for i, r := range all.releases {
			if r.earlier, r.apis = all.releases[:i:i], apis; !r.renderable() || ctx.Err() != nil {
				continue
			}
			r.result = r.render(r.Values)
			r.pods = r.workloads(r.result)
			apis = slices.Concat(apis, r.broughtAPIs())
			if r.result.Failure == nil {
				plugin := r.networkRole(r.result, r.pods).primary
				guessedRight, r.NetworkPlugin = guessedRight && plugin == r.NetworkPlugin, plugin
			}
		}
		if all.settle(); guessedRight {
			return
		}
	}
}

// settle tells the targets what is known of the releases.
func (all *installation) settle() {
	settled := map[string]cluster.Settled{}
	for _, r := range all.releases {
		var uses []string
		for _, other := range r.earlier {
			if r.usesAny(other.broughtAPIs()) {
				uses = append(uses, other.Name)
			}
		}
		known := cluster.Settled{Values: r.Values, NetworkPlugin: r.NetworkPlugin, Uses: uses}
		if r.chart != nil {
			known.Chart, known.Version = r.chart.Name, r.chart.Version
		}
		settled[r.Name] = known
	}
	all.cluster.Charts.Settled = settled
}

// extraAPI matches an entry of `extraAPIs`.
var extraAPI = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/v[a-z0-9]+)(/[A-Z]\w*)?$`)

func checkExtraAPIs(c *cluster.Cluster) (found diag.List) {
	for _, entry := range c.Spec.Get("extraAPIs").List() {
		if entry.IsScalar() && !extraAPI.MatchString(entry.Text) {
			found.Add(diag.Errorf("invalid-value", "`%s` is not GROUP/VERSION or GROUP/VERSION/KIND", entry.Text).
				At(entry).Helpf("write it as `kubectl api-versions` does, such as `monitoring.coreos.com/v1`"))
		}
	}
	return found
}

// initialAPIs returns what the cluster serves before any release is installed.
func (all *installation) initialAPIs() []string {
	apis := all.facts.APIs()
	for _, entry := range all.cluster.Spec.Get("extraAPIs").Strings() {
		if parts := extraAPI.FindStringSubmatch(entry); parts != nil {
			apis = append(apis, parts[1], parts[1]+cmp.Or(parts[2], "/*"))
		}
	}
	return apis
}

// servedAPIs returns what the cluster serves when the release's objects reach it.
func (r *release) servedAPIs() []string { return slices.Concat(r.apis, r.result.EarlyAPIs) }

func (r *release) broughtAPIs() []string {
	if r.result == nil {
		return nil
	}
	return slices.Concat(r.result.EarlyAPIs, r.result.LateAPIs)
}

func (r *release) usesAny(apis []string) bool {
	return r.result != nil &&
		(slices.ContainsFunc(r.result.Asked, func(q render.Question) bool { return render.Serves(apis, q.API) }) ||
			slices.ContainsFunc(r.result.Objects, func(o render.Object) bool { return render.Serves(apis, apiOf(o)) }))
}

// laterProvider returns a release that brings an API, but only after this one, or nil.
func (r *release) laterProvider(api string) *release {
	for _, other := range r.releases[len(r.earlier)+1:] {
		if render.Serves(other.broughtAPIs(), api) {
			return other
		}
	}
	return nil
}

func apiOf(o render.Object) string { return o.APIVersion + "/" + o.Kind }

// groupOf returns the group of GROUP/VERSION or GROUP/VERSION/KIND. That of v1 is empty.
func groupOf(api string) string {
	if group, _, _ := strings.Cut(api, "/"); group != "v1" {
		return group
	}
	return ""
}

// unservedView lists one object of each API version that the cluster would refuse when the release is installed.
func (r *release) unservedView(result *render.Result) *tree.Node {
	list, served := tree.NewList(nil), slices.Concat(r.apis, result.EarlyAPIs)
	seen := map[string]bool{}
	for _, object := range result.Objects {
		api := apiOf(object)
		ownCRD := render.Serves(result.LateAPIs, api)
		// Helm reads a hook only when it runs it, by which time the release's own CRDs may be there.
		if object.Name == "" || seen[object.APIVersion] || isTest(object) ||
			render.Serves(served, api) || ownCRD && object.Hook != "" {
			continue
		}
		seen[object.APIVersion] = true
		entry := tree.NewMap(nil, tree.F("title", inChart(object.Title())), tree.F("api", text(object.APIVersion)))
		state := "unknown"
		switch provider := r.laterProvider(api); {
		case slices.Contains(r.facts.OptionalAPIs(), api):
			state = "off"
		case facts.IsBuiltIn(object.Group):
			state = "absent"
		case ownCRD:
			state = "own"
		case provider != nil:
			state, entry = "later", entry.With("provider", text(provider.Key))
		case r.cluster.Spec.Get("extraAPIs").Is(tree.List):
			state = "unlisted"
		}
		for _, other := range served {
			group := groupOf(other)
			if path.Base(other) == object.Kind &&
				(group == object.Group || state == "absent" && facts.IsBuiltIn(group)) {
				entry = entry.With("instead", text(path.Dir(other)))
			}
		}
		list.Items = append(list.Items, entry.With("state", text(state)))
	}
	return list.OrNil()
}
