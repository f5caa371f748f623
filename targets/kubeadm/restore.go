package kubeadm

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

//go:embed restore.sh
var restoreSource string

// restoreBlanks is the line of restore.sh that the cluster's settings replace.
const restoreBlanks = "folder='' minor='' pki='' authorities=() external_etcd='' etcd_client_files=() skipped=''"

// superAdminSince is the first minor in which admin.conf has no rights until kubeadm has bound them.
const superAdminSince = 29

// HasSuperAdmin reports whether kube-vip needs super-admin.conf while a cluster is created or restored.
func HasSuperAdmin(version kube.Version) bool { return version.Minor >= superAdminSince }

// restoreScript returns restore.sh, which is the same on every control plane of a cluster:
// it learns a machine's name and address from kubeadm, because the spec may have neither.
func restoreScript(c *cluster.Cluster) artifact.File {
	state := c.State()
	settings := fmt.Sprintf(
		"folder=%s minor=v1.%d\n  pki=%s\n  authorities=(%s)\n  external_etcd=%t etcd_client_files=(%s)\n  skipped=%s",
		encode.Shell(cluster.HostOf(kube.Linux).Folder), c.Version.Minor, encode.Shell(state.Certificates),
		encode.ShellWords(state.Authorities), state.EtcdData == "", encode.ShellWords(state.EtcdClientFiles),
		encode.Shell(strings.Join(c.SkippedPhases(), ",")))
	text := strings.NewReplacer("# NOTICE", "# "+artifact.Notice, restoreBlanks, settings).Replace(restoreSource)
	return artifact.File{Path: "restore.sh", Data: []byte(text), Executable: true}
}
