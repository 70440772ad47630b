# The command as a user installs it, from a path and from a git URL. It then works outside the checkout.
source "$(dirname "$0")/tools.sh"
need_python

# With the tests' profile and target folder, most dependencies are not built again.
cargo install -q --locked --debug --path symplecto-cli --root "$SCRATCH/by-path"
snapshot "$SCRATCH/repository"
cargo install -q --locked --debug --git "file://$SCRATCH/repository" symplecto-cli --root "$SCRATCH/by-git"
rm -rf "$SCRATCH/repository"

for root in "$SCRATCH"/by-{path,git}; do
    cp "$ROOT"/examples/data/*.csv "$root"
    cd "$root"
    bin/symplecto fit pendulum.csv --out result | grep -x 'map: holds'
    bin/symplecto show result | grep '^tunes: 0.0397'
    for name in orbits.{csv,txt,npy}; do bin/symplecto track result starts.csv --steps 100 --out $name 2>&1 | tee account; done
done

python - <<'END'
import numpy

array = numpy.load("orbits.npy")
columns = numpy.column_stack([array[name] for name in array.dtype.names])
# The third start is outside the data, where a map may overflow and end its rows.
assert columns.shape[1] == 6 and numpy.bincount(columns[:, 0].astype(int))[:2].tolist() == [101, 101]
assert f"in {len(columns)} rows" in open("account").read()
assert (numpy.loadtxt("orbits.txt") == columns).all()
assert (numpy.loadtxt("orbits.csv", delimiter=",", skiprows=1) == columns).all()
END

# The exported module and the loading program compile, and are the map that `track` ran.
cp -r "$ROOT/.ci/consumer" crate
enter crate
sed -i "s|^symplecto = .*|symplecto = { path = \"$ROOT\", default-features = false, features = [\"files\", \"include\"] }|" Cargo.toml
share_profile
rm -r src/*
../bin/symplecto export ../result --to rust --out src
cp -r ../result .
mkdir src/bin
cp result/load.rs src/bin
cat >src/main.rs <<'END'
mod map;

use symplecto::prelude::*;

fn main() {
    println!("{:.12}", map::MAP.forward(State::new([0.5], [0.0])).p[0]);
}
END
cargo run -q --bin load >/dev/null
expected=$(awk -F, '$1 == 0 && $2 == 1 { printf "%.12f", $6 }' ../orbits.csv)
[ "$(cargo run -q --bin consumer)" = "$expected" ] || fail "the exported map does not give $expected"
