# The crates as a user gets them: packaged, and then from a git URL under another name.
source "$(dirname "$0")/tools.sh"

libraries='symplecto symplecto-macros symplecto-runtime symplecto-syntax'
crates="$libraries symplecto-cli"
# The first consumer below builds these archives. Cargo's own check would too, but on a second run it takes
# the inner crates from its cache of the first.
cargo package --locked --allow-dirty --no-verify $(printf -- '-p %s ' $crates)
version=$(cargo pkgid | sed 's/.*[#@]//')
for crate in $crates; do
    archive=$CARGO_TARGET_DIR/package/$crate-$version.crate
    echo "$crate: $(wc -c <"$archive") bytes"
    [ "$(wc -c <"$archive")" -le 500000 ] || fail "$crate is bulky"
    tar -xzf "$archive" -C "$SCRATCH"
    [ -s "$SCRATCH/$crate-$version/LICENSE-MIT" ] || fail "$crate has no licence"
done

# consume NAME: builds and runs a copy of .ci/consumer, with the dependency on standard input, as NAME.
consume() (
    cp -r .ci/consumer "$SCRATCH/by-$1"
    enter "$SCRATCH/by-$1"
    sed -i '/^symplecto = /d' Cargo.toml
    cat >>Cargo.toml
    share_profile
    sed -i "s/symplecto::/$1::/" src/lib.rs src/bin/*.rs

    cargo run --bin fit -- 1.0
    cargo run --bin include -- 1.0
    # The source stays the same, so only the changed file can cause the rebuild.
    cargo run --bin fit -- 2.0
    cargo run --bin include -- 2.0

    sed -i 's/mlp(8)/mlp(8; sin)/' src/lib.rs
    if cargo check --bin include 2>errors; then fail 'a file for another network was included'; fi
    grep 'another formula' errors || fail "$(cat errors)"
)

# The interpreter takes minutes to build, and the command and the wheel do that. Here it is only checked.
features='default-features = false, features = ["files", "fit", "include"]'
{
    echo "symplecto = { version = \"=$version\", $features }"
    echo '[patch.crates-io]'
    for crate in $libraries; do echo "$crate = { path = \"$SCRATCH/$crate-$version\" }"; done
} | consume symplecto
(cd "$SCRATCH/by-symplecto" && cargo check --lib --features symplecto/default)

snapshot "$SCRATCH/repository"
echo "maps = { package = \"symplecto\", git = \"file://$SCRATCH/repository\", $features }" | consume maps
