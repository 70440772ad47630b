//! Reading data: its speed beside NumPy's, and its memory.
//!
//! `cargo bench --bench read` runs both parts, and `-- speed` or `-- memory` one. NumPy is timed if `python3`, or
//! the interpreter that `PYTHON` names, has it.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use symplecto::{Pairs, Trajectories};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const REPEATS: usize = 3;

#[derive(Clone, Copy)]
enum Form {
    /// Commas, and the shortest digits that keep each number.
    Csv,
    /// Commas and six decimals.
    Short,
    /// The default of `numpy.savetxt`.
    Savetxt,
    /// A thousand particles, turn by turn.
    Tracking,
    Npy,
}

impl Form {
    const ALL: [(&str, Self); 5] = [
        ("CSV, 17 digits", Self::Csv),
        ("CSV, 6 decimals", Self::Short),
        ("savetxt", Self::Savetxt),
        ("CSV, interleaved ids", Self::Tracking),
        (".npy", Self::Npy),
    ];

    /// Writes `rows` states with N = 2, and gives the count of numbers in the file.
    fn write(self, path: &Path, rows: usize) -> Outcome<usize> {
        let mut file = BufWriter::new(File::create(path)?);
        match self {
            Self::Csv | Self::Short => writeln!(file, "t,x,px,y,py")?,
            Self::Savetxt => writeln!(file, "# t x px y py")?,
            Self::Tracking => writeln!(file, "particle,turn,x,px,y,py")?,
            Self::Npy => {
                let fields = ["t", "x", "px", "y", "py"].map(|name| format!("('{name}', '<f8')")).join(", ");
                let header =
                    format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({rows},), }}\n");
                file.write_all(
                    &[b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
                        .concat(),
                )?;
            }
        }
        for row in 0..rows {
            let t = row as f64 / 30.0;
            let ((x, px), (y, py)) = (t.sin_cos(), (1.3 * t).sin_cos());
            match self {
                Self::Csv => writeln!(file, "{t},{x},{px},{y},{py}")?,
                Self::Short => writeln!(file, "{t:.6},{x:.6},{px:.6},{y:.6},{py:.6}")?,
                Self::Savetxt => writeln!(file, "{t:.18e} {x:.18e} {px:.18e} {y:.18e} {py:.18e}")?,
                Self::Tracking => {
                    writeln!(file, "{},{},{x:.9},{px:.9},{y:.9},{py:.9}", row % 1000, row / 1000)?
                }
                Self::Npy => file.write_all([t, x, px, y, py].map(f64::to_le_bytes).as_flattened())?,
            }
        }
        file.flush()?;
        Ok(rows * if matches!(self, Self::Tracking) { 6 } else { 5 })
    }

    /// NumPy's best time, if there is a Python that has it.
    fn numpy_seconds(self, path: &Path) -> Option<f64> {
        let call = match self {
            Self::Npy => "numpy.load(sys.argv[1])",
            Self::Savetxt => "numpy.loadtxt(sys.argv[1])",
            _ => "numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1)",
        };
        let script = format!(
            "import numpy, sys, timeit; print(min(timeit.repeat(lambda: {call}, number=1, repeat={REPEATS})))"
        );
        let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
        let output = Command::new(python).args(["-c", &script]).arg(path).output().ok()?;
        str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
    }
}

fn seconds(path: &Path) -> Outcome<f64> {
    (0..REPEATS).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        std::hint::black_box(Trajectories::<f64, 2>::read(path)?);
        Ok(best.min(start.elapsed().as_secs_f64()))
    })
}

fn speed(path: &Path) -> Outcome {
    println!("| File | 2,000 rows, ms | A million rows, s | NumPy, s | Ratio |\n|---|---|---|---|---|");
    for (name, form) in Form::ALL {
        form.write(path, 2000)?;
        let small = 1e3 * seconds(path)?;
        form.write(path, 1_000_000)?;
        let ours = seconds(path)?;
        let numpy =
            form.numpy_seconds(path).map_or("not found |".into(), |s| format!("{s:.3} | {:.2}", s / ours));
        println!("| {name} | {small:.2} | {ours:.3} | {numpy} |");
    }
    Ok(())
}

/// Each file is read by a process of its own, whose peak is then that of the reading alone.
fn memory(path: &Path) -> Outcome {
    println!(
        "| Ten million rows | As | Seconds | Peak memory over the file's numbers as f64 |\n|---|---|---|---|"
    );
    for (name, form) in [Form::ALL[1], Form::ALL[3], Form::ALL[4]] {
        let numbers = form.write(path, 10_000_000)?;
        for kind in ["trajectories", "pairs"] {
            let start = Instant::now();
            let child = Command::new(std::env::current_exe()?).args(["peak", kind]).arg(path).output()?;
            let seconds = start.elapsed().as_secs_f64();
            let bytes: f64 = str::from_utf8(&child.stdout)?
                .trim()
                .parse()
                .map_err(|_| String::from_utf8_lossy(&child.stderr).into_owned())?;
            println!("| {name} | {kind} | {seconds:.2} | {:.2} |", bytes / (8 * numbers) as f64);
        }
    }
    Ok(())
}

/// Reads the file, and prints the peak of resident memory as Linux gives it.
fn peak(kind: &str, path: &str) -> Outcome {
    let steps = if kind == "pairs" {
        Pairs::<f64, 2>::read(path)?.len()
    } else {
        Trajectories::<f64, 2>::read(path)?.steps()
    };
    std::hint::black_box(steps);
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    println!("{}", 1024 * line.trim_end_matches("kB").trim().parse::<u64>()?);
    Ok(())
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("rows");
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => speed(&path).and_then(|()| memory(&path)),
        ["speed"] => speed(&path),
        ["memory"] => memory(&path),
        ["peak", kind, path] => peak(kind, path),
        _ => Err("the argument is `speed`, `memory`, or none for both".into()),
    }
}
