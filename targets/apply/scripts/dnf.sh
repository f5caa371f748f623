# shellcheck shell=bash disable=SC2004,SC2016,SC2034,SC2154
# NOTICE

from_repositories() {
  online dnf -q -y --setopt=reposdir="/etc/yum.repos.d,$sources" --disableplugin=versionlock "$@"
}
download() { from_repositories install --downloadonly "${@/=/-}"; }
read_repositories() { from_repositories makecache --repo 'nodecfg-*' --refresh; }

is_installed() {
  local found
  [[ $1 == *=* ]] || { rpm --quiet --query "$1" || rpm --quiet --query --whatprovides "$1"; return; }
  found=$(rpm --query --queryformat '%{VERSION}-%{RELEASE}' "${1%=*}") || return 1
  # shellcheck disable=SC2053 # the pin is a pattern
  [[ $found == ${1#*=} || ${found%-*} == ${1#*=} ]] &&
    grep -qsE "^${1%=*}-([0-9]+:)?$found" /etc/dnf/plugins/versionlock.list
}

install_tools() {
  local package
  for package in curl gnupg2 python3-dnf-plugin-versionlock; do
    is_installed "$package" || online dnf -q -y install "$package"
  done
}

add_repository() {
  printf '%s\n' "[nodecfg-$1]" "name=$1" "baseurl=$2" gpgcheck=1 "gpgkey=file://$sources/$1.asc" >"$sources/$1.repo"
}

install_and_hold() {
  local package
  from_repositories install "${@/=/-}"
  for package; do
    [[ $package == *=* ]] || continue
    run dnf -q --disablerepo '*' versionlock delete "${package%=*}"
    run dnf -q --disablerepo '*' versionlock add "${package%=*}"
  done
}

unpack() {
  from_repositories repoquery --repo nodecfg-kubernetes --arch "$(uname -m)" --latest-limit 1 --location "${1/=/-}"
  online curl --fail --silent --show-error --location --output "$sources/one.rpm" "$(grep -m 1 '\.rpm$' "$work/log")"
  run rpm --root "$2" --import "$sources/kubernetes.asc"
  run rpm --root "$2" --define '_pkgverify_level signature' --install --nodeps --noscripts "$sources/one.rpm"
}
