// A service's unit, drop-ins and environment files, and the command lines of those and of static pods.
package rules

rules: "unit-line-ignored": {
	scope:    "builtin"
	severity: "error"
	summary:  "systemd passes over a line or a word of a unit or an environment file. It is a warning if no flag is lost by that."
	upstream: "https://www.freedesktop.org/software/systemd/man/latest/systemd.syntax.html"
}

rules: "unit-start-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A service needs exactly one `ExecStart` that systemd can parse, so a drop-in must first clear that of the unit."
	upstream: "https://www.freedesktop.org/software/systemd/man/latest/systemd.service.html#ExecStart="
}

rules: "unit-variable-overridden": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A variable with flags is set again. The last assignment wins, and an `EnvironmentFile` beats every `Environment`."
	upstream: "https://www.freedesktop.org/software/systemd/man/latest/systemd.exec.html#EnvironmentFile="
}

rules: "unit-variable-unused": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A variable holds flags for the kubelet, but `ExecStart` does not pass it, or the service does not read its file."
}

rules: "argument-stray": {
	scope:    "builtin"
	severity: "error"
	summary:  "A word of a service's or a static pod's command line is no flag, or holds two."
}

rules: "kubelet-file-unread": {
	scope:    "builtin"
	severity: "warning"
	summary:  "The kubelet lacks the flag that names its configuration or its drop-ins, or a drop-in does not end in `.conf`."
	upstream: "https://kubernetes.io/docs/tasks/administer-cluster/kubelet-config-file/#kubelet-conf-d"
}

rules: "argument-overridden": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A flag is given twice in one file, or a flag of the kubelet's service beats a field of its configuration."
}
