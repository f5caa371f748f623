// Cluster API's copy of kubeadm's types, which it converts to the API version of the machine's kubeadm.
// https://github.com/kubernetes-sigs/cluster-api/tree/v1.11.0/api/bootstrap/kubeadm
package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// What a KubeadmConfig has beside kubeadm's documents. Of these, only files and commands are searched.
#CAPIMachine: {
	files?:               _
	diskSetup?:           _
	mounts?:              _
	bootCommands?:        _
	preKubeadmCommands?:  _
	postKubeadmCommands?: _
	users?:               _
	ntp?:                 _
	format?:              _
	verbosity?:           _
	ignition?:            _
}

#CAPICluster: {
	controlPlaneEndpoint?: string
	dns?: {imageRepository?: string, imageTag?: string}
	certificatesDir?: string
	imageRepository?: string
	featureGates?: {[string]: bool}
	certificateValidityPeriodDays?:   int32
	caCertificateValidityPeriodDays?: int32
	encryptionAlgorithm?:             string
}

#CAPIEtcd: {
	imageRepository?: string
	imageTag?:        string
	dataDir?:         string
	extraEnvs?: [...upstream.#V1beta4EnvVar]
	serverCertSANs?: [...string]
	peerCertSANs?: [...string]
}

#CAPIComponent: {
	extraVolumes?: [...upstream.#V1beta4HostPathMount]
	extraEnvs?: [...upstream.#V1beta4EnvVar]
}

#CAPIRegistration: {
	name?:      string
	criSocket?: string
	taints?: [...upstream.#V1beta4Taint]
	ignorePreflightErrors?: [...string]
	imagePullPolicy?: string
	imagePullSerial?: bool
}

#CAPIInit: {
	bootstrapTokens?:  _
	localAPIEndpoint?: upstream.#V1beta4APIEndpoint
	skipPhases?: [...string]
	patches?: upstream.#V1beta4Patches
}

#CAPIJoin: {
	caCertPath?: string
	discovery?:  _
	controlPlane?: {localAPIEndpoint?: upstream.#V1beta4APIEndpoint}
	skipPhases?: [...string]
	patches?: upstream.#V1beta4Patches
}

#CAPIHeader: {apiVersion?: string, kind?: string}

// v1beta1 has flags as maps.
#CAPIv1beta1: {
	#CAPIMachine
	useExperimentalRetryJoin?: bool
	clusterConfiguration?: {
		#CAPIHeader
		#CAPICluster
		networking?:        upstream.#V1beta4Networking
		kubernetesVersion?: string
		clusterName?:       string
		etcd?: {local?: {#CAPIEtcd, extraArgs?: {[string]: string}}, external?: upstream.#V1beta3ExternalEtcd}
		apiServer?: {#CAPIComponent, extraArgs?: {[string]: string}, certSANs?: [...string], timeoutForControlPlane?: upstream.#Duration}
		controllerManager?: {#CAPIComponent, extraArgs?: {[string]: string}}
		scheduler?: {#CAPIComponent, extraArgs?: {[string]: string}}
	}
	initConfiguration?: {#CAPIHeader, #CAPIInit, nodeRegistration?: {#CAPIRegistration, kubeletExtraArgs?: {[string]: string}}}
	joinConfiguration?: {#CAPIHeader, #CAPIJoin, nodeRegistration?: {#CAPIRegistration, kubeletExtraArgs?: {[string]: string}}}
}

// v1beta2 has flags as lists, and leaves the cluster's name, version and ranges to other objects.
#CAPIv1beta2: {
	#CAPIMachine
	clusterConfiguration?: {
		#CAPICluster
		etcd?: {local?: {#CAPIEtcd, extraArgs?: [...upstream.#V1beta4Arg]}, external?: upstream.#V1beta3ExternalEtcd}
		apiServer?: {#CAPIComponent, extraArgs?: [...upstream.#V1beta4Arg], certSANs?: [...string]}
		controllerManager?: {#CAPIComponent, extraArgs?: [...upstream.#V1beta4Arg]}
		scheduler?: {#CAPIComponent, extraArgs?: [...upstream.#V1beta4Arg]}
	}
	initConfiguration?: {#CAPIInit, nodeRegistration?: #CAPIv1beta2Registration, timeouts?: #CAPITimeouts}
	joinConfiguration?: {#CAPIJoin, nodeRegistration?: #CAPIv1beta2Registration, timeouts?: #CAPITimeouts}
}

#CAPIv1beta2Registration: {#CAPIRegistration, kubeletExtraArgs?: [...upstream.#V1beta4Arg]}

#CAPITimeouts: {
	controlPlaneComponentHealthCheckSeconds?: int32
	kubeletHealthCheckSeconds?:               int32
	kubernetesAPICallSeconds?:                int32
	etcdAPICallSeconds?:                      int32
	tlsBootstrapSeconds?:                     int32
	discoverySeconds?:                        int32
}
