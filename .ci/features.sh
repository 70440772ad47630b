# Each feature builds alone and uses all that it pulls in; with none, nothing that needs a host comes along.
source "$(dirname "$0")/tools.sh"

features=$(sed -n '/^\[features\]/,/^\[/s/^\([a-z_-]*\) = .*/\1/p' Cargo.toml | grep -vx default)
for feature in '' $features; do
    echo "-- features: ${feature:-none}"
    cargo clippy --locked --lib --no-default-features --features "$feature" -- \
        -D warnings -D unused-crate-dependencies
done

cargo tree --locked --no-default-features --edges normal,build --prefix none >"$SCRATCH/tree"
if grep -E '^(rayon|faer|indicatif|csv|safetensors|serde|tempfile|ndarray)' "$SCRATCH/tree"; then
    fail 'the crates above are built without default features'
fi
