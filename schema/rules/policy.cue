package rules

// The user's own constraints.

rules: "policy-violation": {
	scope:    "builtin"
	severity: "error"
	summary:  "A node would run a setting that a policy forbids."
}

rules: "policy-dropped": {
	scope:    "builtin"
	severity: "warning"
	summary:  "The `policies` of a spec or an environment leave out a policy that it would inherit."
}

rules: "policy-invalid": {
	scope:     "builtin"
	severity:  "error"
	mandatory: true
	summary:   "A policy constrains nothing, or a field that no node has."
}
