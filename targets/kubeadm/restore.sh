#!/usr/bin/env bash
# NOTICE
#
# Rebuilds this control plane as the cluster's only one. Read "Restore" in the cluster's README.md first.
#
#   restore.sh SNAPSHOT [FLAG...]   stacked etcd; the flags go to `etcdutl snapshot restore`
#   restore.sh                      external etcd, once that is restored
#
# It deletes no data, and after a failure it can be run again. Each wait ends after RESTORE_TIMEOUT seconds (300).
set -euo pipefail

# shellcheck disable=SC1003,SC1112,SC2016,SC2088,SC2089,SC2090 # a path from the spec is text, whatever it looks like
{
  folder='' minor='' pki='' authorities=() external_etcd='' etcd_client_files=() skipped=''
}
kubernetes=/etc/kubernetes
manifests=$kubernetes/manifests
held=$kubernetes/before-restore
limit=${RESTORE_TIMEOUT:-300}
stamp=$(date -u +%Y%m%dT%H%M%SZ)-$$
servers=(kube-apiserver kube-controller-manager kube-scheduler)
$external_etcd || servers+=(etcd)
server_manifests=()
for server in "${servers[@]}"; do server_manifests+=("$manifests/$server.yaml"); done

say() { printf '[restore] %s\n' "$*"; }
fail() { say "$*" >&2; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is not on PATH"; }
kube() { kubectl --kubeconfig "$kubernetes/$1" --request-timeout 10s "${@:2}"; }

# `kubeadm init phase` ignores skipPhases. Where a part of a phase is skipped, init runs with all else skipped too.
phase() { # phase NAME [ARGUMENT...]
  local others=,preflight,certs,kubeconfig,etcd,control-plane,kubelet-start,wait-control-plane,upload-config,upload-certs
  others+=,mark-control-plane,bootstrap-token,kubelet-finalize,addon,show-join-command,
  others=${others/",$1,"/,}
  case ,$skipped, in
  *,"$1",*) say "leaving out the phase $1" ;;
  *,"$1"/*) kubeadm init --config "$folder/init.yaml" --skip-phases "${others#,}$skipped" ;;
  *) kubeadm init phase "$@" --config "$folder/init.yaml" ;;
  esac
}

wait_for() { # wait_for WHAT COMMAND...
  local deadline=$((SECONDS + limit)) output
  say "waiting for $1"
  until output=$("${@:2}" 2>&1); do
    if ((SECONDS >= deadline)); then
      say "gave up after $limit s on $1${output:+: $output}" >&2
      return 1
    fi
    sleep 1
  done
}

check_machine() {
  [[ $limit =~ ^[1-9][0-9]*$ ]] || fail "RESTORE_TIMEOUT must be a number of seconds, not '$limit'"
  ((EUID == 0)) || fail "run this as root"
  [[ $(dirname "$0") -ef $folder ]] || fail "sync this folder to $folder and run it there"
  need kubeadm; need kubectl; need systemctl
  local version
  version=$(kubeadm version --output short)
  [[ $version == "$minor".* ]] || fail "kubeadm is $version, but the cluster is $minor"
}

# kubeadm would replace a missing key by a new one, which no node and no service account token in the snapshot trusts.
check_keys() {
  local authority file files=("$pki/sa.key" "$pki/sa.pub" ${etcd_client_files[@]+"${etcd_client_files[@]}"}) missing=()
  for authority in "${authorities[@]}"; do
    files+=("$pki/$authority.crt")
    external_ca || files+=("$pki/$authority.key")
  done
  for file in "${files[@]}"; do [[ -s $file ]] || missing+=("$file"); done
  ((${#missing[@]} == 0)) || fail "put these back from the backup first: ${missing[*]}"
}

# With an external CA, the operator supplies every certificate and kubeconfig.
external_ca() { [[ ! -e $pki/ca.key && -s $pki/apiserver.crt && -s $kubernetes/admin.conf ]]; }

# Only a restore verifies a snapshot's hash, so try one while nothing has been touched.
check_snapshot() {
  [[ -f $snapshot && -r $snapshot ]] || fail "cannot read the snapshot '$snapshot'"
  # etcdutl comes with etcd 3.5, and etcdctl lost the command in 3.6.
  etcd_tool=$(command -v etcdutl || command -v etcdctl) || fail "neither etcdutl nor etcdctl is on PATH"
  export ETCDCTL_API=3
  local help
  help=$("$etcd_tool" snapshot restore --help 2>&1) || true
  [[ $help == *--initial-cluster* ]] || fail "$etcd_tool cannot restore a snapshot: install etcdutl"
  # A revision that goes backwards leaves the caches of the cluster's watchers stale.
  if [[ $help == *--bump-revision* ]]; then
    restore_flags=(--bump-revision 1000000000 --mark-compacted "${restore_flags[@]}")
  fi
  scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/nodecfg-restore.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  "$etcd_tool" snapshot restore --data-dir "$scratch/trial" "${restore_flags[@]}" >"$scratch/log" 2>&1 ||
    fail "'$snapshot' cannot be restored; nothing was changed: $(tail -n 3 "$scratch/log")"
  rm -rf "$scratch/trial"
}

# Static pods share the host's network, which tells them from a workload of the same name.
servers_stopped() {
  local process name server
  for process in /proc/[0-9]*; do
    if [[ $process/ns/net -ef /proc/self/ns/net ]] && read -r name <"$process/comm"; then
      for server in "${servers[@]}"; do
        [[ $name != "${server:0:15}" ]] || { echo "$server is still running"; return 1; }
      done
    fi
  done 2>/dev/null
}

hold() { # hold FILE...: moves files out of kubeadm's way, and overwrites no earlier copy
  local file
  for file; do [[ ! -e $file ]] || mv --backup=numbered "$file" "$held/"; done
}

put_back() { # put_back FILE...: returns the held files that no phase wrote anew
  local file
  for file; do [[ -e $file || ! -e $held/${file##*/} ]] || cp -p "$held/${file##*/}" "$file"; done
}

