package rules

import (
	"list"
	"strings"
)

rules: "kubelet-address-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The address that the kubelet listens on must be an IP address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/server/server.go"
	needs: {address: "changed.texts.address | ip | invalid"}
	wants: {server: "kubelet.enableServer", readOnlyPort: "kubelet.readOnlyPort"}
	hits: [if (*got.server | true) || (*got.readOnlyPort | 0) > 0 {
		at:      "address"
		message: "`address` is `\(got.address.text)`, which is no IP address; the kubelet would exit at start"
		help:    "write an address with no port, such as `0.0.0.0`"
	}]
}

rules: "kubelet-health-address-invalid": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "The kubelet cannot serve its health check on an address that is neither an IP address nor a host name."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {address: "changed.texts.healthzBindAddress | ip | invalid"}
	hits: [if got.address.text !~ "^[a-zA-Z][-a-zA-Z0-9.]*$" {
		at:      "address"
		message: "`healthzBindAddress` is `\(got.address.text)`, which is no address; the kubelet's health check, which kubeadm waits for, would never answer"
		help:    "write an address with no port, such as `127.0.0.1`"
	}]
}

rules: "kubelet-ports-collide": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Two of the kubelet's servers have the same port."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/server/server.go"
	needs: {port: "kubelet.port", readOnlyPort: "kubelet.readOnlyPort", healthzPort: "kubelet.healthzPort", server: "kubelet.enableServer"}
	wants: {address: "kubelet.address", healthAddress: "kubelet.healthzBindAddress"}
	let everywhere = ["0.0.0.0", "::"]
	let overlap = got.address == got.healthAddress || list.Contains(everywhere, got.address) || list.Contains(everywhere, got.healthAddress)
	hits: [if got.address != _|_ && got.healthAddress != _|_ for pair in [["readOnlyPort", "port"], ["healthzPort", "port"], ["healthzPort", "readOnlyPort"]]
		if got[pair[0]] > 0 && got[pair[0]] == got[pair[1]] && (got.server || pair[1] != "port") && (overlap || pair[0] != "healthzPort") {
			at:      pair[0]
			message: "`\(pair[0])` and `\(pair[1])` are both \(got[pair[0]]); one of the two servers could not listen"
			help:    "give each its own port; the usual ones are 10250 for `port`, 10248 for `healthzPort` and 0 for `readOnlyPort`"
			related: [{at: pair[1], message: "the other port is set here"}]
		}]
}

rules: "cluster-dns-not-an-address": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "The kubelet drops a `clusterDNS` entry that is no IP address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kubelet.go"
	needs: {servers: "kubelet.clusterDNS | ip | invalid"}
	hits: [for i, server in got.servers {
		at: ["servers", i]
		message: "`clusterDNS` holds `\(server.text)`, which is no IP address; the kubelet would drop it, and pods would not get that DNS server"
		help:    "write one address an entry, with no port or prefix length, such as `10.96.0.10`"
	}]
}

rules: "pod-cidr-invalid": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "`podCIDR` is no address range; the kubelet hands it to the runtime unchecked."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kubelet_network.go"
	needs: {ranges: "changed.texts.podCIDR | split | cidr | invalid"}
	hits: [for i, range in got.ranges {
		at: ["ranges", i]
		message: "`podCIDR` holds `\(range.text)`, which is no address range; the runtime could not give pods addresses from it"
		help:    "write a range such as `10.244.1.0/24`, or remove `podCIDR`: a node in a cluster gets its range from the API server"
	}]
}

rules: "runtime-endpoint-unusable": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The kubelet reaches its runtime through a Unix socket on Linux, and through a named pipe or TCP on Windows."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/staging/src/k8s.io/cri-client/pkg/util/util_unix.go"
	needs: {os: "os"}
	each: {containerRuntimeEndpoint: "changed.texts.containerRuntimeEndpoint", imageServiceEndpoint: "changed.texts.imageServiceEndpoint"}

	// A socket URL's host is passed over, so `unix://var/run/NAME` reaches /run/NAME.
	let socket = "unix:(///|/[^/]|//[^/]+/(var/)?run/)|/"
	let pipe = #"npipe:[/\\].*[/\\](?i:pipe)[/\\].|tcp://"#
	let forms = {linux: socket, windows: pipe, "": "\(socket)|\(pipe)"}
	hits: [for field, text in got.each for hit in list.Take([
		if text !~ "^(\(forms[got.os]))" {
			message: "`\(field)` cannot be `\(text)`\(*{linux: " on Linux", windows: " on Windows"}[got.os] | ""); the kubelet would exit at start"
		},
		if text =~ #"[/\\](docker\.sock|docker_engine)$"# {
			message: "`\(field)` is `\(text)`, but Docker's own socket does not speak the kubelet's runtime interface; the kubelet would exit at start"
		},
	], 1) {
		hit
		at: ["each", field]
		help: "write `\([if got.os == "windows" {"npipe:////./pipe/containerd-containerd"}, "unix:///run/containerd/containerd.sock"][0])`, or the like for another runtime"
	}]
}

rules: "tls-cipher-suite-unknown": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`tlsCipherSuites` takes Go's names for cipher suites."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/staging/src/k8s.io/component-base/cli/flag/ciphersuites_flag.go"
	needs: {suites: "kubelet.tlsCipherSuites | nonEmpty", known: "cipherSuites"}
	hits: [for i, suite in got.suites if !list.Contains(got.known, suite) {
		at: ["suites", i]
		message: "`tlsCipherSuites` holds `\(suite)`, which is no cipher suite that the kubelet knows; the kubelet would exit at start"
		help:    "write one IANA name an entry, such as `TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256`"
		suggest: {word: suite, among: got.known}
	}]
}

