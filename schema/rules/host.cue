// The values of `host`, which go into the machine's own configuration files.
package rules

import (
	"list"
	"regexp"
	"strconv"
	"strings"
)

// A URL that a systemd unit, an apt source and a dnf repository all take as one word.
let plainURL = #"^[^\s"'`\\<>$\x00-\x1f\x7f]+$"#

rules: "host-file-misplaced": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "A file of `host.files` or a static pod has no plain absolute path, or one that nodecfg or kubeadm writes."
}

rules: "user-data-too-large": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A machine's cloud-init user data is larger than AWS takes; a note for a control plane, whose user data always is."
	upstream: "https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/user-data.html"
}

rules: "host-module-invalid": {
	scope:     "host"
	severity:  "error"
	mandatory: true
	summary:   "An entry of `host.modules` is not the name of a kernel module."
	upstream:  "https://www.freedesktop.org/software/systemd/man/latest/modules-load.d.html"
	needs: modules: "host.modules | written"
	hits: [for i, name in got.modules if name !~ #"^\w[-\w]*$"# && name !~ "^ip_vs_" {
		at: ["modules", i]
		message: "\(strconv.Quote(name)) is not the name of a kernel module"
		help:    "write the name alone, as `lsmod` does; options go in a file under /etc/modprobe.d, through `host.files`"
		if name =~ #"^\w[-\w]*\.ko$"# {fix: strings.TrimSuffix(name, ".ko")}
	}]
}

rules: "host-sysctl-invalid": {
	scope:     "host"
	severity:  "error"
	mandatory: true
	summary:   "An entry of `host.sysctls` is not a kernel parameter with a value."
	upstream:  "https://www.freedesktop.org/software/systemd/man/latest/sysctl.d.html"
	needs: sysctls: "host.sysctls | written"
	let roots = ["abi", "crypto", "debug", "dev", "fs", "fscache", "kernel", "net", "sunrpc", "user", "vm", "xen"]
	hits: [for name, value in got.sysctls let text = "\(value)" let root = regexp.Find("^[^./]*", name) for hit in list.Take([
		if name !~ #"^\w[-\w]*([./][-\w*@:+]+)+$"# {
			key:     true
			message: "\(strconv.Quote(name)) is not the name of a kernel parameter"
			help:    "write it as `sysctl -a` does, such as `fs.inotify.max_user_instances`"
		},
		if !list.Contains(roots, root) {
			key:     true
			message: "the kernel has no parameters under `\(root)`"
			help:    "write the name as `sysctl -a` does"
			suggest: {word: name, among: [for other in roots {other + strings.TrimPrefix(name, root)}]}
		},
		if text == "true" || text == "false" {
			message: "the kernel takes no `\(text)` for `\(name)`"
			fix: [if text == "true" {"1"}, "0"][0]
			help: "write `\(fix)`"
		},
		if text =~ #"[\x00-\x08\x0a-\x1f\x7f]"# {
			message: "the value of `\(name)` has a line break or another control character"
			help:    "write it on one line"
		},
	], 1) {hit, at: ["sysctls", name]}]
}

rules: "host-sysctl-breaks-node": {
	scope:    "host"
	severity: "error"
	summary:  "`host.sysctls` changes a parameter whose value Kubernetes depends on; a warning for those of the bridge, which some network plugins do without."
	needs: sysctls: "overriddenSysctls"
	hits: [for name, sysctl in got.sysctls if sysctl.value != "true" && sysctl.value != "false" {
		at: ["sysctls", name, "value"]
		if name =~ #"^net\.bridge\."# {severity: "warning"}
		message: "`\(name)` is `\(sysctl.value)`, but must be \(sysctl.needed): \(sysctl.reason)"
		help:    "remove it, and nodecfg sets \(sysctl.needed)"
	}]
}

rules: "host-proxy-invalid": {
	scope:     "host"
	severity:  "error"
	mandatory: true
	summary:   "A proxy is not an http or https URL, or an entry of `noProxy` is no name, domain, address or range."
	upstream:  "https://pkg.go.dev/golang.org/x/net/http/httpproxy"
	needs: {https: "host.proxy.https | url", direct: "host.proxy.noProxy"}
	wants: http: "host.proxy.http | url"
	hits: [
		for name, url in got if name != "direct" if name == "http" || url.text != (*got.http.text | "")
		if (*url.scheme | "") !~ "^(https?|socks5h?)$" || (*url.host | "") == "" || (*url.path | "") !~ "^/?$" || url.text !~ plainURL {
			at:      name
			message: "`\(name)` is not the URL of a proxy"
			help:    "write a scheme, a host and a port, such as `http://proxy.example.com:3128`"
		},
		for i, entry in got.direct if entry !~ #"^(\*|(\*?\.)?[-\w.:\[\]]+(/\d{1,3})?)$"# {
			at: ["direct", i]
			message: "\(strconv.Quote(entry)) in `noProxy` matches no host"
			help:    "write a name, a domain such as `.example.com`, an address, or a range such as `10.0.0.0/8`"
		},
	]
}

