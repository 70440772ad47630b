# The laws on aarch64 with NEON, under QEMU.
source "$(dirname "$0")/tools.sh"
need_debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
need_target aarch64-unknown-linux-gnu std

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
cargo test --locked --target aarch64-unknown-linux-gnu --no-default-features --features symplecto/train \
    -p symplecto-laws --test laws -p symplecto --test runtime
