package cluster

import "github.com/nodecfg/nodecfg/internal/data/kube"

// TwinNodes returns the pool of each node of the kind twin, in the order of kind's file.
func (c *Cluster) TwinNodes() (pools []*Pool) {
	for _, pool := range c.Pools {
		wanted := c.Spec.Get("kindCluster", "workers", pool.Name)
		if pool.IsControlPlane() {
			wanted = c.Spec.Get("kindCluster", "controlPlanes")
		}
		count, given := wanted.Int()
		if !given {
			count = 1
		}
		for ; count > 0 && pool.OS == kube.Linux; count-- {
			pools = append(pools, pool)
		}
	}
	return pools
}
