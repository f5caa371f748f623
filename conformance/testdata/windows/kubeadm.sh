# The body of the mock kubeadm.exe of apply-host.ps1. The kubelet's configuration is the machine's patch, as it stands.
[ "$1" != version ] || exec echo "$release"
printf '%s\n' "kubeadm $release $*" | sed "s|$DRIVE||" >>"$DRIVE/calls"
echo "[WARNING] kubeadm warns on standard error" >&2
kubelet=$DRIVE/var/lib/kubelet
cp "$DRIVE/k/nodecfg/patches/kubeletconfiguration+merge.yaml" "$kubelet/config.yaml"
if [ "$1" = join ]; then
  echo 'KUBELET_KUBEADM_ARGS="--hostname-override=win1 --node-ip=192.0.2.41 --pod-infra-container-image=pause"' \
    >"$kubelet/kubeadm-flags.env"
  echo '{"policyName":"none"}' >"$kubelet/cpu_manager_state"
  echo Running >"$DRIVE/kubelet.service"
  touch "$DRIVE/etc/kubernetes/kubelet.conf"
fi
exit
