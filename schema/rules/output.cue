package rules

// The output folder.

rules: "stale-output": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "`build --check` found a stale, missing or left-over file."
}

rules: "foreign-file": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "A file that nodecfg does not own is in the way, or in a `patches/` folder, where kubeadm would apply it."
}

rules: "unsafe-output-path": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "A link, or a line of `.nodecfg-files`, leads out of the output folder."
}

rules: "output-clash": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "Two specs build a cluster of the same name into one output folder."
}

rules: "output-orphaned": {
	scope:     "builtin"
	severity:  "note"
	mandatory: true
	summary:   "The output folder holds a cluster whose spec cannot be found, and the build has left it alone."
}
