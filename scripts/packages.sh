#!/usr/bin/env bash
# Usage: scripts/packages.sh product|all
# Installs the Debian packages of packages.txt that are missing: those that symtest itself needs, or
# also those of its tests. Uses sudo unless run as root.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
product) mapfile -t wanted < <(sed -e '/^$/q' packages.txt | grep '^[a-z]') ;;
all) mapfile -t wanted < <(grep '^[a-z]' packages.txt) ;;
*)
  echo "usage: $0 product|all" >&2
  exit 2
  ;;
esac

missing=()
for package in "${wanted[@]}"; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1)" = installed ] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update
"${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 install -y \
  --no-install-recommends "${missing[@]}"