rules: "host-repository-invalid": {
	scope:     "host"
	severity:  "error"
	mandatory: true
	summary:   "A repository's URL or fingerprint is malformed, or the URL is that of another Kubernetes minor or package format."
	upstream:  "https://kubernetes.io/blog/2023/08/15/pkgs-k8s-io-introduction/"
	needs: {repositories: "host.repositories | written", manager: "host.manager", release: "host.versions.kubeadm"}
	let wanted = regexp.Find(#"^\d+\.\d+"#, got.release)
	let format = {apt: "deb", dnf: "rpm"}[got.manager]
	let usable = {
		url: string
		ok:  strings.Replace(url, "$basearch", "", -1) =~ plainURL && url =~ "^(https?://[^/?#{}]+|file://)(/[^?#{}]*)?$"
	}
	hits: [for name, repository in got.repositories let named = *regexp.FindSubmatch(#"/v(1\.\d+)/(deb|rpm)/$"#, repository.url)[1] | wanted for hit in list.Take([
		if !(usable & {url: repository.url}).ok {
			field:   "url"
			message: "the repository for `\(name)` is not an http, https or file URL"
			help:    "write one such as `https://mirror.example.com/\(name)`; `{minor}` is the only placeholder"
		},
		if !(usable & {url: repository.key}).ok {
			field:   "key"
			message: "the key for `\(name)` is not an http, https or file URL"
			help:    "write where the signing key can be fetched, or remove `key`"
		},
		if repository.fingerprint !~ "^[0-9A-F]{40}$" {
			field:   "fingerprint"
			message: "the fingerprint for `\(name)` is not 40 hexadecimal digits"
			help:    "copy it from `gpg --show-keys KEY`"
		},
		if name == "kubernetes" && named != wanted {
			field:   "url"
			message: "this is the repository of Kubernetes \(named), which has no packages of \(wanted)"
			help:    "write `v{minor}` in place of `v\(named)`, in quotes, so that it follows `kubernetes`"
		},
		if name == "kubernetes" && repository.url !~ "/\(format)/$" {
			field:   "url"
			message: "this repository is not for \(got.manager), which the distribution uses"
			help:    "end the URL in `/\(format)`"
		},
	], 1) {at: ["repositories", name, hit.field], message: hit.message, help: hit.help}]
}

rules: "containerd-not-packaged": {
	scope:    "host"
	severity: "note"
	summary:  "Docker's repository, where containerd's package comes from by default, is not known to have this release."
	upstream: "https://download.docker.com/linux/"
	needs: {version: "host.versions.containerd | written", url: "host.repositories.containerd.url"}

	// Docker packages one line at a time: it went from 1.7.29 to 2.1.5, and from there to 2.2.
	hits: [if got.url =~ "^https://download.docker.com/" && got.version =~ #"^(1\.6\.(3[4-9]|[4-9]\d)|1\.7\.[3-9]\d|2\.0(\.\d+)?|2\.1\.([0-36-9]|\d\d))$"# {
		at:      "version"
		message: "Docker's repository is not known to have containerd \(got.version); if it does not, apply.sh stops when it installs the packages"
		help:    "name a release that it has, such as 1.7.29 or 2.1.5, or your own repository under `host.repositories.containerd`"
	}]
}

rules: "kubelet-file-not-shipped": {
	scope:    "host"
	severity: "error"
	summary:  "A kubelet flag or field names a path in the machine's folder, where the spec ships nothing of that name to this machine."
	needs: {paths: "unshipped", os: "os"}
	hits: [for i, p in got.paths {
		at: ["paths", i, "path"]
		message: "`\(p.setting)` names `\(p.path)`, which the spec does not ship to these machines; their folder holds nothing else, so the kubelet would not find it"
		help: [
			if got.os == "windows" {"put the file in another folder"},
			"install the file with `host.files` in another folder, such as /etc/kubernetes, and name it there; `controlPlane.files` reaches no worker",
		][0]
	}]
}
