// What becomes of a kind file's kubeadm patches.
package rules

import (
	"list"
	"strings"
)

_documents: ["ClusterConfiguration", "InitConfiguration", "JoinConfiguration", "KubeletConfiguration", "KubeProxyConfiguration"]

rules: "kind-patch-unmatched": {
	scope:    "kind"
	severity: "error"
	summary:  "A patch needs the exact `kind` of a document that kind generates, and its `apiVersion` if it gives one."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/resource.go"
	needs: patches: "patched.unmatched"
	hits: [for i, p in got.patches if !p.hasSibling {
		at: ["patches", i, "at"]
		if p.generated != _|_ {
			message: "kind drops this patch: its `apiVersion` is `\(p.at)`, which is not that of the \(p.kind) that kind generates for the node's version"
			if p.json {
				let parts = strings.Split(p.generated, "/")
				help: "write `group: \(parts[0])` and `version: \(parts[1])`, or remove both"
			}
			if !p.json {
				help: "remove `apiVersion`, so that the patch fits every version, or write `\(p.generated)`"
				fix:  p.generated
			}
		}
		if p.generated == _|_ {
			if p.kind == "KubeProxyConfiguration" {
				severity: "warning"
				message:  "this KubeProxyConfiguration patch has no effect: with `kubeProxyMode: none` there is no kube-proxy"
				help:     "remove the patch"
			}
			if p.kind != "KubeProxyConfiguration" {
				message: [if p.kind == "" {"kind drops this patch: it has no `kind`"}, "kind drops this patch: it generates no document of kind `\(p.kind)`"][0]
				help: "set `kind` to one of \(strings.Join(_documents, ", "))"
				suggest: {word: p.kind, among: _documents}
			}
		}
	}]
}

rules: "kind-patch-on-wrong-node": {
	scope:    "kind"
	severity: "error"
	summary:  "The first control plane reads every document but JoinConfiguration; the other nodes read only that one."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/kubeadmjoin/join.go"
	needs: patches: "patched.unread"
	_advice: {
		InitConfiguration:    "write `kind: JoinConfiguration`; a node that runs `kubeadm init` needs a copy as it is"
		KubeletConfiguration: "move it to the cluster's `kubeadmConfigPatches` for all nodes; for this node alone, use `kubeletExtraArgs` or `patches.directory` in a JoinConfiguration patch"
	}
	hits: [for i, p in got.patches {
		at: ["patches", i, "at"]
		if p.at == "JoinConfiguration" {
			message: "this JoinConfiguration patch has no effect: `\(p.node)` runs `kubeadm init`\([if p.onNode {""}, ", and no node joins"][0])"
			help:    "write `kind: InitConfiguration`"
			if p.onNode {fix: "InitConfiguration"}
			if !p.onNode {severity: "warning"}
		}
		if p.at != "JoinConfiguration" {
			message: "this \(p.at) patch has no effect: `\(p.node)` runs `kubeadm join`, which reads only the JoinConfiguration"
			help:    *_advice[p.at] | "move it to the cluster's `kubeadmConfigPatches`"
			if p.at == "InitConfiguration" {fix: "JoinConfiguration"}
		}
	}]
}

