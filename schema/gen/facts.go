package main

import (
	"fmt"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

const (
	kubeletConfig = "k8s.io/kubelet/config/v1beta1.KubeletConfiguration"
	proxyConfig   = "k8s.io/kube-proxy/config/v1alpha1.KubeProxyConfiguration"
	kindConfig    = "sigs.k8s.io/kind/pkg/apis/config/v1alpha4.Cluster"
)

// facts is all that we take from one minor.
type facts struct {
	kubeletTypes, proxyTypes, kubeadmTypes typeSet

	linuxDefaults, windowsDefaults, proxyDefaults, kubeadmDefaults document

	gates, kubeadmGates map[string]gate
	flags               map[string]map[string]cliFlag // by component
	names               map[string]nameSet            // by table
}

func read(r release) facts {
	linux, windows := map[string]*program{}, map[string]*program{}
	flags := map[string]map[string]cliFlag{}
	for _, component := range components {
		linux[component] = load(r.linux, r.minor, component)
		flags[component] = readFlags(linux[component], component)
	}
	for _, component := range nodeComponents {
		windows[component] = load(r.windows, r.minor, component)
		flags[component] = mergeFlags(flags[component], readFlags(windows[component], component))
	}
	kubeadm := load(r.linux, r.minor, "kubeadm")
	return facts{
		kubeletTypes: readTypes(r.linux, "Kubelet", "json", kubeletConfig),
		proxyTypes:   readTypes(r.linux, "KubeProxy", "json", proxyConfig),
		kubeadmTypes: kubeadmTypes(r.linux),

		linuxDefaults:   kubeletDefaults(linux["kubelet"]),
		windowsDefaults: kubeletDefaults(windows["kubelet"]),
		proxyDefaults:   proxyDefaults(linux["kube-proxy"]),
		kubeadmDefaults: kubeadmDefaults(kubeadm),

		gates:        mergeGates(linux),
		kubeadmGates: kubeadmGates(kubeadm),
		flags:        flags,
		names: map[string]nameSet{
			"kubeadmAPIs":      newNameSet("kubeadm APIs", servedKubeadmAPIs(r.linux)),
			"admissionPlugins": admissionPlugins(linux["kube-apiserver"]),
			"controllers":      controllers(linux["kube-controller-manager"]),
			"cipherSuites":     cipherSuites(linux["kubelet"]),
		},
	}
}

// render returns the body of each file, by name.
func render(all series[facts], kind *gosrc.Tree) map[string]string {
	files := map[string]string{
		"scalars.cue":   scalarDefinitions,
		"kubelet.cue":   definitions(pick(all, func(f facts) typeSet { return f.kubeletTypes })),
		"kubeproxy.cue": definitions(pick(all, func(f facts) typeSet { return f.proxyTypes })),
		"kubeadm.cue":   definitions(pick(all, func(f facts) typeSet { return f.kubeadmTypes })),
		"kind.cue":      definitions(series[typeSet]{{value: readTypes(kind, "Kind", "yaml", kindConfig)}}),

		"defaults.cue": patches("linuxKubeletDefaults", pick(all, func(f facts) document { return f.linuxDefaults })) +
			patches("windowsKubeletDefaults", pick(all, func(f facts) document { return f.windowsDefaults })) +
			patches("kubeProxyDefaults", pick(all, func(f facts) document { return f.proxyDefaults })) +
			patches("kubeadmDefaults", pick(all, func(f facts) document { return f.kubeadmDefaults })),
		"gates.cue": timelines("gates", pick(all, func(f facts) map[string]gate { return f.gates }), removed("gates")),
		"names.cue": timelines("kubeadmGates",
			pick(all, func(f facts) map[string]gate { return f.kubeadmGates }), removed("kubeadmGates")),
	}
	files["names.cue"] += fmt.Sprintf("minors: [%d, %d]\n\n", all.span().since, all.span().until)
	for _, table := range []string{"kubeadmAPIs", "admissionPlugins", "controllers", "cipherSuites"} {
		names := pick(all, func(f facts) nameSet { return f.names[table] })
		files["names.cue"] += timelines(table, names, removed(table))
	}
	for _, component := range components {
		flags := pick(all, func(f facts) map[string]cliFlag { return f.flags[component] })
		files["flags-"+component+".cue"] = timelines("flags: "+label(component), flags, removed(component))
	}
	return files
}