stop_control_plane() {
  install -d -m 700 "$held"
  hold "${server_manifests[@]}"
  if ! servers_stopped >/dev/null; then
    systemctl start kubelet # it is the kubelet that stops a static pod
    wait_for "the old control plane to stop" servers_stopped
  fi
  systemctl stop kubelet
}

# kubeadm would reuse the certificates that it finds, which may have expired or be another machine's.
write_control_plane() {
  local issued=("$kubernetes"/{admin,super-admin,kubelet,controller-manager,scheduler}.conf)
  issued+=("$pki"/{apiserver,apiserver-kubelet-client,front-proxy-client}.{crt,key})
  $external_etcd || issued+=("$pki"/{apiserver-etcd-client,etcd/{server,peer,healthcheck-client}}.{crt,key})
  external_ca || hold "${issued[@]}"
  phase certs all
  phase kubeconfig all
  phase etcd local
  phase control-plane all
  put_back "${issued[@]}" "${server_manifests[@]}"
}

# The manifest has the member's name, address and folders after kubeadm's defaults, extraArgs and patches.
etcd_flag() {
  kubectl patch --local --filename "$manifests/etcd.yaml" --type merge --patch '{}' --kubeconfig "$kubernetes/admin.conf" \
    --output 'jsonpath={range .spec.containers[0].command[*]}{@}{"\n"}{end}{range .spec.containers[0].args[*]}{@}{"\n"}{end}' |
    sed -n "s/^--$1=//p" | tail -n 1
}

# The folder itself stays, since it may be a mount point. Its content goes beside it, where `kubeadm reset` spares it.
move_aside() {
  local entry aside=$1.before-restore-$stamp
  for entry in "$1"/*; do
    [[ -e $entry && $entry != */lost+found ]] || continue
    install -d -m 700 "$aside"
    mv "$entry" "$aside/"
  done
  [[ ! -d $aside ]] || say "the old content of $1 is in $aside"
}

