package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// kube-proxy, if somebody changed one of its settings.
#ProxyView: {
	#ReplayView

	// The settings with defaults applied. kube-proxy also replaces a zero value with the default.
	proxy: upstream.#KubeProxyConfiguration
	// The written settings that differ from the defaults, by dotted path, without the feature gates.
	changed: [string]: _
	// The feature gates, with AllAlpha and AllBeta expanded.
	featureGates?: {[string]: bool}
	// The setting that keeps kubeadm from installing kube-proxy.
	absent?: string
	// Whether a Windows kube-proxy may read this Linux configuration too.
	mayServeWindows: bool
	// A pod range that a written clusterCIDR does not cover, and a service range that it lies in.
	ranges?: {missedPods?: string, withinServices?: string}
}
