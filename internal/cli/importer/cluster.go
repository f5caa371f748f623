package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var componentKeys = []string{"apiServer", "controllerManager", "scheduler"}

// network moves a ClusterConfiguration's networking to the spec, and returns the rest.
func (im *importer) network(config *tree.Node) *tree.Node {
	im.set(oneOrList(at(config, "networking.podSubnet")), "network", "pods")
	im.set(oneOrList(at(config, "networking.serviceSubnet")), "network", "services")
	domain := at(config, "networking.dnsDomain")
	if !tree.Equal(domain, at(im.kubeadmDefaults("Cluster"), "networking.dnsDomain")) {
		im.set(domain, "network", "dnsDomain")
	}
	return config.Without("networking")
}

// components moves the control plane's names, flags and volumes to the spec, and returns the rest.
func (im *importer) components(config *tree.Node) *tree.Node {
	for _, name := range componentKeys {
		settings := config.Get(name)
		names := slices.DeleteFunc(slices.Clone(settings.Get("certSANs").List()), func(n *tree.Node) bool {
			return !im.isOwn(n)
		})
		flags := im.arguments(replay.FlagMap(im.cluster.Config.Get(name, "extraArgs")))
		flags, volumes := im.withoutShipped(flags, settings.Get("extraVolumes"))
		if name == "apiServer" {
			flags = im.oidc(flags)
		}
		im.set(tree.NewList(nil, names...), "controlPlane", name, "certSANs")
		im.set(flags, "controlPlane", name, "extraArgs")
		im.set(volumes, "controlPlane", name, "extraVolumes")
		config = config.With(name, settings.Without("certSANs", "extraArgs", "extraVolumes").OrNil())
	}
	return config
}

// inOwnFolder reports whether a path lies in the folder that a build fills, and whose other content is deleted.
func inOwnFolder(path *tree.Node) bool {
	return strings.HasPrefix(path.Str()+"/", cluster.HostOf(kube.Linux).Folder+"/")
}

// withoutShipped drops the flags and volumes that need files in that folder, since import does not read those.
func (im *importer) withoutShipped(flags, volumes *tree.Node) (otherFlags, otherVolumes *tree.Node) {
	otherFlags = flags.Rewrite(func(name string, value *tree.Node) *tree.Node {
		if value.Find(inOwnFolder) == nil {
			return value
		}
		im.leaveOut(value, name,
			"only a spec ships its file; list that in `controlPlane.files`, and add the flag again")
		return nil
	})
	copied := slices.Clone(volumes.List())
	return otherFlags, tree.NewList(volumes.From(), slices.DeleteFunc(copied, func(volume *tree.Node) bool {
		if !inOwnFolder(volume.Get("hostPath")) {
			return false
		}
		im.note(volume, "extraVolumes", "loses this entry: `controlPlane.files` brings the volume")
		return true
	})...)
}

// oidc moves the flags that `controlPlane.oidc` has a plain key for, and returns the others.
func (im *importer) oidc(flags *tree.Node) *tree.Node {
	var section *tree.Node
	rest := flags
	for _, field := range shape.Lookup("#OIDC").Fields {
		switch flag := field.Attributes["flag"]; {
		case flags.Get(flag).IsScalar() && field.Type.Kind == shape.String && !field.Has("file"):
			section, rest = section.With(field.Name, flags.Get(flag)), rest.Without(flag)
		case field.Required:
			return flags
		}
	}
	im.set(section, "controlPlane", "oidc")
	return rest
}

// proxy returns the kube-proxy settings that differ from defaults.
func (im *importer) proxy(defaults *tree.Node) *tree.Node {
	if pods := at(im.cluster.Config, "networking.podSubnet"); pods != nil {
		defaults = defaults.With("clusterCIDR", pods)
	}
	return withoutDefaults(shape.Lookup("#KubeProxyConfiguration"), im.own(im.cluster.Proxy), defaults)
}

// gatesOf parses a feature-gates flag. It returns nil unless every entry is a plain gate.
func gatesOf(flag *tree.Node) (gates *tree.Node) {
	if !flag.IsScalar() {
		return nil
	}
	for name, value := range replay.Pairs(flag).All() {
		on, err := strconv.ParseBool(value.Str())
		if err != nil {
			return nil
		}
		gates = gates.With(name, tree.NewBool(on, value.Origin))
	}
	return gates
}

// shareGates moves the gates that every component has alike to the spec's featureGates.
func (im *importer) shareGates() {
	paths := []string{"kubelet.featureGates", "kubeProxy.featureGates"}
	all := []*tree.Node{at(im.spec, paths[0]), at(im.spec, paths[1])}
	for _, name := range componentKeys {
		paths = append(paths, "controlPlane."+name+".extraArgs.feature-gates")
		all = append(all, gatesOf(at(im.spec, paths[len(paths)-1])))
	}
	shared := common(all)
	if shared == nil {
		return
	}
	im.set(shared, "featureGates")
	for i, path := range paths {
		own := less(all[i], shared)
		if strings.HasSuffix(path, "feature-gates") {
			own = replay.Joined(own)
		}
		im.spec = without(im.spec, path)
		im.set(own, strings.Split(path, ".")...)
	}
}

// withoutRawForms drops the flags that the spec refuses because it has a key for them.
func (im *importer) withoutRawForms() {
	for path, key := range cuefile.Data("raw_forms.cue", nil).Get("rawForms", "cluster").All() {
		value := at(im.spec, path)
		im.note(value, path[strings.LastIndex(path, ".")+1:], "is left out: the spec derives it from `%s`", key.Text)
		im.spec = without(im.spec, path)
	}
}
