// A spec's `containerd` key. What comes of it is judged like a hand-written file, by the other containerd rules.
package rules

rules: "containerd-version-invalid": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "`containerd.version` names no release, or one before 1.6, which no kubelet from 1.26 on can use."
}

rules: "containerd-spec-conflict": {
	scope:    "builtin"
	severity: "error"
	summary:  "Two keys of a spec give one of containerd's settings different values."
}

rules: "containerd-ca-invalid": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "A registry's `ca` must hold a certificate in PEM form."
	upstream:  "https://github.com/containerd/containerd/blob/v2.3.4/core/remotes/docker/config/hosts.go"
}
