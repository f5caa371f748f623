// What any chart's objects ask of the cluster and its machines. The view is #ReleaseView.
package rules

import (
	"list"
	"strings"
)

// Takes a pod of `mounting` and those of its hosts on which it has a fault. A host that the pod may never reach counts
// only if all of them have the fault.
let reach = {
	pod: _
	wrong: [...]
	let everywhere = len(wrong) == len(pod.hosts)
	let names = [for name, _ in {for host in wrong {(host.pool): true}} {name}]
	counts: len(wrong) > 0 && (everywhere || list.Contains([for host in wrong {host.certain}], true))
	sure: everywhere || pod.daemon
	pools: [if len(names) == 1 {"pool"}, "pools"][0] + " `" + strings.Join(list.Take(names, 3), "`, `") + "`" + [if len(names) > 3 {" and others"}, ""][0]
}

rules: "host-path-misses-kubelet": {
	scope:    "release"
	severity: "error"
	summary:  "A pod looks for the kubelet's plugin folders outside its `root-dir`. It is a warning for `pod-resources` and `device-plugins`."
	upstream: "https://github.com/kubernetes-csi/csi-driver-smb/issues/366"
	needs: {pods: "mounting"}

	hits: [for i, p in got.pods for hit in [
		for folder, effect in {plugins_registry: "the plugin would never be registered", "pod-resources": "it would find no socket there"}
		let mounts = [for m in p.mounts if m.path =~ "/\(folder)(/|$)" {m}]
		let roots = [for m in mounts {strings.Split(m.path, "/\(folder)")[0]}]
		if len(roots) > 0
		let on = reach & {pod: p, wrong: [for h in p.hosts if h.rootDir != _|_ if !list.Contains(roots, h.rootDir.path) {h}]}
		if on.counts {
			let root = on.wrong[0].rootDir.written
			if !on.sure || folder == "pod-resources" {severity: "warning"}
			message: "\(p.title) uses `\(mounts[0].written)`, but the kubelet's folder on the \(on.pools) is `\(root)`; \(effect)"
			help:    "give the pod that folder; nodes with different folders need a release each, with a node selector"
			mend: [{was: roots[0], value: root, fact: "kubelet.rootDir"}]
		},
		// The kubelet has this folder built in: https://github.com/kubernetes/kubelet/blob/v0.34.3/pkg/apis/deviceplugin/v1beta1/constants.go
		for usual in ["/var/lib/kubelet/device-plugins"]
		let paths = [for m in p.mounts if m.path =~ "/device-plugins$" {m.path}]
		if len(paths) > 0 && !list.Contains(paths, usual) && len([for h in p.hosts if h.rootDir != _|_ {h}]) > 0 {
			severity: "warning"
			message:  "\(p.title) uses `\(paths[0])`, but the kubelet looks for device plugins in `\(usual)` whatever its `root-dir`"
			help:     "give the pod `\(usual)`"
			mend: [{was: paths[0], value: usual}]
		},
	] {hit & {at: ["pods", i, "title"]}}]
}