rules: "tls-cipher-suites-break-http2": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Go's HTTP/2 server refuses a list of cipher suites that has neither of the two which HTTP/2 requires."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/server/server.go"
	needs: {suites: "kubelet.tlsCipherSuites | nonEmpty", known: "cipherSuites", version: "kubelet.tlsMinVersion", server: "kubelet.enableServer"}
	hits: [if got.server && got.version != "VersionTLS13"
		if len([for suite in got.suites if suite =~ "^TLS_ECDHE_(RSA|ECDSA)_WITH_AES_128_GCM_SHA256$" || !list.Contains(got.known, suite) {suite}]) == 0 {
			at:      "suites"
			message: "`tlsCipherSuites` lacks a suite that HTTP/2 requires; the kubelet would exit at start"
			help:    "add `TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256` and `TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256`"
		}]
}

// The key exchanges of Go 1.26, by IANA number.
tlsCurves: [23, 24, 25, 29, 4587, 4588, 4589]

rules: "tls-curve-invalid": {
	scope:    "kubelet"
	severity: "error"
	since:    36
	summary:  "`tlsCurvePreferences` takes the numbers of key exchanges that Go supports, each once."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.37.2/cmd/kubelet/app/server.go"
	needs: {curves: "kubelet.tlsCurvePreferences | nonEmpty", newer: "kubernetes.newer"}
	hits: [for i, curve in got.curves let twice = list.Contains(got.curves[:i], curve) if twice || !got.newer && !list.Contains(tlsCurves, curve) {
		at: ["curves", i]
		message: "`tlsCurvePreferences` cannot hold \(curve)\([if twice {" twice"}, ""][0]); the kubelet would exit at start"
		help:    "choose from \(strings.Join([for known in tlsCurves {"\(known)"}], ", ")), each at most once"
	}]
}

rules: "tls-certificate-without-key": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The kubelet's serving certificate and its key come as a pair."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {tlsCertFile: "kubelet.tlsCertFile", tlsPrivateKeyFile: "kubelet.tlsPrivateKeyFile", server: "kubelet.enableServer"}
	hits: [for field, other in {tlsCertFile: "tlsPrivateKeyFile", tlsPrivateKeyFile: "tlsCertFile"} if got.server && got[field] != "" && got[other] == "" {
		at:      field
		message: "`\(field)` is set, but `\(other)` is not; the kubelet would exit at start"
		help:    "set both, or neither for a certificate that the kubelet makes itself"
	}]
}

rules: "kubelet-api-open": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "With anonymous requests and no authorization, anyone who reaches the node can run commands in its pods."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/auth.go"
	needs: {anonymous: "kubelet.authentication.anonymous.enabled | written", mode: "kubelet.authorization.mode", server: "kubelet.enableServer"}
	hits: [if got.server && got.anonymous && got.mode == "AlwaysAllow" {
		at:      "anonymous"
		message: "`authentication.anonymous.enabled` is true and `authorization.mode` is `AlwaysAllow`, so anyone who reaches the kubelet's port can run commands in its pods"
		help:    "turn anonymous requests off, or use the mode `Webhook`"
	}]
}

rules: "resolv-conf-is-address": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "`resolvConf` names a file, not a DNS server."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/network/dns/dns.go"
	needs: {file: "changed.texts.resolvConf | ip"}
	hits: [if got.file.ok {
		at:      "file"
		message: "`resolvConf` is the address `\(got.file.text)`, but it names a file; no pod sandbox could be created"
		help:    "write the path of a file that has the line `nameserver \(got.file.text)`"
	}]
}

rules: "resolv-conf-is-stub": {
	scope:    "kubelet"
	severity: "warning"
	os:       "linux"
	summary:  "`resolvConf` names the stub file of systemd-resolved, whose server is on the loopback address."
	upstream: "https://coredns.io/plugins/loop/#troubleshooting-loops-in-kubernetes-clusters"
	needs: {file: "changed.texts.resolvConf"}
	hits: [if got.file =~ #"/run/systemd/resolve/stub-resolv\.conf$|/lib/systemd/resolv\.conf$"# {
		at:      "file"
		message: "`resolvConf` is the stub file of systemd-resolved, which names 127.0.0.53; CoreDNS would forward to itself, and crash"
		help:    "write `/run/systemd/resolve/resolv.conf`, which lists the real servers"
		fix:     "/run/systemd/resolve/resolv.conf"
	}]
}

rules: "cluster-domain-malformed": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "`clusterDomain` goes into every pod's DNS search path unchecked."
	needs: {domain: "changed.texts.clusterDomain | nonEmpty | dnsSubdomain | invalid"}
	wants: {served: "cluster.dns.domain | present"}

	// Where the cluster's domain is known, the two are compared instead.
	hits: [if got.served == _|_ && got.domain.text !~ #"^(?i:[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.|$))+$"# {
		at:      "domain"
		message: "`clusterDomain` is `\(got.domain.text)`, which is not a DNS name; pods could not look up services by their short names"
		help:    "write the cluster's `dnsDomain`, such as `cluster.local`"
	}]
}

rules: "static-pod-url-unusable": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "The kubelet fetches `staticPodURL` over HTTP, and only logs a failure."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/config/http.go"
	needs: {url: "changed.texts.staticPodURL | nonEmpty | url"}
	hits: [if (*got.url.scheme | "") !~ "^https?$" {
		at:      "url"
		message: "`staticPodURL` is not an `http` or `https` URL, so its pods would never run"
		help:    "write the whole URL, or name a folder in `staticPodPath`"
	}]
}
