# A trained map behind a C interface, called from C and from NumPy.
source "$(dirname "$0")/tools.sh"
need_python

enter examples/ffi
cargo clippy --release -- -D warnings
cargo build --release
library=$CARGO_TARGET_DIR/release
cc -std=c99 -Wall -Wextra -Werror track.c "$library/libpendulum.a" -lm -o "$SCRATCH/track"
"$SCRATCH/track"
python track.py "$library/libpendulum.so"