rules: "kind-patch-fails": {
	scope:    "kind"
	severity: "error"
	summary:  "A merge patch is a map, and a JSON patch a list of operations that each fit the document of every node."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/kubeyaml.go"
	needs: failures: "patched.failures"
	hits: [for i, f in got.failures {
		let place = "the \(*f.kind | "") of `\(*f.node | "")`"
		let said = {
			if f.json {shape: ["a `patch` of `kubeadmConfigPatchesJSON6902` must be a list of operations", "start each operation with `- op:`; a merge patch goes under `kubeadmConfigPatches`"]}
			if !f.json {shape: ["an entry of `kubeadmConfigPatches` must hold a map with a `kind`", "JSON operations go under `kubeadmConfigPatchesJSON6902`; a file's name is not read"]}
			op: ["this JSON patch operation is incomplete or unknown", "give `op` (add, remove, replace, move, copy or test) and `path`, and `from` to move or copy"]
			parent: ["the JSON patch path `\(f.at)` leads through something that \(place) lacks", "add the parent first, or use a merge patch, which creates it"]
			slash: ["the JSON patch path `\(f.at)` does not start with a slash", "write it as `/apiServer/certSANs/-`, with a slash before each name"]
			missing: ["the JSON patch path `\(f.at)` does not exist in \(place)", "use `op: add` for a field that kind does not generate"]
			index: ["the JSON patch path `\(f.at)` ends in no index of that list in \(place)", "end the path with `/-` to append; flags are a list from Kubernetes 1.36, and a map before"]
			test: ["the JSON patch's test of `\(f.at)` fails in \(place)", "correct the value, or remove the test"]
			size: ["the JSON patch copies until \(place) is too large", "remove the copies"]
		}[f.reason]
		at: ["failures", i, "at"]
		message: "\(said[0]); kind would stop"
		help:    said[1]
	}]
}

rules: "kind-patch-value-dropped": {
	scope:    "kind"
	severity: "error"
	summary:  "kind merges `certSANs` and v1beta4's flags itself, and discards what is not in the form that it expects."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/kubeadm_merge.go"
	needs: drops: "patched.drops"
	hits: [for i, d in got.drops {
		let said = {
			map: ["`\(d.field)` is a map, but the patch is pinned to v1beta4, where it is a list; kind drops these flags", "remove the patch's `apiVersion`, or write `- {name: …, value: …}` for each flag"]
			shape: ["`\(d.field)` is not a list, so kind drops it", "write a list, with a dash before each entry"]
			entry: ["this entry of `\(d.field)` lacks a `name` or a `value`, so kind drops it", "write `- {name: …, value: …}`"]
			repeat: ["`\(d.at)` is repeated in `\(d.field)`, and kind keeps only its last value", "add the others with `kubeadmConfigPatchesJSON6902`, at a path that ends in `/\(d.field)/-`"]
		}[d.reason]
		at: ["drops", i, "at"]
		key:     d.reason == "map" || d.reason == "shape"
		message: said[0]
		help:    said[1]
	}]
}

rules: "kind-setting-overwritten": {
	scope:    "kind"
	severity: "error"
	summary:  "A patch replaces a list or a flag whole, along with what `labels`, `featureGates`, `runtimeConfig` or an earlier patch put there."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/config/config.go"
	needs: {overwrites: "patched.overwrites", fromSpec: "fromSpec"}
	hits: [
		for i, o in got.overwrites if len(o.lost) > 0 {
			at: ["overwrites", i, "at"]
			key:     true
			message: "this patch replaces `\(o.path)` whole, so `\(strings.Join(o.lost, "`, `"))` from `\(o.old)` is lost"
			help:    "set it all in one place, or repeat here what should stay"
			// A gate may concern other components only, and a node may differ from the cluster on purpose.
			if o.from != "field" || o.path =~ "feature-gates$" {severity: "warning"}
		},
		// In a spec, a patch under kindCluster is the way to make the twin differ.
		if !got.fromSpec for i, o in got.overwrites if len(o.lost) == 0 && o.from != "cluster" && o.path !~ "^featureGates" {
			at: ["overwrites", i, "at"]
			severity: "warning"
			message:  "this patch replaces the `\(o.path)` that `\(o.old)` sets"
			help:     "set it in one place"
		},
	]
}

