// Package cloudinit emits each Linux machine's user data, which unpacks the machine's folder and runs apply.sh.
package cloudinit

import (
	"cmp"
	"encoding/ascii85"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// FileName is the user data's name in a machine's folder.
const FileName = "user-data.yaml"

// The most user data that a cloud takes, in bytes.
const (
	awsLimit   = 16 << 10
	azureLimit = 64<<10 - 1
)

// userData takes the notice, one of the two ways to write the archive, the machine's folder and discovery.conf.
//
// Python unpacks the archive, because cloud-init runs on it, whereas a minimal RHEL has no tar. apply.sh runs in a
// unit of its own, so that cloud-init can finish: whatever delivers discovery.conf may be waiting for that.
// A failure is tried again, as a fresh machine's network or package manager may not be ready.
const userData = `#cloud-config
# %s
%s
- python3 -m tarfile -e /run/nodecfg.tgz %[3]s
- systemd-run --no-block -u nodecfg-apply -p Restart=on-failure -p RestartSec=30 -p 'RestartPreventExitStatus=3 4'
  -p StandardOutput=journal+console sh -c 'until [ -s %[4]s ]; do sleep 2; done;
  exec %[3]s/apply.sh'
`

// inBase64 is the usual way to write the archive. inASCII85 is some 900 bytes shorter, which decides whether a worker
// with a proxy and a few more settings fits AWS. Neither alphabet has a brace, which a template could take for its own.
const (
	inBase64 = `write_files:
- path: /run/nodecfg.tgz
  encoding: b64
  content: %s
runcmd:`
	inASCII85 = `write_files:
- path: /run/nodecfg.a85
  content: |
    %s
runcmd:
- python3 -c 'import base64,sys;sys.stdout.buffer.write(base64.a85decode(input()))' </run/nodecfg.a85 >/run/nodecfg.tgz`
)

// render returns the user data for an archive, in Ascii85 only where that makes it fit.
func render(archive []byte) string {
	paths := cluster.HostOf(kube.Linux)
	with := func(form, text string) string {
		return fmt.Sprintf(userData, artifact.Notice, fmt.Sprintf(form, text), paths.Folder, paths.Discovery)
	}
	usual := with(inBase64, base64.StdEncoding.EncodeToString(archive))
	if len(usual) <= awsLimit {
		return usual
	}
	text := make([]byte, ascii85.MaxEncodedLen(len(archive)))
	if dense := with(inASCII85, string(text[:ascii85.Encode(text, archive)])); len(dense) <= awsLimit {
		return dense
	}
	return usual
}

// Emit returns the user data of every Linux machine, given the files that the other targets have emitted.
func Emit(c *cluster.Cluster, emitted []artifact.File) (files []artifact.File, found diag.List) {
	folders := artifact.ByMachine(emitted)
	archives := archiver{}
	for m := range c.Machines() {
		if m.Pool.OS != kube.Linux || folders[m.Folder()] == nil {
			continue
		}
		found.Add(passwords(m.Host).OrAffecting(m.In(c.Name))...)
		text := render(archives.pack(folders[m.Folder()]))
		files = append(files, artifact.Text(m.Folder()+"/"+FileName, text))
		if len(text) > awsLimit {
			found.Add(tooLarge(c, m, len(text)).Affecting(m.In(c.Name)))
		}
	}
	return files, found
}

// passwords refuses a URL that has one. In git it is a warning, but any process on a machine can read its user data.
func passwords(host *tree.Node) (found diag.List) {
	for _, section := range []string{"proxy", "repositories"} {
		for _, value := range host.Get(section).Leaves() {
			if !strings.Contains(value.Str(), "@") {
				continue
			}
			parsed, err := url.Parse(value.Text)
			if err != nil {
				continue
			}
			if _, has := parsed.User.Password(); has {
				found.Add(diag.Errorf("secret-in-spec", "this URL has a password, which would go into the user data").
					AtKey(value).Helpf("remove it, or the `cloud-init` target"))
			}
		}
	}
	return found
}

// tooLarge is the finding for user data that a cloud would refuse. nodecfg does not know which one a machine is in.
func tooLarge(c *cluster.Cluster, m *cluster.Machine, size int) diag.Diagnostic {
	const rule = "user-data-too-large"
	limit := "the 16 KB that AWS takes"
	if size > azureLimit {
		limit += ", and the 64 KB of Azure"
	}
	target := c.Spec.Get("targets").Find(func(n *tree.Node) bool { return n.Str() == string(cluster.CloudInit) })
	// That of a control plane always is, and nothing in the spec could change it.
	if m.Pool.IsControlPlane() && size <= azureLimit {
		return diag.Notef(rule, "a control plane's user data is over %s", limit).At(target).
			Helpf("there, copy the machine's folder to it instead")
	}
	finding := diag.Warningf(rule, "the user data of these machines is over %s", limit).At(target).
		Helpf("cloud-init also reads it compressed with gzip, which saves a quarter; otherwise put files into the " +
			"image, or where your cloud takes more, add this finding to `ignore`")
	if shipped := slices.Concat(m.HostFiles, m.StaticPods, m.Certificates); len(shipped) > 0 {
		largest := slices.MaxFunc(shipped, func(a, b cluster.File) int { return cmp.Compare(len(a.Data), len(b.Data)) })
		finding = finding.Relate(largest.Origin, "the largest of the files that they get")
	}
	return finding
}
