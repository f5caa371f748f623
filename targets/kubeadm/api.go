package kubeadm

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// api turns bodies in v1beta4's shape into documents that a version of kubeadm reads.
type api struct {
	// current is set where kubeadm has v1beta4. Before that, the documents are v1beta3.
	current bool
	since   int
	found   diag.List
	// reported keeps a value that every machine inherits from being reported for each.
	reported map[*tree.Origin]bool
}

func apiFor(version kube.Version) *api {
	span := upstream.KubeadmAPIs()["v1beta4"]
	return &api{current: span.Has(version.Table()), since: span.Since, reported: map[*tree.Origin]bool{}}
}

func (a *api) document(kind string, body *tree.Node) *tree.Node {
	if a.current {
		return document("kubeadm.k8s.io/v1beta4", kind, body)
	}
	for _, path := range replay.ArgumentPaths {
		if args := body.Get(path...); args.Is(tree.List) {
			body = body.WithPath(path, a.argumentMap(args))
		}
	}
	pruned := a.prune(shape.Lookup("#V1beta3"+kind), shape.Lookup("#V1beta4"+kind), body)
	return document("kubeadm.k8s.io/v1beta3", kind, pruned)
}

// v1beta3 has two of v1beta4's timeouts, in other places.
const (
	healthTimeout    = "controlPlaneComponentHealthCheck"
	discoveryTimeout = "discovery"
)

func (a *api) cluster(body, initTimeouts *tree.Node) *tree.Node {
	if timeout := initTimeouts.Get(healthTimeout); !a.current && timeout != nil {
		body = body.WithPath([]string{"apiServer", "timeoutForControlPlane"}, timeout)
	}
	return a.document("ClusterConfiguration", body)
}

func (a *api) init(body *tree.Node) *tree.Node {
	if !a.current {
		body = body.With("timeouts", body.Get("timeouts").Without(healthTimeout).OrNil())
	}
	return a.document("InitConfiguration", body)
}

func (a *api) join(body *tree.Node) *tree.Node {
	if timeout := body.Get("timeouts", discoveryTimeout); !a.current && timeout != nil {
		others := body.Get("timeouts").Without(discoveryTimeout).OrNil()
		body = body.WithPath([]string{"discovery", "timeout"}, timeout).With("timeouts", others)
	}
	return a.document("JoinConfiguration", body)
}

func (a *api) argumentMap(list *tree.Node) *tree.Node {
	return replay.FlagMap(list).Rewrite(func(name string, values *tree.Node) *tree.Node {
		if values.Len() > 1 {
			help := "give one value; many flags take a list joined by commas"
			if name == "oidc-required-claim" { // a comma is part of the claim's value
				help = "require one claim, or add the others with a JSON patch under `controlPlane.patches`"
			}
			a.report(values.Items[1], diag.Errorf("repeated-flag-unsupported",
				"`%s` has several values, but kubeadm can repeat a flag only from 1.%d", name, a.since).
				At(values.Items[1]).Helpf("%s", help))
		}
		return values.Items[0]
	})
}

// prune reports and drops the fields that only v1beta4 has.
func (a *api) prune(old, current *shape.Type, value *tree.Node) *tree.Node {
	if old.Kind != shape.Struct {
		return value
	}
	return value.Rewrite(func(key string, entry *tree.Node) *tree.Node {
		switch field := old.Field(key); {
		case field != nil:
			return a.prune(field.Type, current.At(key), entry)
		case current.Field(key) == nil: // unknown to both, and accepted by the spec's ignore list
			return entry
		case entry.IsSet():
			a.report(entry, diag.Errorf("field-too-new",
				"`%s` needs kubeadm's v1beta4, which came with Kubernetes 1.%d", key, a.since).
				AtKey(entry).Helpf("remove it here, or move to Kubernetes 1.%d", a.since))
		}
		return nil
	})
}

func (a *api) report(value *tree.Node, finding diag.Diagnostic) {
	if !a.reported[value.Origin] {
		a.reported[value.Origin] = true
		a.found.Add(finding)
	}
}
