# The firmware on an emulated Cortex-M4F. It checks its own results and stack; its flash is checked here.
source "$(dirname "$0")/tools.sh"
need_qemu_arm
need_target thumbv7em-none-eabihf core

enter examples/firmware
cargo clippy --release -- -D warnings
cargo build --release
for program in inference training; do
    timeout 120 cargo run --quiet --release --bin $program
done

flash() {
    size "$CARGO_TARGET_DIR/thumbv7em-none-eabihf/release/$1" | awk 'NR == 2 { print $1 + $2 }'
}
echo "flash: $(flash inference) bytes for inference, $(flash training) with training"
[ "$(flash inference)" -le 16000 ] || fail 'inference needs more than 16 KB of flash'
