package live

import (
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// comparedPath matches the JSON pointers into the parts of a pod that a [Server] has.
var comparedPath = regexp.MustCompile(`^/spec/(volumes|containers/0/(command|args|volumeMounts|image))(/|$)`)

// patched applies a spec's patches for a server as kubeadm does. What a patch changes takes its entry as the origin.
// If one cannot be applied, it is returned.
func (s Server) patched(patches []cluster.File) (Server, *cluster.File) {
	byFileName := func(a, b cluster.File) int { return strings.Compare(a.Name, b.Name) }
	pod := s.pod().AppendJSON(nil)
	for _, patch := range slices.SortedFunc(slices.Values(patches), byFileName) {
		if !strings.HasPrefix(patch.Name, s.Name) {
			continue
		}
		for _, document := range patch.Documents {
			var err error
			if pod, err = applyPatch(pod, patch.Name, document); err != nil {
				return s, &patch
			}
		}
		object, _ := tree.FromJSON(pod, patch.Origin) // the libraries give valid JSON
		changed := serverIn(object, s.Name)
		for _, d := range FlagDifferences(s, changed) {
			s.Flags = s.Flags.With(d.Path[0], changed.Flags.Get(d.Path[0]))
		}
		for _, d := range VolumeDifferences(s.Volumes, changed.Volumes) {
			s.Volumes = s.Volumes.With(d.Path[0], d.Got)
		}
		if !tree.Equal(s.Image, changed.Image) {
			s.Image = changed.Image
		}
	}
	return s, nil
}

func applyPatch(pod []byte, name string, patch *tree.Node) ([]byte, error) {
	switch {
	case strings.Contains(name, "+merge"):
		return jsonpatch.MergePatch(pod, patch.AppendJSON(nil))
	case !strings.Contains(name, "+json"):
		return strategicpatch.StrategicMergePatch(pod, patch.AppendJSON(nil), corev1.Pod{})
	}
	operations := slices.DeleteFunc(slices.Clone(patch.List()), func(operation *tree.Node) bool {
		return !comparedPath.MatchString(operation.Get("path").Str())
	})
	decoded, err := jsonpatch.DecodePatch(tree.NewList(nil, operations...).AppendJSON(nil))
	if err != nil {
		return nil, err
	}
	return decoded.Apply(pod)
}

// pod returns the server as a pod, with its flags and volumes in kubeadm's order, which a JSON patch may count on.
func (s Server) pod() *tree.Node {
	command := []string{s.Name}
	for flag, values := range s.Flags.Sorted().All() {
		for _, value := range values.Strings() {
			command = append(command, "--"+flag+"="+value)
		}
	}
	named := tree.NewMap(nil)
	for _, volume := range s.Volumes.All() {
		named = named.With(volume.Get("name").Str(), volume)
	}
	var mounts, volumes []*tree.Node
	for _, volume := range named.Sorted().All() {
		mounts = append(mounts, volume.Without("hostPath", "pathType"))
		hostPath := tree.NewMap(nil, tree.F("path", volume.Get("hostPath")), tree.F("type", volume.Get("pathType")))
		volumes = append(volumes, tree.NewMap(nil, tree.F("name", volume.Get("name")), tree.F("hostPath", hostPath)))
	}
	container := tree.NewMap(nil, tree.F("name", tree.NewString(s.Name, nil)), tree.F("image", s.Image),
		tree.F("command", tree.NewStrings(nil, command...)), tree.F("volumeMounts", tree.NewList(nil, mounts...)))
	return tree.NewMap(nil, tree.F("spec", tree.NewMap(nil,
		tree.F("containers", tree.NewList(nil, container)), tree.F("volumes", tree.NewList(nil, volumes...)))))
}
