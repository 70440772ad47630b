# The PyTorch program of docs/format.md, and the oracle of the weight format's fixtures.
source "$(dirname "$0")/tools.sh"
need_python

cargo build --locked --workspace --example pendulum
(cd "$SCRATCH" && python "$ROOT/.ci/pytorch_page.py" "$CARGO_TARGET_DIR/debug/examples/pendulum")

for name in blocks angles; do
    python tests/weights/version1.py $name >"$SCRATCH/images"
    python -c 'import sys, numpy as np; np.testing.assert_allclose(*map(np.loadtxt, sys.argv[1:]), 0, 1e-13)' \
        "$SCRATCH/images" tests/weights/$name.v1.txt
done
