package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// notOfControllers leaves out the pods of DaemonSets, StatefulSets and Deployments, which are nearly all of them.
// No selector can ask for static pods.
const notOfControllers = "!controller-revision-hash,!pod-template-hash"

// Read reads the ConfigMaps, the nodes, and the static pods of some namespaces. It does not ask the kubelets.
// It returns an error only if the server cannot be reached, or does not accept the credentials.
func (c *Client) Read(ctx context.Context, namespaces ...string) (*Cluster, error) {
	cluster := newCluster()
	cluster.Server = c.Server
	for i, name := range ConfigMaps {
		var object configMapObject
		read := configMapRequest(name.Name)
		err := fetch(ctx, c, read, &object)
		failed := failure(read, err)
		var network *url.Error
		switch {
		case i > 0:
		case apierrors.IsUnauthorized(err):
			return nil, fmt.Errorf("the API server at %s does not accept the kubeconfig's credentials", c.Server)
		case errors.Is(err, errNoAnswer) || errors.As(err, &network):
			return nil, fmt.Errorf("cannot reach the API server at %s: %s", c.Server, failed.Detail)
		}
		cluster.Configs[name] = Config{Text: object.Data[name.Key], Failure: failed}
	}
	cluster.Applied = get(ctx, c, configMapRequest("nodecfg"), &configMapObject{}) == nil

	nodes := request{path: []string{"api", "v1", "nodes"}, right: "list nodes"}
	cluster.NodesFailure = list(ctx, c, nodes, "", func(node *nodeObject) {
		cluster.addNode(node, named("node", node.Metadata.Name))
	})
	cluster.sort()
	for _, namespace := range namespaces {
		pods := request{path: []string{"api", "v1", "namespaces", namespace, "pods"}, right: "list pods"}
		cluster.PodFailures[namespace] = list(ctx, c, pods, notOfControllers, func(pod *podObject) {
			cluster.addPod(pod, named("pod", pod.Metadata.Name))
		})
	}
	// Any other subject is that of a proxy in front of the API server.
	if certificate := c.certificate.Load(); certificate != nil && certificate.Subject.CommonName == "kube-apiserver" {
		cluster.ServingNames = append(cluster.ServingNames, certificate.DNSNames...)
		for _, address := range certificate.IPAddresses {
			cluster.ServingNames = append(cluster.ServingNames, address.String())
		}
	}
	return cluster, ctx.Err()
}

func configMapRequest(name string) request {
	return request{path: []string{"api", "v1", "namespaces", System, "configmaps", name}, right: "get configmaps"}
}

// ReadAll reads all that a spec can be written from.
func (c *Client) ReadAll(ctx context.Context, progress func(string)) (*Cluster, error) {
	cluster, err := c.Read(ctx, System)
	if err != nil {
		return nil, err
	}
	c.readAddons(ctx, cluster)
	if err := c.ReadKubelets(ctx, cluster.Nodes, progress); err != nil {
		return nil, err
	}
	return cluster, c.readCommandLines(ctx, cluster.Nodes, progress)
}

// readAddons fills in the cluster's MissingAddons. An add-on that cannot be read is not among them.
func (c *Client) readAddons(ctx context.Context, cluster *Cluster) {
	for _, addon := range [][]string{{"deployments", "coredns"}, {"daemonsets", "kube-proxy"}} {
		read := request{path: append([]string{"apis", "apps", "v1", "namespaces", System}, addon...)}
		// A proxy that does not serve the path answers 404 too, but does not name the object.
		var status *apierrors.StatusError
		if err := fetch(ctx, c, read, &struct{}{}); apierrors.IsNotFound(err) && errors.As(err, &status) &&
			status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == addon[1] {
			cluster.MissingAddons = append(cluster.MissingAddons, addon[1])
		}
	}
}
