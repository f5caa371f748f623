// Package cloudinit emits each Linux machine's user data, which writes the machine's folder and runs apply.sh.
package cloudinit

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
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

// Unit is the systemd unit in which apply.sh runs.
const Unit = "nodecfg-apply"

// Emit returns the user data of every Linux machine, given the files that the other targets have emitted.
func Emit(c *cluster.Cluster, emitted []artifact.File) (files []artifact.File, found diag.List) {
	folders := map[string][]artifact.File{}
	for _, file := range emitted {
		if parts := strings.SplitN(file.Path, "/", 3); len(parts) == 3 {
			folder := parts[0] + "/" + parts[1]
			file.Path = parts[2]
			folders[folder] = append(folders[folder], file)
		}
	}
	contents, commands := contents{}, runCommand()
	for m := range c.Machines() {
		if m.Pool.OS != kube.Linux || folders[m.Folder()] == nil {
			continue
		}
		text := []byte("#cloud-config\n# " + artifact.Notice + "\nwrite_files:\n")
		for _, file := range folders[m.Folder()] {
			path := tree.NewString(cluster.HostOf(kube.Linux).Folder+"/"+file.Path, nil)
			text = append(text, "- path: "+encode.Flow(path)+"\n"...)
			if file.Executable {
				text = append(text, "  permissions: \"0755\"\n"...)
			}
			text = append(text, contents.of(encode.File(file))...)
		}
		text = append(text, commands...)
		files = append(files, artifact.File{Path: m.Folder() + "/" + FileName, Data: text})
		found.Add(checkSize(c, m, text)...)
	}
	return files, found
}

// runCommand starts apply.sh in a unit of its own. cloud-init can then finish, which whatever delivers
// discovery.conf may be waiting for. A failure is tried again, as a fresh machine's network or apt may be busy.
func runCommand() string {
	paths := cluster.HostOf(kube.Linux)
	return "runcmd:\n- " + encode.Flow(tree.NewStrings(nil,
		"systemd-run", "--no-block", "--unit="+Unit, "--setenv=HOME=/root",
		"-pRestart=on-failure", "-pRestartSec=30", "-pRestartPreventExitStatus=3 4",
		"-pStandardOutput=journal+console",
		"sh", "-c", "until [ -s "+paths.Discovery+" ]; do sleep 2; done; exec "+paths.Folder+"/apply.sh")) + "\n"
}

// contents remembers how each file is written, as most are the same on every machine.
type contents map[string]string

// of returns the keys of a write_files entry that hold the data: as text, unless compressed it is much shorter.
func (c contents) of(data []byte) string {
	if known, ok := c[string(data)]; ok {
		return known
	}
	const worthCompressing = 1 << 10
	var keys string
	if text := string(data); fitsBlock(text) {
		keys = "  content: |\n    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
	}
	if keys == "" || len(data) > worthCompressing {
		packed := "  encoding: gz+b64\n  content: " + base64.StdEncoding.EncodeToString(compress(data)) + "\n"
		if keys == "" || len(packed) < len(keys) {
			keys = packed
		}
	}
	c[string(data)] = keys
	return keys
}

// fitsBlock reports whether a YAML block scalar gives the text back as it is, in any locale and through any template:
// Terraform's templatefile and CloudFormation's Fn::Sub would both fill in a `${`.
func fitsBlock(text string) bool {
	odd := func(r rune) bool { return r != '\n' && (r >= utf8.RuneSelf || !unicode.IsPrint(r)) }
	return strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\n\n") && !unicode.IsSpace(rune(text[0])) &&
		!strings.ContainsFunc(text, odd) && !strings.Contains(text, "${") && !strings.Contains(text, "%{")
}

func compress(data []byte) []byte {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression) // the level is valid, and a buffer does not fail
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

// checkSize warns of user data that a cloud would refuse. nodecfg does not know which one the machine is in.
func checkSize(c *cluster.Cluster, m *cluster.Machine, text []byte) diag.List {
	if len(text) <= awsLimit {
		return nil
	}
	limit := "the 16 KB that AWS takes"
	if len(text) > azureLimit {
		limit = "the 16 KB that AWS takes, and the 64 KB of Azure"
	}
	at := c.Spec.Get("targets").Find(func(n *tree.Node) bool { return n.Str() == string(cluster.CloudInit) })
	return diag.List{diag.Warningf("user-data-too-large", "the user data of these machines is over %s", limit).
		At(at).Affecting(m.In(c.Name)).
		Helpf("cloud-init also reads it compressed with gzip, which saves about a third; otherwise put large files " +
			"into the image, or where your cloud takes more, add this finding to `ignore`")}
}
