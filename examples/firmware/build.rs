//! Finds the linker its memory map, and runs the integrator on the host for the firmware to compare with.

use std::{env, fs, io, path::PathBuf};

#[path = "src/integrator.rs"]
mod integrator;

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::copy("memory.x", out.join("memory.x"))?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rerun-if-changed=memory.x");

    let orbit = integrator::samples().map(|z| [z.q[0], z.p[0]]);
    fs::write(out.join("host_orbit.rs"), format!("{orbit:?}"))
}
