package schema

// What the kubelet validates in a static pod, beyond its Go type and the rule static-pod-not-started. The fields that
// are not listed are not judged here. side_apiserver.cue explains the attributes.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go
#StaticPodLimits: {
	metadata?: {
		namespace?: string @form(dnsLabel)
		labels?: {[string]: string} @keys(labelKey) @form(labelValue)
		annotations?: {[string]: string} @keys(annotationKey)
	}
	spec?: #PodLimits @part(pod)
}

#PodLimits: {
	containers?: [...#ContainerLimits] @unique(name) @part(container)
	initContainers?: [...#ContainerLimits] @unique(name) @part(container)
	volumes?: [...{hostPath?: {path?: string @form(noBacksteps)} @excludes(emptyDir), emptyDir?: {}}]
	restartPolicy?: "Always" | "OnFailure" | "Never"
	dnsPolicy?:     "ClusterFirst" | "ClusterFirstWithHostNet" | "Default" | "None"
	dnsConfig?: {nameservers?: [...string] @most(3) @form(ip)}
	hostAliases?: [...{ip!: string @form(ip), hostnames?: [...string] @form(dnsSubdomain)}]
	hostname?: string @form(dnsLabel)
	nodeSelector?: {[string]: string} @keys(labelKey) @form(labelValue)
	priorityClassName?: string @form(dnsSubdomain)
	runtimeClassName?:  string @form(dnsSubdomain)
	securityContext?:   #SecurityLimits
	tolerations?: [...#PodToleration] @part(toleration)
}

#ContainerLimits: {
	name?:                     string @form(dnsLabel)
	image?:                    string @form(image)
	imagePullPolicy?:          "Always" | "IfNotPresent" | "Never"
	terminationMessagePolicy?: "File" | "FallbackToLogsOnError"
	restartPolicy?:            string
	ports?: [...{
		name?:          string                @form(portName)
		containerPort!: int32 & >=1 & <=65535 @example("8080")
		hostPort?:      int32 & >=0 & <=65535
		protocol?:      "TCP" | "UDP" | "SCTP"
	}] @unique(name)
	env?: [...{
		name!:  string @example("HTTPS_PROXY")
		value?: string @excludes(valueFrom)
		valueFrom?: {fieldRef?: {fieldPath!: string @example("spec.nodeName") @form(fieldPath)}}
	}]
	resources?: {
		requests?: {[string]: _} @keys(resourceName)
		limits?: {[string]: _} @keys(resourceName)
	}
	volumeMounts?: [...{
		subPath?:          string @form(subPath) @excludes(subPathExpr)
		subPathExpr?:      string @form(subPath)
		mountPropagation?: "None" | "HostToContainer" | "Bidirectional"
	}]
	livenessProbe?:   #ProbeLimits
	readinessProbe?:  #ProbeLimits
	startupProbe?:    #ProbeLimits
	securityContext?: #SecurityLimits
}

#ProbeLimits: {
	exec?: {command!: [...string] @example("[/bin/true]")} @oneOf()
	httpGet?: {port!: _ @example("8080") @form(port), scheme?: "HTTP" | "HTTPS"} @oneOf()
	tcpSocket?: {port!: _ @example("8080") @form(port)} @oneOf()
	grpc?: {port!: int32 & >=1 & <=65535 @example("8080")} @oneOf()
	initialDelaySeconds?: int32 & >=0
	timeoutSeconds?:      int32 & >=0
	periodSeconds?:       int32 & >=0
	successThreshold?:    int32 & >=0
	failureThreshold?:    int32 & >=0
}

#SecurityLimits: {
	runAsUser?:                int32 & >=0
	runAsGroup?:               int32 & >=0
	runAsNonRoot?:             bool
	privileged?:               bool
	allowPrivilegeEscalation?: bool
	seccompProfile?: {
		type!:             "RuntimeDefault" | "Unconfined" | "Localhost" @example("RuntimeDefault")
		localhostProfile?: string                                        @form(subPath)
	}
}
