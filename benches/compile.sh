#!/usr/bin/env bash
# Times the builds of a user's crate: `bash benches/compile.sh`. The crate is made in target/compile.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
rm -rf "$root/target/compile"
mkdir -p "$root/target/compile/src"
cd "$root/target/compile"
export CARGO_TARGET_DIR=$PWD/target
cp "$root/Cargo.lock" .
cat > Cargo.toml <<TOML
[package]
name = "user"
edition = "2024"

[dependencies]
symplecto = { path = "../.." }

[workspace]
TOML

# A program that trains a network and iterates it. The second argument is the call that trains.
write() {
    cat > src/main.rs <<RUST
use symplecto::prelude::*;

symplectonet! { struct Net = $1; }

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut net = Net::<f32, 1>::new(0);
    let data = Pairs::<f32, 1>::read("pairs.csv")?;
    ${2:-Adamax::new(0.25).epochs(1000).train(&mut net, &data)?};
    println!("{} {:?}", net.loss(&data), net.orbit(data.inputs()[0]).nth(1000));
    Ok(())
}
RUST
}

timed() {
    local TIMEFORMAT="| $1 | %1R s |"
    shift
    time cargo "$@" --quiet
}

paper='"pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10)'
blocks=$(for i in $(seq 32); do printf 'pSh(G%d) o qSh(F%d) o ' "$i" "$i"; done)
names=$(for i in $(seq 32); do printf 'F%d, G%d, ' "$i" "$i"; done)

write "$paper"
timed "Cold build, all features" build --release
write "$paper"
timed "Rebuild, the paper's network with Adamax" build --release
write "$paper" 'net.fit(&data)?'
timed "The same with fit" build --release
write '[pSh(G) o qSh(F); 32] where F, G: mlp(20, 10)'
timed "64 blocks as [A; 32]" build --release
write "${blocks% o } where ${names%, }: mlp(20, 10)"
timed "64 blocks written out" build --release
cargo check --quiet
write "$paper"
timed "cargo check after an edit to the formula" check
