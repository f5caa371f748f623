// The flags of `kubeadm init`. Only those for logging differ between minors, and all of these are accepted.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/cmd/init.go
package schema

// `field` is what a flag sets, in the cluster, the node or its bootstrap token, and `form` how its text is read.
// kubeadm refuses a flag with a field beside --config, unless it has `withConfig`. A `switch` takes no value.
initFlags: {
	"apiserver-advertise-address": {field: "init.localAPIEndpoint.advertiseAddress"}
	"apiserver-bind-port": {field: "init.localAPIEndpoint.bindPort", form: "number"}
	"apiserver-cert-extra-sans": {field: "cluster.apiServer.certSANs", form: "list"}
	"cert-dir": {field: "cluster.certificatesDir"}
	"certificate-key": {field: "init.certificateKey"}
	"control-plane-endpoint": {field: "cluster.controlPlaneEndpoint"}
	"cri-socket": {field: "init.nodeRegistration.criSocket"}
	"feature-gates": {field: "cluster.featureGates", form: "gates"}
	"ignore-preflight-errors": {field: "init.nodeRegistration.ignorePreflightErrors", form: "list", withConfig: true}
	"image-repository": {field: "cluster.imageRepository"}
	"kubernetes-version": {field: "cluster.kubernetesVersion"}
	"node-name": {field: "init.nodeRegistration.name", withConfig: true}
	"patches": {field: "init.patches.directory"}
	"pod-network-cidr": {field: "cluster.networking.podSubnet"}
	"service-cidr": {field: "cluster.networking.serviceSubnet"}
	"service-dns-domain": {field: "cluster.networking.dnsDomain"}
	"skip-phases": {field: "init.skipPhases", form: "list", withConfig: true}
	"token": {field: "token.token"}
	"token-ttl": {field: "token.ttl"}

	"config": {}
	"rootfs": {}
	"v": {}
	"vmodule": {}
	"log-backtrace-at": {}
	"log-dir": {}
	"log-file": {}
	"log-file-max-size": {}
	"stderrthreshold": {}

	"dry-run": {form: "switch"}
	"help": {form: "switch"}
	"skip-certificate-key-print": {form: "switch"}
	"skip-token-print": {form: "switch"}
	"upload-certs": {form: "switch"}
	"add-dir-header": {form: "switch"}
	"alsologtostderr": {form: "switch"}
	"logtostderr": {form: "switch"}
	"one-output": {form: "switch"}
	"skip-headers": {form: "switch"}
	"skip-log-headers": {form: "switch"}
}
