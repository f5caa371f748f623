package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// The scheduler's configuration. side_apiserver.cue explains the attributes.
#Scheduler: {
	parallelism?: int32 & >=1
	leaderElection?: {
		leaderElect?:       bool
		leaseDuration?:     upstream.#Duration
		renewDeadline?:     upstream.#Duration
		retryPeriod?:       upstream.#Duration
		resourceLock?:      string
		resourceName?:      string
		resourceNamespace?: string
	}
	clientConnection?: {
		kubeconfig?:         string @opens()
		acceptContentTypes?: string
		contentType?:        string
		qps?:                number
		burst?:              int32 & >=0
	}
	healthzBindAddress?:        string @until(27)
	metricsBindAddress?:        string @until(27)
	enableProfiling?:           bool
	enableContentionProfiling?: bool
	percentageOfNodesToScore?:  int32 & >=0 & <=100
	podInitialBackoffSeconds?:  int64 & >=1
	podMaxBackoffSeconds?:      int64
	delayCacheUntilActive?:     bool @since(28)
	profiles?: [...#SchedulerProfile] @unique(schedulerName) @part(profile)
	extenders?: [...{
		urlPrefix?:      string
		filterVerb?:     string
		preemptVerb?:    string
		prioritizeVerb?: string
		weight?:         int64
		bindVerb?:       string
		enableHTTPS?:    bool
		tlsConfig?: {
			insecure?:   bool
			serverName?: string
			certFile?:   string @opens()
			keyFile?:    string @opens()
			caFile?:     string @opens()
			certData?:   string
			keyData?:    _
			caData?:     string
		}
		httpTimeout?:      upstream.#Duration
		nodeCacheCapable?: bool
		managedResources?: [...{name!: string @form(extendedResource), ignoredByScheduler?: bool}] @unique(name)
		ignorable?: bool
	}]
}

#SchedulerPlugins: {
	enabled?: [...{name!: string, weight?: int32}] @unique(name)
	disabled?: [...{name?: string, weight?: int32}]
}

#SchedulerProfile: {
	schedulerName?:            string @pointer() @form(filled)
	percentageOfNodesToScore?: int32 & >=0 & <=100
	plugins?: {
		multiPoint?: #SchedulerPlugins
		preEnqueue?: #SchedulerPlugins
		queueSort?:  #SchedulerPlugins
		preFilter?:  #SchedulerPlugins
		filter?:     #SchedulerPlugins
		postFilter?: #SchedulerPlugins
		preScore?:   #SchedulerPlugins
		score?:      #SchedulerPlugins
		reserve?:    #SchedulerPlugins
		permit?:     #SchedulerPlugins
		preBind?:    #SchedulerPlugins
		bind?:       #SchedulerPlugins
		postBind?:   #SchedulerPlugins
	}
	pluginConfig?: [...{name?: string, args?: _ @args()}] @unique(name) @part(pluginConfig)
}

// The arguments of the plugin NAME are #NAMEArgs.
#PluginArgs: {apiVersion?: string, kind?: string}

#DefaultPreemptionArgs: {
	#PluginArgs
	minCandidateNodesPercentage?: int32 & >=0 & <=100
	minCandidateNodesAbsolute?:   int32 & >=0
}

#DynamicResourcesArgs: {
	#PluginArgs
	filterTimeout?:  upstream.#Duration @between(0s)
	bindingTimeout?: upstream.#Duration @between(1s) @since(35)
}

#InterPodAffinityArgs: {
	#PluginArgs
	hardPodAffinityWeight?:              int32 & >=0 & <=100
	ignorePreferredTermsOfExistingPods?: bool @since(27)
}

#NodeRequirement: {
	key!:      string                                                   @form(labelKey)
	operator!: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt" @example("In")
	values?: [...string]
}

#NodeTerm: {
	matchExpressions?: [...#NodeRequirement] @part(requirement)
	matchFields?: [...#NodeRequirement] @part(requirement)
}

#NodeAffinityArgs: {
	#PluginArgs
	addedAffinity?: {
		requiredDuringSchedulingIgnoredDuringExecution?: {nodeSelectorTerms?: [...#NodeTerm]}
		preferredDuringSchedulingIgnoredDuringExecution?: [...{weight?: int32, preference?: #NodeTerm}]
	}
}

// A weight of 0 takes the default, which is 1.
#NodeResourcesBalancedAllocationArgs: {
	#PluginArgs
	resources?: [...{name?: string, weight?: int64 & >=0 & <=1}] @unique(name)
}

#UtilizationPoint: {utilization?: int32 & >=0 & <=100, score?: int32 & >=0 & <=10}

#NodeResourcesFitArgs: {
	#PluginArgs
	ignoredResources?: [...string] @form(labelKey)
	ignoredResourceGroups?: [...string] @form(resourceGroup)
	scoringStrategy?: {
		type!: "LeastAllocated" | "MostAllocated" | "RequestedToCapacityRatio" @example("MostAllocated")
		resources?: [...{name?: string, weight?: int64 & >=0 & <=100}]
		requestedToCapacityRatio?: {shape!: [...#UtilizationPoint]}
	}
}

#PodTopologySpreadArgs: {
	#PluginArgs
	defaultingType?: "System" | "List"
	defaultConstraints?: [...{
		maxSkew!:            int32 & >=1                        @example("1")
		topologyKey!:        string                             @example("topology.kubernetes.io/zone") @form(labelKey)
		whenUnsatisfiable!:  "DoNotSchedule" | "ScheduleAnyway" @example("ScheduleAnyway")
		labelSelector?:      _
		minDomains?:         int32
		nodeAffinityPolicy?: string
		nodeTaintsPolicy?:   string
		matchLabelKeys?: [...string]
	}] @unique(topologyKey+whenUnsatisfiable)
}

#VolumeBindingArgs: {
	#PluginArgs
	bindTimeoutSeconds?: int64 & >=0
	shape?: [...#UtilizationPoint]
}
