# The examples that check their own results.
source "$(dirname "$0")/tools.sh"

for example in kepler_kick henon_heiles; do
    # With --workspace, dependencies have the features that the tests built them with.
    cargo build --locked --workspace --example $example
    "$CARGO_TARGET_DIR/debug/examples/$example"
done
