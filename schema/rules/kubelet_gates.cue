package rules

// The settings that the kubelet refuses while their gate is off.
kubeletGatedSettings: {
	"cpuCFSQuotaPeriod":                          "CustomCPUCFSQuotaPeriod"
	"cpuManagerPolicyOptions":                    "CPUManagerPolicyOptions"
	"crashLoopBackOff.maxContainerRestartPeriod": "KubeletCrashLoopBackOffMax"
	"defaultPodSysctls":                          "DefaultPodSysctls"
	"enableSystemLogQuery":                       "NodeLogQuery"
	"imageMaximumGCAge":                          "ImageMaximumGCAge"
	"imagePullCredentialsVerificationPolicy":     "KubeletEnsureSecretPulledImages"
	"logging.format":                             "LoggingBetaOptions"
	"logging.options.json.infoBufferSize":        "LoggingAlphaOptions"
	"logging.options.json.splitStream":           "LoggingAlphaOptions"
	"logging.options.text.infoBufferSize":        "LoggingAlphaOptions"
	"logging.options.text.splitStream":           "LoggingAlphaOptions"
	"memoryReservationPolicy":                    "MemoryQoS"
	"memorySwap.swapBehavior":                    "NodeSwap"
	"preloadedImagesVerificationAllowlist":       "KubeletEnsureSecretPulledImages"
	"seccompDefault":                             "SeccompDefault"
	"serverTLSBootstrap":                         "RotateKubeletServerCertificate"
	"shutdownGracePeriodByPodPriority":           "GracefulNodeShutdownBasedOnPodPriority"
	"topologyManagerPolicy":                      "TopologyManager"
	"topologyManagerPolicyOptions":               "TopologyManagerPolicyOptions"
	"topologyManagerScope":                       "TopologyManager"
	"tracing":                                    "KubeletTracing"
}

rules: "kubelet-setting-needs-gate": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The kubelet refuses a setting whose feature gate is off."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {names: "changed.names"}
	wants: {
		flagged:                                "flagged"
		CPUManagerPolicyOptions:                "gates.CPUManagerPolicyOptions"
		CustomCPUCFSQuotaPeriod:                "gates.CustomCPUCFSQuotaPeriod"
		DefaultPodSysctls:                      "gates.DefaultPodSysctls"
		GracefulNodeShutdownBasedOnPodPriority: "gates.GracefulNodeShutdownBasedOnPodPriority"
		ImageMaximumGCAge:                      "gates.ImageMaximumGCAge"
		KubeletCrashLoopBackOffMax:             "gates.KubeletCrashLoopBackOffMax"
		KubeletEnsureSecretPulledImages:        "gates.KubeletEnsureSecretPulledImages"
		KubeletTracing:                         "gates.KubeletTracing"
		LoggingAlphaOptions:                    "gates.LoggingAlphaOptions"
		LoggingBetaOptions:                     "gates.LoggingBetaOptions"
		MemoryQoS:                              "gates.MemoryQoS"
		NodeLogQuery:                           "gates.NodeLogQuery"
		NodeSwap:                               "gates.NodeSwap"
		RotateKubeletServerCertificate:         "gates.RotateKubeletServerCertificate"
		SeccompDefault:                         "gates.SeccompDefault"
		TopologyManager:                        "gates.TopologyManager"
		TopologyManagerPolicyOptions:           "gates.TopologyManagerPolicyOptions"
	}
	// Policy options are refused even as an empty map.
	hits: [for name, set in got.names if kubeletGatedSettings[name] != _|_ if set || name =~ "PolicyOptions$"
		let gate = kubeletGatedSettings[name] if !(*got[gate] | true) {
			at: ["names", name]
			message: "`\(name)` needs the feature gate `\(gate)`, which is off; the kubelet would exit at start"
			help: [
				if got.flagged[name] != _|_ {"add `\(gate)=true` to the flag `feature-gates`, or remove the flag"},
				"set `featureGates: {\(gate): true}`, or remove `\(name)`",
			][0]
		}]
}

// The settings that the kubelet accepts, and passes over, while their gate is off.
kubeletIdleSettings: {
	"memoryManagerPolicy": "MemoryManager"
	"qosReserved":         "QOSReserved"
	"userNamespaces":      "UserNamespacesSupport"
}

