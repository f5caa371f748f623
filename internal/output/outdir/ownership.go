package outdir

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

const (
	ruleForeign = "foreign-file"
	ruleUnsafe  = "unsafe-output-path"
)

// owns reports whether the file found is nodecfg's: listed, and marked by the notice or recorded as a copy.
func (n *node) owns() bool { return n.line > 0 && (n.noticed || n.isCopy) }

// judgeOverwrite reports a file that the build would replace without owning it. A listed file that has lost its
// notice is still repaired if it stands among generated files of the same machine or cluster.
func (s *surveyor) judgeOverwrite(n *node) {
	if n.state != outdated || n.replaceable || n.owns() || n.path == attributesName && n.noticed {
		return
	}
	if n.line > 0 && s.nodes[unitOf(n.path)].holdsGenerated() {
		return
	}
	finding := diag.Errorf(ruleForeign, "the build would overwrite %q, which nodecfg did not write", n.path).
		Helpf("move or delete the file, or choose another output folder with `-o`")
	if n.noticed {
		finding = diag.Errorf(ruleForeign,
			"the build would overwrite %q, which %s does not list", n.path, ManifestName).
			Helpf("restore %s from git, or delete the file if it holds no work of yours", ManifestName)
	}
	s.report(finding.InFile(s.display(n.path)))
}

func (n *node) holdsGenerated() bool {
	return n.line > 0 && n.noticed || slices.ContainsFunc(n.children, (*node).holdsGenerated)
}

// MachineOf returns the machine folder, such as prod/nodes/cp1 or prod/pools/win, that a path is or lies in, or "".
func MachineOf(path string) string {
	names := strings.SplitN(path, "/", 4)
	if len(names) < 3 || names[1] != "nodes" && names[1] != "pools" {
		return ""
	}
	return path[:len(names[0])+len(names[1])+len(names[2])+2]
}

// unitOf returns the folder of a file's machine, else of its cluster, else the top folder.
func unitOf(path string) string {
	if machine := MachineOf(parentOf(path)); machine != "" {
		return machine
	}
	cluster, _, _ := strings.Cut(parentOf(path), "/")
	return cluster
}

func sameText(a, b []byte) bool { return bytes.Equal(withLF(a), withLF(b)) }

func (s *surveyor) unsafeLine(line int32, path, why string) diag.Diagnostic {
	finding := diag.Errorf(ruleUnsafe, "%s lists %q, %s", ManifestName, path, why).
		InFile(s.display(ManifestName)).Helpf("remove this line; nodecfg then leaves the path alone")
	finding.Line, finding.Width = int(line), utf8.RuneCountInString(path)
	return finding
}

func (s *surveyor) unsafeEntry(path string, entry fs.FileInfo) diag.Diagnostic {
	what := "neither a file nor a folder"
	if entry.Mode()&fs.ModeSymlink != 0 {
		what = "a symbolic link, which could lead out of the output folder"
	}
	return diag.Errorf(ruleUnsafe, "%q is %s", path, what).InFile(s.display(path)).Helpf("remove it and build again")
}

func (s *surveyor) inTheWay(path, found, wanted string) diag.Diagnostic {
	return diag.Errorf(ruleForeign, "the build needs %s at %q, where %s stands that is not nodecfg's",
		wanted, path, found).
		InFile(s.display(path)).Helpf("move or delete it, or choose another output folder with `-o`")
}

func (s *surveyor) foreignPatch(path string) diag.Diagnostic {
	return diag.Errorf(ruleForeign,
		"%q is not nodecfg's, and kubeadm applies the patches in that folder unchecked", path).
		InFile(s.display(path)).
		Helpf("delete it; put kubelet settings under `kubelet` in the spec, " +
			"and name static pod patches in `controlPlane.patches`")
}
