# Exported maps, compiled by cc and called from C and Fortran.
source "$(dirname "$0")/tools.sh"
need_debian gfortran

# With --workspace, the test step has built this already.
cargo test --locked --workspace --test analysis -- --ignored