// What kind's image has, or kubeadm writes before the control plane starts.
_provided:      #"^/(etc(/(ssl|ca-certificates|containerd|cni|systemd|kubernetes/manifests)(/.*)?|/(hosts|resolv\.conf|localtime|passwd|group|machine-id|os-release|kubernetes))?|(usr|lib|bin|sbin|proc|sys|dev|kind)(/.*)?|opt(/cni.*)?|tmp|mnt|home|root|srv|(var/)?run(/containerd.*)?|var(/log|/tmp|/lib(/kubelet.*|/containerd.*|/etcd)?)?)$"#
_kubeadmWrites: #"^/etc/kubernetes/([a-z-]+\.conf|pki(/etcd)?|pki/(etcd/)?(ca|sa|apiserver[a-z-]*|front-proxy-(ca|client)|server|peer|healthcheck-client)\.(crt|key|pub))$"#
_readsFile:     #"(^|-)(config|kubeconfig|certfile|keyfile|cafile|file|certificate|key)$"#
_kubeletReads: ["resolvConf", "tlsCertFile", "tlsPrivateKeyFile", "authentication.x509.clientCAFile", "image-credential-provider-config", "image-credential-provider-bin-dir", "config-dir"]

rules: "kind-path-not-mounted": {
	scope:    "kind"
	severity: "error"
	summary:  "A node is a container: a file that a component reads must reach it through the node's `extraMounts`."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/docker/provision.go"
	needs: {paths: "patched.unmounted", fromSpec: "fromSpec", besideKubeadm: "besideKubeadm"}
	_absent: [for i, p in got.paths
		// The kubelet makes its own certificate only when it is given none.
		let ownCertificate = p.what == "kubelet" && p.name =~ "^tls(Cert|PrivateKey)File$" && p.path =~ "^/var/lib/kubelet/"
		if ownCertificate || p.path !~ _provided && p.path !~ _kubeadmWrites {p, index: i}]
	_files: [for p in _absent if p.what == "flag" && p.name =~ _readsFile && p.name != "log-file" {p}]
	_others: [for p in _absent
		let holdsFile = len([for f in _files if strings.HasPrefix(f.path+"/", p.path+"/") {f}]) > 0
		if p.what == "patches" || p.what == "kubelet" && list.Contains(_kubeletReads, p.name) ||
			p.what == "volume" && !holdsFile && p.name =~ "^(Directory|File|Socket)$" {p}]
	hits: [for p in list.Concat([_files, _others]) {
		at: ["paths", p.index, "at"]
		let who = [if p.what == "volume" {"a volume"}, "`\(p.name)`"][0]
		let clue = [if p.elsewhere != "" {"; only those of `\(p.elsewhere)` do"}, ""][0]
		message: "\(who) needs `\(p.path)` on the kind node `\(p.node)`, but no `extraMounts` of that node supply it\(clue)"
		help: [
			if got.fromSpec {"mount it with `kindCluster.extraMounts`, or leave `kind` out of `targets`" + [if p.what == "flag" && p.name !~ "key|token|encryption|kubeconfig" {"; `controlPlane.files` ships a file that holds no secret"}, ""][0]},
			"add `{hostPath: …, containerPath: \(p.path)}` to the `extraMounts` of that node",
		][0]
		// A custom image may hold the file. And real machines, which have it, should not wait for their twin.
		if !p.stockImage && p.elsewhere == "" || got.besideKubeadm {severity: "warning"}
	}]
}

