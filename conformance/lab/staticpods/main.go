//go:build linux

// Command staticpods stands in for the container runtime of a sandboxed control plane: while the kubelet runs,
// it keeps one plain process for each manifest in /etc/kubernetes/manifests. Like a container, such a process
// outlives the kubelet, and sees of the machine's configuration and data only what its volumes mount.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// private lists the folders that a pod sees only through its volumes.
var private = []string{"/etc/kubernetes", "/var/lib", "/var/log"}

type pod struct {
	manifest []byte
	process  *os.Process
	exited   chan struct{}
}

func main() {
	if len(os.Args) > 1 {
		log.Fatal(enter([]byte(os.Args[1])))
	}
	pods := map[string]*pod{}
	for range time.Tick(500 * time.Millisecond) {
		if _, err := os.Stat("/run/kubelet.pid"); err == nil {
			reconcile(pods)
		}
	}
}

func reconcile(pods map[string]*pod) {
	for path, p := range pods {
		if manifest, _ := os.ReadFile(path); !bytes.Equal(manifest, p.manifest) {
			_ = p.process.Kill() // it may have exited
			<-p.exited
		}
		select {
		case <-p.exited:
			delete(pods, path)
		default:
		}
	}
	paths, _ := filepath.Glob("/etc/kubernetes/manifests/*.yaml")
	for _, path := range paths {
		if pods[path] == nil {
			if p, err := start(path); err != nil {
				log.Print(err)
			} else {
				pods[path] = p
			}
		}
	}
}

func start(path string) (*pod, error) {
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(path), ".yaml")
	output, err := os.OpenFile("/var/log/"+name+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command("/proc/self/exe", string(manifest))
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &pod{manifest, cmd.Process, make(chan struct{})}
	go func() {
		log.Print(name, " exited: ", cmd.Wait())
		close(p.exited)
	}()
	return p, nil
}

// enter becomes the pod's first container. It runs in a mount namespace of its own.
func enter(manifest []byte) error {
	var p corev1.Pod
	if err := yaml.UnmarshalStrict(manifest, &p); err != nil || len(p.Spec.Containers) == 0 {
		return fmt.Errorf("not a pod: %w", err)
	}
	container := p.Spec.Containers[0]
	if err := mountVolumes(p.Spec.Volumes, container.VolumeMounts); err != nil {
		return err
	}
	command := slices.Concat(container.Command, container.Args)
	if command[0] == "etcd" { // conda-forge's etcd is 3.4, which lacks these
		command = slices.DeleteFunc(command, func(flag string) bool {
			return strings.HasPrefix(flag, "--feature-gates=") ||
				strings.Contains(flag, "watch-progress-notify-interval=")
		})
	}
	// A server is that of its image's release, if that is installed.
	_, release, _ := strings.Cut(container.Image, ":v")
	binary, err := exec.LookPath(filepath.Join(os.Getenv("NODECFG_TOOLS"), release, "bin", command[0]))
	if err != nil {
		binary, err = exec.LookPath(command[0])
	}
	if err != nil {
		return err
	}
	return syscall.Exec(binary, command, os.Environ())
}

func mountVolumes(volumes []corev1.Volume, mounts []corev1.VolumeMount) error {
	sources := map[string]*os.File{}
	for _, volume := range volumes {
		host := volume.HostPath
		if host == nil || !isPrivate(host.Path) {
			continue
		}
		if host.Type != nil && *host.Type == corev1.HostPathDirectoryOrCreate {
			if err := os.MkdirAll(host.Path, 0o755); err != nil {
				return err
			}
		}
		source, err := os.Open(host.Path)
		if err != nil {
			return err
		}
		sources[volume.Name] = source
	}
	for _, folder := range private {
		if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, ""); err != nil {
			return err
		}
	}
	for _, mount := range mounts {
		if source := sources[mount.Name]; source != nil && isPrivate(mount.MountPath) {
			if err := bind(source, mount.MountPath); err != nil {
				return fmt.Errorf("volume %s: %w", mount.Name, err)
			}
		}
	}
	return nil
}

func isPrivate(path string) bool {
	return slices.ContainsFunc(private, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

func bind(source *os.File, target string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err = os.MkdirAll(filepath.Dir(target), 0o755); err == nil {
		err = os.WriteFile(target, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return syscall.Mount(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), target, "", syscall.MS_BIND, "")
}
