package live

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// checkIdentity refuses a running cluster that is plainly not the first of a spec's clusters.
func checkIdentity(clusters []*build.Cluster, got *snapshot.Cluster) error {
	reasons := otherCluster(clusters[0].Replays[0], got)
	if reasons == nil {
		return nil
	}
	advice := "choose another with --context, or another cluster of the spec with --env"
	for _, other := range clusters[1:] {
		if other.Has(cluster.Kubeadm) && otherCluster(other.Replays[0], got) == nil {
			advice = "it looks like the spec's cluster that `--env " + other.Name + "` names"
			break
		}
	}
	return fmt.Errorf("the cluster at %s is not %s, so nothing was compared: %s; %s",
		got.Server, clusters[0].Name, strings.Join(reasons, ", and "), advice)
}

// otherCluster weighs the name, the endpoint and the named nodes. Any one of them may have drifted, so it takes two
// that differ, or one that differs while none agrees. It returns the reasons, or nil.
func otherCluster(want *replay.Cluster, got *snapshot.Cluster) (reasons []string) {
	if got.Configs[snapshot.KubeadmConfig].Failure.Is(snapshot.Absent) && got.NodesFailure == nil &&
		!slices.ContainsFunc(got.Nodes, got.IsControlPlane) && len(got.Nodes) > 0 {
		reasons = append(reasons, "kubeadm did not make it")
	}
	agrees := false
	weigh := func(same, telling bool, reason string) {
		if agrees = agrees || same && telling; !same {
			reasons = append(reasons, reason)
		}
	}
	config, _ := Document(got, snapshot.KubeadmConfig)
	if name := cmp.Or(config.Get("clusterName"), nameInFlags(got)); name.Str() != "" {
		// kubeadm's default name is that of many clusters.
		weigh(name.Text == want.Config.Get("clusterName").Str(), name.Text != "kubernetes",
			"its name is "+show(nil, name))
	}
	const key = "controlPlaneEndpoint"
	if ours, theirs := want.Config.Get(key), config.Get(key); ours.Str() != "" && theirs.Str() != "" {
		host, _ := splitEndpoint(ours.Text)
		otherHost, _ := splitEndpoint(theirs.Text)
		weigh(host == otherHost, true, "its endpoint is "+show(nil, theirs))
	}
	if named, present := namedNodes(want, got); named && got.NodesFailure == nil && len(got.Nodes) > 0 {
		weigh(present, true, "it has none of the spec's nodes")
	}
	if len(reasons) == 1 && agrees {
		return nil
	}
	return reasons
}

// nameInFlags returns the cluster's name as a controller manager has it, or nil.
func nameInFlags(got *snapshot.Cluster) *tree.Node {
	for _, node := range got.Nodes {
		if pod := got.Pod(node.Name, snapshot.System, replay.ControllerManager); pod != nil {
			return replay.Last(RunningServer(pod).Flags, "cluster-name")
		}
	}
	return nil
}

// namedNodes reports whether the spec names any node, and whether the cluster has one of them at its address.
func namedNodes(want *replay.Cluster, got *snapshot.Cluster) (named, present bool) {
	byName := map[string]*snapshot.Node{}
	for _, node := range got.Nodes {
		byName[node.Name] = node
	}
	for _, node := range want.Nodes {
		named = named || node.Name != nil
		if running := byName[node.Name.Str()]; running != nil && len(addressDrifts(running, node)) == 0 {
			return true, true
		}
	}
	return named, false
}

// splitEndpoint returns an endpoint's host, and its port or "".
func splitEndpoint(endpoint string) (host, port string) {
	host, port, err := net.SplitHostPort(endpoint)
	if err != nil {
		host = endpoint
	}
	return strings.ToLower(host), port
}
