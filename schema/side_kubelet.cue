package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// The kubelet's image credential providers. side_apiserver.cue explains the attributes.
#CredentialProviders: {
	providers!: [...#CredentialProvider] @part(provider)
}

#CredentialProvider: {
	name!: string @form(programName)
	matchImages!: [...string] @example("[registry.example.com]") @form(imagePattern)
	defaultCacheDuration!: upstream.#Duration                                                                                                                  @example("12h") @between(0s)
	apiVersion!:           "credentialprovider.kubelet.k8s.io/v1" | "credentialprovider.kubelet.k8s.io/v1beta1" | "credentialprovider.kubelet.k8s.io/v1alpha1" @example("credentialprovider.kubelet.k8s.io/v1")
	args?: [...string]
	env?: [...{name?: string, value?: string}]
	tokenAttributes?: {
		serviceAccountTokenAudience!: string
		cacheType?:                   "Token" | "ServiceAccount" @since(34)
		requireServiceAccount!:       bool                       @example("true")
		requiredServiceAccountAnnotationKeys?: [...string] @unique() @form(annotationKey)
		optionalServiceAccountAnnotationKeys?: [...string] @unique() @form(annotationKey)
	} @since(33)
}
