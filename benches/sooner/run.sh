#!/usr/bin/env bash
# How much sooner `fit` reaches the test errors of an earlier commit, with the same networks.
#
#     bash benches/sooner/run.sh COMMIT FOLDER [PROBLEM ...]
#
# FOLDER holds NAME.train.csv and NAME.test.csv for the problems in fits.rs.
set -euo pipefail
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$root/target/sooner

# build NAME SOURCE: builds fits.rs against that source of the library.
build() {
    mkdir -p "$work/$1"
    cp "$root/Cargo.lock" "$work/$1"
    cat >"$work/$1/Cargo.toml" <<END
package = { name = "$1", edition = "2024" }
workspace = {}
bin = [{ name = "$1", path = "$root/benches/sooner/fits.rs" }]
dependencies.symplecto = { $2, default-features = false, features = ["files", "fit"] }
END
    cargo build -q --release --manifest-path "$work/$1/Cargo.toml" --target-dir "$work"
}

build earlier "git = \"file://$root\", rev = \"$1\""
build present "path = \"$root\""
"$work/release/earlier" "${@:2}" >"$work/goals"
GOALS=$work/goals "$work/release/present" "${@:2}"