rules: "kubelet-setting-ignored-without-gate": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	os:       "linux"
	summary:  "The kubelet accepts a setting whose feature gate is off, and does nothing with it."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/qos_container_manager_linux.go"
	needs: {names: "changed.names"}
	wants: {MemoryManager: "gates.MemoryManager", QOSReserved: "gates.QOSReserved", UserNamespacesSupport: "gates.UserNamespacesSupport"}
	hits: [for name, gate in kubeletIdleSettings if *got.names[name] | false if !(*got[gate] | true) {
		at: ["names", name]
		message: "`\(name)` does nothing while the feature gate `\(gate)` is off"
		help:    "set `featureGates: {\(gate): true}`, or remove `\(name)`"
	}]
}

rules: "memory-throttling-without-gate": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`memoryThrottlingFactor` needs the gate MemoryQoS: without it the setting is ignored, and from 1.37 refused."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/kubelet/apis/config/validation/validation.go"
	needs: {factor: "changed.numbers.memoryThrottlingFactor", gate: "gates.MemoryQoS", minor: "kubernetes.minor"}
	// 0.9 was the default, and stands in files that tools wrote.
	hits: [if !got.gate && got.factor != 0.9 {
		at:      "factor"
		message: "`memoryThrottlingFactor` (\(got.factor)) needs the feature gate `MemoryQoS`, which is off; the kubelet ignores it, and from 1.37 exits at start"
		help:    "set `featureGates: {MemoryQoS: true}`, or remove `memoryThrottlingFactor`"
		if got.minor < 37 {severity: "warning"}
	}]
}

rules: "shutdown-grace-period-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The shutdown grace periods need their gate, must be zero or at least a second, and must fit together."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {gate: "gates.GracefulNodeShutdown", total: "kubelet.shutdownGracePeriod | duration", critical: "kubelet.shutdownGracePeriodCriticalPods | duration"}
	let periods = {total: "shutdownGracePeriod", critical: "shutdownGracePeriodCriticalPods"}
	hits: [
		for key, name in periods if !got.gate && got[key].seconds > 0 {
			at:      key
			message: "`\(name)` needs the feature gate `GracefulNodeShutdown`, which is off; the kubelet would exit at start"
			help:    "turn the gate on, or remove `\(name)`"
		},
		for key, name in periods if got.gate && got[key].seconds != 0 && got[key].seconds < 1 {
			at:      key
			message: "`\(name)` cannot be `\(got[key].text)`; the kubelet would exit at start"
			help:    "use 1s or more, or `0s` to turn it off"
		},
		if got.gate && got.critical.seconds >= 1 && got.total.seconds >= 0 && got.critical.seconds > got.total.seconds {
			at:      "critical"
			message: "`shutdownGracePeriodCriticalPods` (\(got.critical.text)) is longer than `shutdownGracePeriod` (\(got.total.text)), of which it is a part; the kubelet would exit at start"
			help:    "set `shutdownGracePeriod` to the time for ordinary pods plus the time for critical ones"
		},
	]
}

rules: "shutdown-grace-periods-conflict": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Shutdown periods by pod priority cannot be combined with the plain ones."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {byPriority: "changed.names.shutdownGracePeriodByPodPriority", gate: "gates.GracefulNodeShutdownBasedOnPodPriority"}
	wants: {total: "kubelet.shutdownGracePeriod | duration", critical: "kubelet.shutdownGracePeriodCriticalPods | duration"}
	hits: [if got.gate && ((*got.total.seconds | 0) > 0 || (*got.critical.seconds | 0) > 0) {
		at:      "byPriority"
		message: "`shutdownGracePeriodByPodPriority` cannot be combined with `shutdownGracePeriod` or `shutdownGracePeriodCriticalPods`; the kubelet would exit at start"
		help:    "keep one of the two forms"
	}]
}

rules: "system-log-query-without-handler": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Querying system logs needs the handler that serves them."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {query: "changed.names.enableSystemLogQuery", handler: "kubelet.enableSystemLogHandler"}
	hits: [if got.query && !got.handler {
		at:      "query"
		message: "`enableSystemLogQuery` needs `enableSystemLogHandler`, which is false; the kubelet would exit at start"
		help:    "set `enableSystemLogHandler: true`"
	}]
}