rules: "host-path-misses-runtime": {
	scope:    "release"
	severity: "error"
	summary:  "A pod mounts a container runtime's socket that its nodes do not have. It is a warning unless the mount demands a socket."
	needs: {pods: "mounting"}

	// Agents often mount the sockets of several runtimes, and use the one that answers.
	hits: [for i, p in got.pods
		let sockets = [for m in p.mounts if m.path =~ #"/(containerd|crio|cri-dockerd)\.sock$"# {m}]
		if len(sockets) > 0
		let on = reach & {pod: p, wrong: [for h in p.hosts if h.socket != _|_ if !list.Contains([for m in p.mounts {m.path}], h.socket.path) {h}]}
		if on.counts {
			let socket = on.wrong[0].socket.written
			at: ["pods", i, "title"]
			if !on.sure || sockets[0].type != "Socket" {severity: "warning"}
			message: "\(p.title) mounts `\(sockets[0].written)`, but the runtime's socket on the \(on.pools) is `\(socket)`"
			help:    "give the pod that socket"
			mend: [{was: sockets[0].path, value: socket, fact: "criSocket.path"}]
		}]
}

rules: "host-path-misses-cni": {
	scope:    "release"
	severity: "error"
	summary:  "A pod installs a CNI plugin or its configuration where the runtime does not look. It is a warning unless the spec configures containerd."
	upstream: "https://github.com/containerd/containerd/blob/v2.1.4/docs/cri/config.md"
	needs: {pods: "mounting"}
	wants: {multus: "plugin.multus"}

	let folders = {
		configuration: {pattern: #"/cni/net\.d$"#, setting: "conf_dir"}
		plugins: {pattern: "/cni/bin$|^/usr/lib(exec)?/cni$", setting: "bin_dir"}
	}

	// A plugin that Multus calls keeps its configuration out of the runtime's sight.
	hits: [for i, p in got.pods for what, folder in folders if what == "plugins" || got.multus == _|_
		let mounts = [for m in p.mounts if m.path =~ folder.pattern || m.target =~ folder.pattern if m.path !~ "multus" {m}]
		if len(mounts) > 0
		let hosts = [for h in p.hosts {
			h
			if what == "plugins" if h.cniBinaries != _|_ {places: h.cniBinaries}
			if what != "plugins" if h.cniConfig != _|_ {places: [h.cniConfig]}
		}]
		let on = reach & {pod: p, wrong: [for h in hosts if h.places != _|_ if len([for place in h.places for m in p.mounts if m.path == place.path {m}]) == 0 {h}]}
		if on.counts {
			let host = on.wrong[0]
			at: ["pods", i, "title"]
			if !on.sure || !host.ownRuntime {severity: "warning"}
			message: "\(p.title) has its CNI \(what) in `\(mounts[0].written)`, but the runtime on the \(on.pools) \([if host.ownRuntime {"looks"}, "usually looks"][0]) in `\(host.places[0].written)`"
			help:    "give the pod that folder, or set `\(folder.setting)` under `containerd.config`"
			mend: [{was: mounts[0].path, value: host.places[0].written}]
		}]
}

rules: "host-port-taken": {
	scope:    "release"
	severity: "error"
	summary:  "A pod takes a port of its node that another pod or the node itself needs. It is a warning if the pod may land elsewhere, or the node's own listener is on the loopback address."
	upstream: "https://kubernetes.io/docs/reference/networking/ports-and-protocols/"
	needs: {clashes: "portClashes"}

	hits: [for i, c in got.clashes {
		at: ["clashes", i, "port"]
		help: "give the pod another port, or keep it off those nodes"
		mend: [{was: "\(c.port)", value: c.port + [if c.port > 65000 {-100}, 100][0]}]
		if c.program != _|_ {
			if !c.sure || c.local {severity: "warning"}
			message: "\(c.title) takes the port \(c.port) on the \(c.pools), where \(c.program) listens; " +
				[if c.hostNetwork {"one of them could not bind it"}, "the pod would get that traffic"][0]
		}
		if c.pod != _|_ {
			message: "\(c.title) takes the port \(c.port)/\(c.protocol) on the \(c.pools), as does \(c.pod) of the release `\(c.release)`; one of them would stay pending"
			related: [{at: ["clashes", i, "pod"], message: "the release of the other pod"}]
		}
	}]
}

rules: "runtime-class-without-handler": {
	scope:    "release"
	severity: "error"
	summary:  "A RuntimeClass names a handler that containerd does not have. It is a warning unless a pod is sure to land on such a node."
	upstream: "https://kubernetes.io/docs/concepts/containers/runtime-class/"
	needs: {classes: "unhandled"}

	hits: [for i, c in got.classes {
		at: ["classes", i, "handler"]
		help: "add `\(c.handler)` under `containerd.runtimes`, or use one of `\(strings.Join(c.handlers, "`, `"))`"
		if c.title != _|_ {
			if !c.sure {severity: "warning"}
			message: "\(c.title) has the RuntimeClass `\(c.class)`, whose handler `\(c.handler)` is missing on the \(c.pools); its pods would not start there"
		}
		if c.title == _|_ {
			severity: "warning"
			message:  "no node has the handler `\(c.handler)` of the RuntimeClass `\(c.class)`, so no pod of that class would start"
		}
	}]
}

rules: "requests-exceed-machine": {
	scope:    "release"
	severity: "error"
	summary:  "A pod requests more than a declared `machine` has left, after the kubelet's reservations and the DaemonSets before it."
	upstream: "https://kubernetes.io/docs/tasks/administer-cluster/reserve-compute-resources/"
	needs: {pods: "tooLarge"}

	hits: [for i, p in got.pods {
		at: ["pods", i, "title"]
		message: "\(p.title) requests `\(p.resource): \(p.wants)`, but a machine of the \(p.pools) has \(p.room) for pods" +
			[if p.taken != "0" {", of which other DaemonSets take \(p.taken)"}, ""][0] + "; a pod would stay pending"
		help: "lower the request, or keep the pod to larger machines"
		related: [{at: ["pods", i, "declared"], message: "the machine's size"}]
	}]
}

rules: "api-not-served": {
	scope:    "release"
	severity: "error"
	summary:  "A chart renders an object whose API the cluster does not serve by then, so Helm refuses the release. It is a note for a CRD that may come from outside the spec."
	upstream: "https://kubernetes.io/docs/reference/using-api/deprecation-guide/"
	needs: {objects: "unserved", key: "key", setUp: "setUp", newer: "kubernetes.newer"}

	hits: [for i, o in got.objects {
		let refused = "; Helm would refuse the release"
		let other = [if o.instead != _|_ {"use a version of the chart that writes `\(o.instead)`, or "}, ""][0]
		let words = {
			absent: ["which this Kubernetes release does not serve" + refused, other + "switch the object off"]
			off: ["which is off by default" + refused, other + "add `\(o.api)=true` to the API server's flag `runtime-config`"]
			own: ["whose CRD is among the same release's templates" + refused, "install the object with a release of its own, `after` this one"]
			later: ["whose CRD is installed only later" + refused, "add `\(*o.provider | "")` to `charts.\(got.key).after`"]
			unlisted: ["which neither a chart nor `extraAPIs` brings" + refused, other + "add the chart with its CRD, or list `\(o.api)` under `extraAPIs`"]
			unknown: ["which no chart brings; Helm refuses the release unless its CRD is there first", other + "add the chart with its CRD, or list `\(o.api)` under `extraAPIs`"]
		}[o.state]
		at: ["objects", i, "title"]
		if o.state == "unknown" {severity: "note"}
		if o.state == "off" && !got.setUp || o.state =~ "^(absent|off)$" && got.newer {severity: "warning"}
		message: [if o.api == "" {"\(o.title) has no `apiVersion`" + refused}, "\(o.title) is of `\(o.api)`, \(words[0])"][0]
		help: words[1]
	}]
}

rules: "api-server-address-differs": {
	scope:    "release"
	severity: "warning"
	summary:  "A chart sets KUBERNETES_SERVICE_HOST or its port to something other than the cluster's API server."
	upstream: "https://github.com/cilium/cilium/issues/20679"
	needs: {servers: "apiServers", endpoint: "cluster.endpoint"}

	let server = got.endpoint
	let port = {value: server.port, fact: "endpoint.port"}

	// A proxy on the node itself is a common set-up.
	hits: [for i, s in got.servers
		let host = strings.Trim(s.host, "[]")
		if host !~ #"^(localhost|127\..*|::1|kubernetes(\.default.*)?)$"#
		let known = list.Contains(server.names, host)
		let served = list.Contains(["\(server.port)", "\(server.serverPort)"], s.port)
		if !known || !served && s.port != "" {
			at: ["servers", i, "host"]
			message: "the chart's pods look for the API server at `\(s.host)\([if s.port != "" {":" + s.port}, ""][0])`, but the cluster's is at `\(server.host):\(server.port)`"
			help:    "use the cluster's endpoint; if that address leads there too, add it to `controlPlane.apiServer.certSANs`"
			related: [{at: ["endpoint", "host"], message: "the cluster's endpoint"}]
			mend: [if !known {was: s.host, value: server.host, fact: "endpoint.host"}, if !served && s.port != "" {port & {was: s.port}}]
		}]
}

rules: "metrics-server-cannot-verify-kubelets": {
	scope:    "release"
	severity: "warning"
	summary:  "metrics-server verifies each kubelet's certificate, which by default the kubelet signs itself."
	upstream: "https://github.com/kubernetes/kubeadm/issues/2028"
	needs: {server: "programs.metrics-server", pools: "cluster.selfSigned"}

	let waivers = [for arg in got.server.args if arg =~ "^--?(kubelet-insecure-tls(=(true|1))?$|kubelet-certificate-authority|deprecated-kubelet-completely-insecure)" {arg}]
	hits: [if len(waivers) == 0 {
		at: ["server", "title"]
		message: "\(got.server.title) verifies the kubelets, but those of the \(got.pools) sign their own certificates; it would get no metrics from them"
		help:    "set `kubelet.serverTLSBootstrap: true` and approve the kubelets' requests, or give metrics-server the argument `--kubelet-insecure-tls`"
	}]
}
