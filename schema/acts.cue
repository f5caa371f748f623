package schema

// The commands that create and change a cluster. `nodecfg diff`, the generated README and the playbook read them here.
// The order of the steps on a machine is not here: apply.sh and Apply.ps1 work it out from the machine's state.
//
// runOn is `machine`, as root or Administrator, or `operator`, for anywhere with a kubeconfig. A Windows machine takes
// `powershell` where an act has it. A command is left out if one of its {blanks} has no value and no default.
acts: {
	// The copy is whole, since kubeadm would still apply a patch that was left behind.
	sync: {
		runOn: "machine"
		sh: ["test -f {folder}/apply.sh && rm -rf {staging} && mkdir -p {staging} && cp -R {folder}/. {staging}"]
		powershell: [#"$source = Convert-Path -LiteralPath {folder} -ErrorAction Stop; Remove-Item -Recurse -Force -ErrorAction Ignore {staging}; Copy-Item -Recurse -LiteralPath $source {staging}"#]
	}
	preview: {
		runOn: "machine"
		sh: ["bash {staging}/apply.sh --dry-run"]
		powershell: [#"powershell -NoProfile -ExecutionPolicy Bypass -File {staging}\Apply.ps1 -DryRun"#]
	}
	apply: {
		runOn: "machine"
		sh: ["bash {staging}/apply.sh"]
		powershell: [#"powershell -NoProfile -ExecutionPolicy Bypass -File {staging}\Apply.ps1"#]
	}
	"apply-drained": {
		runOn: "machine"
		sh: ["bash {staging}/apply.sh --drained"]
		powershell: [#"powershell -NoProfile -ExecutionPolicy Bypass -File {staging}\Apply.ps1 -Drained"#]
	}
	prepare: {runOn: "machine", sh: ["bash {staging}/apply.sh --prepare"]}
	init: {runOn: "machine", sh: ["bash {staging}/apply.sh --init"]}
	"join-control-plane": {runOn: "machine", sh: [#"CERTIFICATE_KEY="${CERTIFICATE_KEY:?}" bash {staging}/apply.sh"#]}
	// It asks before it goes on.
	reset: {runOn: "machine", sh: ["kubeadm reset --cert-dir {pki}"], powershell: ["kubeadm reset"]}

	// These two run on a control plane, and make what another machine joins with.
	discovery: {
		runOn: "machine"
		sh: [
			#"server=$(kubectl --kubeconfig /etc/kubernetes/admin.conf config view --minify --output 'jsonpath={.clusters[0].cluster.server}')"#,
			"token=$(kubeadm token create --kubeconfig /etc/kubernetes/admin.conf)",
			#"discovery() { kubectl --kubeconfig {discovery} config "$@"; }"#,
			#"discovery set-cluster cluster --server "$server" --embed-certs --certificate-authority {pki}/ca.crt"#,
			#"discovery set-credentials joiner --token "$token""#,
			"discovery set-context join --cluster cluster --user joiner",
			"discovery use-context join",
		]
	}
	"certificate-key": {
		runOn: "machine"
		sh: ["kubeadm init phase upload-certs --upload-certs --config /etc/kubernetes/nodecfg/init.yaml"]
	}

	drain: {runOn: "operator", sh: ["kubectl drain {node} --ignore-daemonsets --delete-emptydir-data --timeout 15m"]}
	uncordon: {runOn: "operator", sh: ["kubectl uncordon {node}"]}
	delete: {runOn: "operator", sh: ["kubectl delete node {node}"]}
	label: {
		runOn: "operator"
		sh: ["kubectl label node {node} --overwrite {labels}", "kubectl taint node {node} --overwrite {taints}"]
	}
	// It fails while the node has no request waiting.
	"approve-certificate": {
		runOn: "operator"
		sh: [#"kubectl certificate approve $(kubectl get csr | awk -v user=system:node:{node} '$3 == "kubernetes.io/kubelet-serving" && $4 == user && $NF == "Pending" {print $1}')"#]
	}

	// targets/helm makes the command.
	"helm-upgrade": {runOn: "operator", sh: ["{command}"]}
	"helm-uninstall": {runOn: "operator", sh: ["helm uninstall {release}"]}
	// kind resolves the folders that it mounts against the working directory.
	kind: {runOn: "operator", sh: ["kind delete cluster --name {name}", "(cd kind && kind create cluster --config kind.yaml)"]}

	// What nodecfg can only describe.
	"by-hand": runOn: "machine"
}

defaults: {
	sh: {
		node:      #""${NODE:?}""#
		folder:    #""${FOLDER:?}""#
		staging:   "/var/lib/nodecfg-staging"
		discovery: "/etc/kubernetes/discovery.conf"
	}
	powershell: {folder: "$Folder", staging: #"C:\k\staging"#}
}
