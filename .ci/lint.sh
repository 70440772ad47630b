# Formatting and lints. A crate outside the workspace meets clippy in the step that builds it.
source "$(dirname "$0")/tools.sh"
need_python

cargo fmt --all --check
for manifest in examples/*/Cargo.toml fuzz/Cargo.toml .ci/consumer/Cargo.toml; do
    cargo fmt --check --manifest-path "$manifest"
done
cargo clippy --locked --workspace --all-targets --features symplecto-python/module -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked --workspace --no-deps
(enter fuzz && cargo clippy --all-targets -- -D warnings)

mapfile -t scripts < <(git ls-files '*.py' '*.pyi')
ruff check "${scripts[@]}"
ruff format --check "${scripts[@]}"
mapfile -t typed < <(git ls-files '*.py' '*.pyi' ':!python/tests')
mypy "${typed[@]}"
