# shellcheck shell=bash
# What quickstart, test and CI share. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the given Debian or Ubuntu packages that are missing.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get, so the libraries that docs/install.md lists must be installed already." >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# shellcheck disable=SC2034  # for the scripts that source this
build_packages=(g++ make cmake pkg-config libtrilinos-kokkos-dev libhdf5-dev libtomlplusplus-dev libcli11-dev
  libfmt-dev nlohmann-json3-dev libmuparser-dev libpng-dev)
# A cluster has its own MPI, which a second one would shadow.
command -v mpicxx >/dev/null || build_packages+=(libopenmpi-dev openmpi-bin)
# shellcheck disable=SC2034
test_packages=("${build_packages[@]}" libgmock-dev libboost-context-dev python3-venv git)

# shellcheck disable=SC2034
sanitizer_flags="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"

# build FOLDER TARGET [CMAKE OPTION...]
build() {
  cmake -S . -B "$1" --log-level=WARNING "${@:3}"
  cmake --build "$1" --target "$2" --parallel "$(nproc)"
}