rules: "kind-setting-unsupported": {
	scope:    "kind"
	severity: "error"
	summary:  "kind and its image rely on some of the settings that kind chose, such as the API server's port, the token, the runtime and the cgroups."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/kubeadm/config.go"
	needs: {settings: "patched.reliedOn", fromSpec: "fromSpec"}
	hits: [for i, s in got.settings {
		// Where the fault is not one plain value, the entry holds the whole message.
		let whole = {
			certSANs: ["warning", "`certSANs` no longer has `\(s.expected)`, so the kubeconfig that kind writes would not trust the API server", "append to the list, at the path `/apiServer/certSANs/-`"]
			skipPhases: ["warning", "`skipPhases` replaces kind's own list, so kubeadm runs its preflight checks, which a container may fail", "add `preflight` to the list"]
			"mark-control-plane": ["error", "without `mark-control-plane` the node has no taint; kind removes that of a cluster's only node, and stops if it is not there", "remove it from `skipPhases`"]
			controlPlane: ["error", "`controlPlane` makes a worker join as a control plane, but kind gives it no certificates", "move the patch to the nodes with `role: control-plane`"]
			token: ["error", "the nodes join with a token that `bootstrapTokens` does not create", "remove the token, or give the same one in the InitConfiguration and the JoinConfiguration"]
		}
		let said = {
			whole
			bindPort: ["error", "kind reaches the API server on port 6443 only", "remove it; `networking.apiServerPort` chooses the port on the host"]
			"secure-port": bindPort
			criSocket: ["error", "kind's image runs containerd at `\(s.expected)`", "remove it"]
			podSubnet: ["warning", "kind's network plugin is told `\(s.expected)`", "set kind's own `networking.podSubnet` instead"]
			maxPerCore: ["warning", "kube-proxy cannot raise the host's connection limit from a container, and exits if it tries", "leave `conntrack.maxPerCore` at 0"]
			pathType: ["error", "`extraMounts` make `\(s.expected)` a folder, so the pod would not start", "write `Directory`, or name the file in `hostPath` and `mountPath`"]
			failSwapOn: ["warning", "a kind node sees the host's swap, and its kubelet then exits", "remove it, unless no host that runs this cluster has swap"]
			cgroupRoot: ["warning", "kind's image prepares the cgroup `\(s.expected)`, and the kubelet exits if its own is missing", "remove it"]
			certificatesDir: ["error", "kind copies the certificates to the other control planes from `\(s.expected)`", "remove it"]
			kubernetesVersion: ["warning", "it is the node's `image` that decides the version of kubeadm and the kubelet", "remove it, and choose the version with `image`"]
			controlPlaneEndpoint: ["error", "the nodes reach the API server at `\(s.expected)`", "remove it; `networking.apiServerAddress` and `apiServerPort` choose the address on the host"]
			cgroupDriver: ["warning", "containerd in the kind node uses `\(s.expected)`, so pods may not start", [
				if got.fromSpec {"set `SystemdCgroup` to match in `kindCluster.containerdConfigPatches`, or leave `kind` out of `targets`"},
				"remove it, or set `SystemdCgroup` to match in `containerdConfigPatches`",
			][0]]
		}[s.name]
		at: ["settings", i, "at"]
		severity: said[0]
		message: [if whole[s.name] != _|_ {said[1]}, "`\(s.name)` is `\(s.at)`, but \(said[1])"][0]
		help: said[2]
	}]
}

rules: "kind-node-name-repeated": {
	scope:    "kind"
	severity: "error"
	summary:  "A patch of the cluster reaches every node, so a name or an address in it is that of them all."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/config/config.go"
	needs: names: "patched.repeatedNames"
	hits: [for i, name in got.names {
		at: ["names", i, "at"]
		message: "more than one node would register with the `\(name.field)` `\(name.at)`, which only one can have"
		help:    "give each node a `\(name.field)` of its own, in that node's `kubeadmConfigPatches`"
	}]
}

rules: "kind-lone-node-taint": {
	scope:    "kind"
	severity: "error"
	summary:  "kind removes the control-plane taint from a cluster's only node, and stops if it is not there."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/kubeadminit/init.go"
	needs: taints: "patched.loneTaints"
	_keys: [for taint in got.taints if taint.key != _|_ {taint.key}]
	hits: [if !list.Contains(_keys, "node-role.kubernetes.io/control-plane") {
		at:      "taints"
		key:     true
		message: "`taints` lacks `node-role.kubernetes.io/control-plane`; kind removes that taint from a cluster's only node, and stops if it is not there"
		help:    "remove `taints`, or list `{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}` too"
	}]
}
