package upstream

import "github.com/nodecfg/nodecfg/internal/data/kube"

var (
	namesFile = file("names")

	kubeadmAPIs      = table(namesFile, newSpan, "kubeadmAPIs")
	admissionPlugins = table(namesFile, newSpan, "admissionPlugins")
	controllers      = table(namesFile, newSpan, "controllers")
	cipherSuites     = table(namesFile, newSpan, "cipherSuites")
)

func newSpan(_ string, history timeline) kube.Span { return history.span() }

// KubeadmAPIs returns the minors in which kubeadm reads each version of its API, such as "v1beta3".
func KubeadmAPIs() map[string]kube.Span { return kubeadmAPIs() }

// AdmissionPlugins returns the names that the API server's --enable-admission-plugins takes.
func AdmissionPlugins() map[string]kube.Span { return admissionPlugins() }

// Controllers returns the names and aliases that the controller manager's --controllers takes.
func Controllers() map[string]kube.Span { return controllers() }

// CipherSuites returns the names that --tls-cipher-suites and tlsCipherSuites take, insecure ones included.
func CipherSuites() map[string]kube.Span { return cipherSuites() }
