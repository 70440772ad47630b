# The README's test command.
source "$(dirname "$0")/tools.sh"

cargo test --workspace
