// The kinds that the API server lists in discovery, those of subresources included. It is read without evaluation.
// https://kubernetes.io/docs/reference/using-api/deprecation-guide/
package schema

// Each row has the first and the last minor that serves its kinds, where these lie within the known minors. A row
// that is `off` needs the API server's runtime-config. A group with no rows lost its last version before 1.26.
apis: {
	"": v1: [{kinds: [
		"Binding", "ComponentStatus", "ConfigMap", "Endpoints", "Event", "Eviction", "LimitRange", "Namespace", "Node",
		"NodeProxyOptions", "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodAttachOptions", "PodExecOptions",
		"PodPortForwardOptions", "PodProxyOptions", "PodTemplate", "ReplicationController", "ResourceQuota", "Scale",
		"Secret", "Service", "ServiceAccount", "ServiceProxyOptions", "TokenRequest",
	]}]
	"admissionregistration.k8s.io": {
		v1: [
			{kinds: ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]},
			{kinds: ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"], since: 30},
			{kinds: ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"], since: 36},
		]
		v1alpha1: [
			{kinds: ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"], until: 31, off: true},
			{kinds: ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"], since: 32, off: true},
		]
		v1beta1: [
			{kinds: ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"], since: 28, until: 33, off: true},
			{kinds: ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"], since: 34, off: true},
		]
	}
	"apiextensions.k8s.io": v1: [{kinds: ["CustomResourceDefinition"]}]
	"apiregistration.k8s.io": v1: [{kinds: ["APIService"]}]
	apps: v1: [{kinds: ["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "Scale", "StatefulSet"]}]
	"authentication.k8s.io": v1: [{kinds: ["TokenReview"]}, {kinds: ["SelfSubjectReview"], since: 28}]
	"authorization.k8s.io": v1: [{kinds: ["LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"]}]
	autoscaling: {
		v1: [{kinds: ["HorizontalPodAutoscaler"]}]
		v2: [{kinds: ["HorizontalPodAutoscaler"]}]
	}
	batch: v1: [{kinds: ["CronJob", "Job"]}]
	"certificates.k8s.io": {
		v1: [{kinds: ["CertificateSigningRequest"]}, {kinds: ["ClusterTrustBundle", "PodCertificateRequest"], since: 37}]
		v1alpha1: [{kinds: ["ClusterTrustBundle"], since: 27, until: 36, off: true}, {kinds: ["PodCertificateRequest"], since: 34, until: 34, off: true}]
		v1beta1: [{kinds: ["ClusterTrustBundle"], since: 33, off: true}, {kinds: ["PodCertificateRequest"], since: 35, off: true}]
	}
	"coordination.k8s.io": {
		v1: [{kinds: ["Lease"]}]
		v1alpha2: [{kinds: ["LeaseCandidate"], since: 32, off: true}]
		v1beta1: [{kinds: ["LeaseCandidate"], since: 33, off: true}]
	}
	"discovery.k8s.io": v1: [{kinds: ["EndpointSlice"]}]
	"events.k8s.io": v1: [{kinds: ["Event"]}]
	extensions: {}
	"flowcontrol.apiserver.k8s.io": {
		v1: [{kinds: ["FlowSchema", "PriorityLevelConfiguration"], since: 29}]
		v1beta2: [{kinds: ["FlowSchema", "PriorityLevelConfiguration"], until: 28}]
		v1beta3: [{kinds: ["FlowSchema", "PriorityLevelConfiguration"], until: 31}]
	}
	"networking.k8s.io": {
		v1: [{kinds: ["Ingress", "IngressClass", "NetworkPolicy"]}, {kinds: ["IPAddress", "ServiceCIDR"], since: 33}]
		v1alpha1: [{kinds: ["IPAddress"], since: 27, until: 30, off: true}, {kinds: ["ServiceCIDR"], since: 29, until: 30, off: true}]
		v1beta1: [{kinds: ["IPAddress", "ServiceCIDR"], since: 31, until: 36, off: true}]
	}
	"node.k8s.io": v1: [{kinds: ["RuntimeClass"]}]
	policy: v1: [{kinds: ["PodDisruptionBudget"]}]
	"rbac.authorization.k8s.io": v1: [{kinds: ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]}]
	"resource.k8s.io": {
		v1: [{kinds: ["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"], since: 34}, {kinds: ["DeviceTaintRule"], since: 37}]
		v1alpha2: [{kinds: ["PodSchedulingContext", "ResourceClaim", "ResourceClaimTemplate", "ResourceClass"], since: 27, until: 30, off: true}]
		v1alpha3: [
			{kinds: ["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"], since: 31, until: 33, off: true},
			{kinds: ["DeviceTaintRule"], since: 33, off: true},
		]
		v1beta1: [{kinds: ["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"], since: 32, off: true}]
		v1beta2: [
			{kinds: ["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"], since: 33, off: true},
			{kinds: ["DeviceTaintRule"], since: 36, off: true},
		]
	}
	"scheduling.k8s.io": {
		v1: [{kinds: ["PriorityClass"]}]
		v1beta1: [{kinds: ["PodGroup", "Workload"], since: 37, off: true}]
	}
	"storage.k8s.io": {
		v1: [
			{kinds: ["CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass", "VolumeAttachment"]},
			{kinds: ["VolumeAttributesClass"], since: 34},
		]
		v1alpha1: [{kinds: ["VolumeAttributesClass"], since: 29, until: 34, off: true}]
		v1beta1: [{kinds: ["CSIStorageCapacity"], until: 26}, {kinds: ["VolumeAttributesClass"], since: 31, until: 36, off: true}]
	}
	"storagemigration.k8s.io": {
		v1: [{kinds: ["StorageVersionMigration"], since: 37}]
		v1alpha1: [{kinds: ["StorageVersionMigration"], since: 30, until: 34, off: true}]
		v1beta1: [{kinds: ["StorageVersionMigration"], since: 35, off: true}]
	}
}
