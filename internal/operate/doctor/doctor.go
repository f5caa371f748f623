// Package doctor finds out why a node does not start. It collects the machine's files as systemd and the kubelet would,
// adds what only the machine knows as the facts of schema/view_machine.cue, and leaves the judging to the rules.
// It only reads.
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// examination is one run.
type examination struct {
	*disk
	now     time.Time
	machine *check.Machine
	// node is what the machine's files come to, and runtime what containerd's do. runtime may be nil.
	node    *replay.Node
	runtime *containerd.Config
	// joined is set if kubeadm, or somebody, has made the machine a node.
	joined bool
	// missing are the paths that a setting names, and at which nothing is.
	missing []*tree.Node
}

// Examine checks the machine whose / is the folder root, or this machine if root is empty.
// Of the request, it reads the context and the two versions.
func Examine(request build.Request, root string, now time.Time) (*build.Result, error) {
	d := &disk{root: cmp.Or(root, "/"), live: root == ""}
	switch info, err := os.Stat(d.root); {
	case d.live && runtime.GOOS != "linux":
		return nil, errors.New("doctor checks Linux machines; for a copy of one, give --root")
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is no folder", root)
	}
	return examine(request, d, d.binaries(request.Ctx()), now)
}

func examine(request build.Request, d *disk, binaries *tree.Node, now time.Time) (*build.Result, error) {
	request.Files, request.OS = d, kube.Linux
	if request.Kubernetes.Known() {
		binaries = binaries.Without("kubelet")
	} else {
		request.Kubernetes, _ = kube.ParseVersion(binaries.Get("kubelet").Str())
	}
	if release, ok := containerd.ParseRelease(binaries.Get("containerd").Str()); ok && !release.TooOld() {
		request.Containerd = cmp.Or(request.Containerd, release)
	}

	e := &examination{disk: d, now: now, machine: check.NewMachine(request)}
	e.joined = d.has(kubeletConfig) || d.has("/etc/kubernetes/kubelet.conf")
	e.collect(request.Containerd)
	e.machine.Hardware = d.hardware()
	e.machine.Facts = tree.NewMap(nil,
		tree.F("joined", tree.NewBool(e.joined, nil)),
		tree.F("swap", e.swap()),
		tree.F("cgroupControllers", d.missingControllers()),
		tree.F("sysctls", e.sysctls()),
		tree.F("modules", e.modules()),
		tree.F("ports", e.ports()),
		tree.F("resolver", e.resolver()),
		tree.F("cni", e.cni()),
		tree.F("service", e.serviceState()),
		tree.F("missing", e.missingFiles()),
		tree.F("leftovers", e.leftovers()),
		tree.F("managers", e.managers()),
		tree.F("certificates", e.certificates()),
		tree.F("releases", e.releases(binaries, request.Kubernetes)))
	verdict := e.machine.Judge()
	verdict.Add(diag.Verdict{Coverage: diag.Coverage{Skipped: d.skipped}})
	return &build.Result{Spec: d.root, Findings: verdict.Findings, Coverage: verdict.Merged()}, request.Ctx().Err()
}
