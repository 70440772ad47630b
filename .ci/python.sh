# The Python package as a user gets it: a wheel from a git URL, which then works with no Rust and outside the checkout.
source "$(dirname "$0")/tools.sh"
need_python

make_environment() {
    python -m venv "$1"
    "$1/bin/pip" install -q --no-compile -r "$ROOT/python/tests/requirements.txt"
}
peers=peers-$(cksum <python/tests/requirements.txt | cut -d' ' -f1)
once "$peers" make_environment &
installation=$!

# With the tests' profile and target folder, most dependencies are not built again.
snapshot "$SCRATCH/repository"
pip wheel -q --no-deps -w "$SCRATCH" -C build-args='--locked --profile dev' "git+file://$SCRATCH/repository"
rm -rf "$SCRATCH/repository"
wheel=$(echo "$SCRATCH"/symplecto-*-abi3-*.whl)
echo "$(basename "$wheel"): $(wc -c <"$wheel") bytes"
[ "$(wc -c <"$wheel")" -le 15000000 ] || fail 'the wheel is bulky'

python -m venv "$SCRATCH/fresh"
cd "$SCRATCH"
cp "$ROOT"/examples/data/*.csv .
(
    PATH=$SCRATCH/fresh/bin
    pip install -q --no-compile "$wheel"
    symplecto fit pendulum.csv --time-limit 2 --out result
    python -c 'import symplecto as sp; assert sp.load("result").track([0.5, 0], 1000, limits=1).survived'
)

wait "$installation"
export PYTHONPATH=$SCRATCH/package PATH=$TOOLS/$peers/bin:$PATH
pip install -q --no-deps --target "$PYTHONPATH" "$wheel"
python -m mypy.stubtest --mypy-config-file "$ROOT/mypy.ini" symplecto._native
pytest -q -p no:cacheprovider "$ROOT/python/tests"
