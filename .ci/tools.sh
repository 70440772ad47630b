# Sourced by every step. Each need_* function installs a tool, if it is missing, into a cache outside the
# checkout, and puts it on PATH. They assume Debian, and micromamba for conda-forge's packages.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${SYMPLECTO_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/symplecto-ci}
# One target folder for the crates outside the workspace too, so that dependencies build once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
mkdir -p "$TOOLS"
cd "$ROOT"

SCRATCH=$(mktemp -d)
trap 'status=$?; rm -rf "$SCRATCH"; echo "== $(basename "$0"): exit $status after $SECONDS s"' EXIT

fail() {
    echo "error: $*" >&2
    exit 1
}

# once NAME COMMAND…: runs COMMAND with the empty folder $TOOLS/NAME as its last argument, until it has
# succeeded one time. An interrupted installation starts again.
once() {
    local folder=$TOOLS/$1
    shift
    [ -e "$folder.done" ] && [ -d "$folder" ] && return
    rm -rf "$folder"
    "$@" "$folder"
    touch "$folder.done"
}

apt_update() {
    [ -e "$SCRATCH/apt" ] || apt-get update -qq
    touch "$SCRATCH/apt"
}

# need_debian PACKAGE…
need_debian() {
    [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" = $# ] && return
    apt_update
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove "$@" >/dev/null
}

# Unpacked, not installed: Debian's qemu-system-arm conflicts with a backported qemu-utils.
unpack_qemu() {
    apt_update
    mkdir -p "$1" "$SCRATCH/debs"
    (cd "$SCRATCH/debs" && apt-get download -qq qemu-system-arm libcapstone4 libfdt1 libpmem1 libndctl6 \
        libdaxctl1 librdmacm1 libibverbs1 libnl-3-200 libnl-route-3-200 libslirp0 libvdeplug2 libexecs0)
    for deb in "$SCRATCH"/debs/*.deb; do dpkg-deb -x "$deb" "$1"; done
}

need_qemu_arm() {
    command -v qemu-system-arm >/dev/null && return
    once qemu unpack_qemu
    local libraries=lib/$(gcc -dumpmachine)
    export PATH=$TOOLS/qemu/usr/bin:$PATH
    export LD_LIBRARY_PATH=$TOOLS/qemu/usr/$libraries:$TOOLS/qemu/$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# A private copy of the toolchain with the standard library's source. It is made of hard links where the
# file system allows, so nothing in it may be edited.
make_sysroot() {
    local toolchain
    toolchain=$(rustc --print sysroot)
    micromamba create -qy -p "$2/source" -c conda-forge --no-deps "rust-src=$1" >/dev/null
    cp -al "$toolchain" "$2/sysroot" 2>/dev/null || cp -aT --remove-destination "$toolchain" "$2/sysroot"
    [ -e "$2/sysroot/lib/rustlib/src" ] || ln -s "$2/source/lib/rustlib/src" "$2/sysroot/lib/rustlib/src"
}

# need_target TARGET CRATES: lets cargo build for TARGET. Without rustup's copy of it, cargo builds the
# standard CRATES from source.
need_target() {
    [ -d "$(rustc --print sysroot)/lib/rustlib/$1" ] && return
    local version
    version=$(rustc -V | cut -d' ' -f2)
    once "rust-$version" make_sysroot "$version"
    export PATH=$TOOLS/rust-$version/sysroot/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=$2
}

# PyTorch comes from conda-forge, whose CPU build is a tenth of the size of PyPI's.
make_python() {
    micromamba create -qy -p "$1" -c conda-forge python=3.12 pip pytorch-cpu numpy >/dev/null
    "$1/bin/python" -m pip install -q --root-user-action=ignore -r "$ROOT/.ci/requirements.txt"
}

need_python() {
    local name=python-$(cksum <"$ROOT/.ci/requirements.txt" | cut -d' ' -f1)
    once "$name" make_python
    export PATH=$TOOLS/$name/bin:$PATH
}

# enter FOLDER: goes to a crate outside the workspace, and gives it the workspace's versions of dependencies.
enter() {
    cd "$1"
    cp "$ROOT/Cargo.lock" .
}

# Gives the crate in this folder the workspace's profile, so that the dependencies are not built again.
share_profile() {
    sed -n '/^\[profile.dev.package\]/q; /^\[profile/,$p' "$ROOT/Cargo.toml" >>Cargo.toml
}

# snapshot FOLDER: makes a git repository of the working tree.
snapshot() {
    git init -q -b main "$1"
    git ls-files -z | xargs -0 cp -P --parents -t "$1"
    git -C "$1" add .
    git -C "$1" -c user.name=ci -c user.email=ci@localhost commit -qm 'The working tree'
}
