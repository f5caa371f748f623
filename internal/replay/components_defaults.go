package replay

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// ownFlags are the flags that kubeadm gives every control plane, as NAME=VALUE; a value that starts with @ is a file in
// certificatesDir. Those that differ by machine, such as addresses and ports, or by etcd's release are left out.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/phases/controlplane/manifests.go
var ownFlags = map[string]string{
	APIServer: `allow-privileged=true authorization-mode=Node,RBAC client-ca-file=@ca.crt
		enable-admission-plugins=NodeRestriction enable-bootstrap-token-auth=true
		kubelet-client-certificate=@apiserver-kubelet-client.crt kubelet-client-key=@apiserver-kubelet-client.key
		kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname
		proxy-client-cert-file=@front-proxy-client.crt proxy-client-key-file=@front-proxy-client.key
		requestheader-allowed-names=front-proxy-client requestheader-client-ca-file=@front-proxy-ca.crt
		requestheader-extra-headers-prefix=X-Remote-Extra- requestheader-group-headers=X-Remote-Group
		requestheader-username-headers=X-Remote-User service-account-key-file=@sa.pub
		service-account-signing-key-file=@sa.key
		tls-cert-file=@apiserver.crt tls-private-key-file=@apiserver.key`,
	ControllerManager: `bind-address=127.0.0.1 leader-elect=true kubeconfig=/etc/kubernetes/controller-manager.conf
		authentication-kubeconfig=/etc/kubernetes/controller-manager.conf
		authorization-kubeconfig=/etc/kubernetes/controller-manager.conf
		client-ca-file=@ca.crt cluster-signing-cert-file=@ca.crt cluster-signing-key-file=@ca.key
		controllers=*,bootstrapsigner,tokencleaner
		requestheader-client-ca-file=@front-proxy-ca.crt root-ca-file=@ca.crt service-account-private-key-file=@sa.key
		use-service-account-credentials=true`,
	Scheduler: `bind-address=127.0.0.1 leader-elect=true kubeconfig=/etc/kubernetes/scheduler.conf
		authentication-kubeconfig=/etc/kubernetes/scheduler.conf
		authorization-kubeconfig=/etc/kubernetes/scheduler.conf`,
	Etcd: `cert-file=@etcd/server.crt key-file=@etcd/server.key trusted-ca-file=@etcd/ca.crt client-cert-auth=true
		peer-cert-file=@etcd/peer.crt peer-key-file=@etcd/peer.key peer-trusted-ca-file=@etcd/ca.crt
		peer-client-cert-auth=true
		snapshot-count=10000`,
}

const localEtcdFlags = `etcd-cafile=@etcd/ca.crt etcd-certfile=@apiserver-etcd-client.crt ` +
	`etcd-keyfile=@apiserver-etcd-client.key`

// yieldsAuthorizationMode holds the minors in which kubeadm leaves out authorization-mode beside authorization-config.
var yieldsAuthorizationMode = kube.Span{Since: 30}

// trustFolders hold the machine's certificate authorities. kubeadm mounts each one that exists.
var trustFolders = []struct {
	path string
	span kube.Span
}{
	{"/etc/ca-certificates", kube.Span{}},
	{"/usr/share/ca-certificates", kube.Span{}},
	{"/usr/local/share/ca-certificates", kube.Span{}},
	{"/etc/pki", kube.Span{Until: 30}},
	{"/etc/pki/ca-trust", kube.Span{Since: 31}},
	{"/etc/pki/tls/certs", kube.Span{Since: 31}},
}

// IfPresent is the origin of a volume that kubeadm mounts only on a machine that has its folder.
var IfPresent = tree.Default("kubeadm's default, if the machine has the folder")

func preset(text string) *tree.Node { return tree.NewString(text, kubeadmDefault) }

// following returns a value that kubeadm derives from a setting: pattern, with the setting in place of the %.
func following(pattern string, setting *tree.Node) *tree.Node {
	switch {
	case !setting.IsScalar():
		return setting
	case setting.Text == "":
		return nil
	case setting.Origin.Written() == nil:
		return preset(strings.Replace(pattern, "%", setting.Text, 1))
	}
	origin := tree.Derived("kubeadm derives it", setting.Origin)
	return tree.NewString(strings.Replace(pattern, "%", setting.Text, 1), origin)
}

func certificate(config *tree.Node, file string) *tree.Node {
	value := following("%/"+file, config.Get("certificatesDir"))
	if value.IsScalar() {
		return tree.NewString(path.Clean(value.Text), value.Origin)
	}
	return value
}

func etcdData(config *tree.Node) *tree.Node {
	return cmp.Or(following("%", config.Get("etcd", "local", "dataDir")), preset("/var/lib/etcd"))
}

