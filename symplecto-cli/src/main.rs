//! The `symplecto` program.

fn main() -> std::process::ExitCode {
    symplecto_cli::run(std::env::args_os())
}