restore_etcd() {
  local name peer data wal staged
  name=$(etcd_flag name)
  peer=$(etcd_flag initial-advertise-peer-urls)
  data=$(etcd_flag data-dir)
  wal=$(etcd_flag wal-dir)
  [[ $name && $peer && $data == /?* ]] || fail "$manifests/etcd.yaml lacks etcd's name, peer URL or data folder"
  data=$(realpath -ms "$data")
  staged=$data/.restore-$stamp
  install -d -m 700 "$data"
  "$etcd_tool" snapshot restore --data-dir "$staged" --name "$name" --initial-cluster "$name=${peer//,/,$name=}" \
    --initial-advertise-peer-urls "$peer" "${restore_flags[@]}" || { rm -rf "$staged"; fail "the snapshot was not restored"; }
  move_aside "$data"
  mv "$staged/member" "$data/"
  rmdir "$staged"
  if [[ $wal && ! $wal -ef $data/member/wal ]]; then
    move_aside "$(realpath -ms "$wal")"
    install -d -m 700 "$wal"
    mv "$data"/member/wal/* "$wal/"
  fi
}

# kubeadm 1.29.0 to 1.29.6 fail with "already exists" while admin.conf is refused although its binding is there.
# Where the binding is missing, kubeadm makes it.
admin_ready() {
  kube admin.conf auth can-i create clusterrolebindings --all-namespaces && return
  local binding
  binding=$(kube super-admin.conf get clusterrolebinding kubeadm:cluster-admins --ignore-not-found --output name) &&
    [[ -z $binding ]]
}

# The endpoint may lead through a static pod of the folder, and a new machine has none of them yet.
# kube-vip needs rights that admin.conf may lack until the cluster is up:
# https://github.com/kube-vip/kube-vip/issues/684
install_static_pods() { # install_static_pods KUBECONFIG: the one that kube-vip gets
  local pod kubeconfig=$1
  [[ -s $kubernetes/$kubeconfig ]] || kubeconfig=admin.conf
  for pod in "$folder/root$manifests"/*; do
    [[ -f $pod ]] || continue
    if [[ $pod == */kube-vip.yaml ]]; then
      sed "s|\\bpath: $kubernetes/admin.conf|path: $kubernetes/$kubeconfig|" "$pod" >"$manifests/.restored"
    else
      cp "$pod" "$manifests/.restored"
    fi
    mv "$manifests/.restored" "$manifests/${pod##*/}"
  done
}

start_control_plane() {
  install_static_pods super-admin.conf
  phase kubelet-start
  systemctl start kubelet
  wait_for "the API server" kube admin.conf get --raw /readyz
  wait_for "admin.conf to be authorized" admin_ready
  phase upload-config all
  phase mark-control-plane
  phase bootstrap-token --skip-token-print
  phase addon all
  install_static_pods admin.conf
}

# Until kubelet-finalize has found the rotated certificate, kubelet.conf holds one that is never renewed.
finalize_kubelet() {
  grep -q '^rotateCertificates: true' /var/lib/kubelet/config.yaml || return 0
  local certificates
  certificates=$(sed -n 's/.*--cert-dir=\([^ "]*\).*/\1/p' /var/lib/kubelet/kubeadm-flags.env)
  if wait_for "the kubelet's certificate" test -e "${certificates:-/var/lib/kubelet/pki}/kubelet-client-current.pem"; then
    phase kubelet-finalize all
  else
    say "once it is issued, run: kubeadm init phase kubelet-finalize all --config $folder/init.yaml" >&2
  fi
}

if $external_etcd; then
  (($# == 0)) || fail "usage: restore.sh (etcd is external: restore it first, with its own tools)"
else
  [[ $# -gt 0 && $1 != -* ]] || fail "usage: restore.sh SNAPSHOT [FLAG...]"
  snapshot=$1 restore_flags=("$@")
fi
check_machine
check_keys
$external_etcd || check_snapshot
stop_control_plane
write_control_plane
$external_etcd || restore_etcd
start_control_plane
finalize_kubelet
say "done; the cluster's README.md says how the other control planes come back"