func defaultFlags(component string, config, extra *tree.Node, minor int) *tree.Node {
	flags := tree.NewMap(kubeadmDefault)
	set := func(name string, value *tree.Node) {
		if value.IsSet() || value.Is(tree.Unknown) {
			flags.Fields = append(flags.Fields, tree.F(name, tree.NewList(value.Origin, value)))
		}
	}
	listed, external, network := ownFlags[component], config.Get("etcd", "external"), config.Get("networking")
	if component == APIServer && external == nil {
		listed += " " + localEtcdFlags
	}
	for flag := range strings.FieldsSeq(listed) {
		name, value, _ := strings.Cut(flag, "=")
		if file, ok := strings.CutPrefix(value, "@"); ok {
			set(name, certificate(config, file))
		} else {
			set(name, preset(value))
		}
	}
	switch component {
	case APIServer:
		set("service-cluster-ip-range", following("%", network.Get("serviceSubnet")))
		set("service-account-issuer", following("https://kubernetes.default.svc.%", network.Get("dnsDomain")))
		set("etcd-servers", following("%", Joined(external.Get("endpoints"))))
		for _, file := range externalEtcdFiles {
			set("etcd-"+strings.ToLower(file), following("%", external.Get(file)))
		}
		if extra.Get("authorization-config") != nil && yieldsAuthorizationMode.Has(minor) {
			return flags.Without("authorization-mode")
		}
	case ControllerManager:
		set("cluster-name", following("%", config.Get("clusterName")))
		if pods := following("%", network.Get("podSubnet")); pods != nil {
			set("allocate-node-cidrs", tree.NewString("true", pods.Origin))
			set("cluster-cidr", pods)
			set("service-cluster-ip-range", following("%", network.Get("serviceSubnet")))
		}
	case Etcd:
		set("data-dir", etcdData(config))
	}
	return flags
}

var externalEtcdFiles = []string{"caFile", "certFile", "keyFile"}

// defaultVolumes lists what kubeadm mounts, each at its path on the machine.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/phases/controlplane/volumes.go
func defaultVolumes(component string, config, extra *tree.Node, minor int) (volumes []*tree.Node) {
	const folder, file = "DirectoryOrCreate", "FileOrCreate"
	mount := func(name string, at *tree.Node, pathType string, readOnly bool) {
		origin := kubeadmDefault
		if at.From() == IfPresent {
			origin = IfPresent
		}
		volumes = append(volumes, tree.NewMap(origin,
			tree.F("name", preset(name)), tree.F("hostPath", at), tree.F("mountPath", at),
			tree.F("pathType", preset(pathType)), tree.F("readOnly", tree.NewBool(readOnly, kubeadmDefault))))
	}
	if component == APIServer || component == ControllerManager {
		mount("k8s-certs", following("%", config.Get("certificatesDir")), folder, true)
		mount("ca-certs", preset("/etc/ssl/certs"), folder, true)
		for _, trust := range trustFolders {
			if trust.span.Has(minor) {
				mount(strings.ReplaceAll(trust.path[1:], "/", "-"), tree.NewString(trust.path, IfPresent), folder, true)
			}
		}
	}
	switch component {
	case APIServer:
		for i, dir := range externalEtcdFolders(config.Get("etcd", "external"), volumes) {
			mount("etcd-certs-"+strconv.Itoa(i), preset(dir), folder, true)
		}
	case ControllerManager:
		mount("kubeconfig", preset("/etc/kubernetes/controller-manager.conf"), file, true)
		plugins := following("%", Last(extra, "flex-volume-plugin-dir"))
		mount("flexvolume-dir", cmp.Or(plugins, preset("/usr/libexec/kubernetes/kubelet-plugins/volume/exec")),
			folder, false)
	case Scheduler:
		mount("kubeconfig", preset("/etc/kubernetes/scheduler.conf"), file, true)
	case Etcd:
		mount("etcd-data", etcdData(config), folder, false)
		mount("etcd-certs", certificate(config, "etcd"), folder, false)
	}
	return volumes
}

// externalEtcdFolders returns the folders of an external etcd's files that no other volume covers.
func externalEtcdFolders(external *tree.Node, volumes []*tree.Node) (folders []string) {
	var covered, wanted []string
	for _, volume := range volumes {
		covered = append(covered, volume.Get("mountPath").Str())
	}
	for _, file := range externalEtcdFiles {
		wanted = append(wanted, path.Dir(external.Get(file).Str()))
	}
	slices.Sort(wanted)
	for _, dir := range wanted {
		// kubeadm compares texts here, not path elements.
		covers := func(other string) bool { return strings.HasPrefix(dir, other) }
		if dir != "." && !slices.ContainsFunc(covered, covers) {
			covered, folders = append(covered, dir), append(folders, dir)
		}
	}
	return folders
}
