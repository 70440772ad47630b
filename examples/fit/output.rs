//! The folder that `--out` fills.

use std::fs;
use std::path::{Path, PathBuf};

use symplecto::report::{self, Existing, Rendered};

use crate::Outcome;

const WEIGHTS: &str = "map.safetensors";
const PROGRAM: &str = "load.rs";

pub struct Output {
    folder: PathBuf,
    existing: Existing,
}

impl Output {
    /// Makes the folder. Call it before a long fit, so that no work is lost to a folder that will not do.
    pub fn prepare(folder: &Path, force: bool) -> Outcome<Self> {
        let output = Self {
            folder: folder.into(),
            existing: if force { Existing::Replace } else { Existing::Refuse },
        };
        output.check()?;
        fs::create_dir_all(folder)
            .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
        Ok(output)
    }

    fn check(&self) -> Outcome {
        let mut paths =
            [WEIGHTS, PROGRAM].into_iter().chain(report::FILES).map(|name| self.folder.join(name));
        match paths.find(|path| self.existing == Existing::Refuse && path.symlink_metadata().is_ok()) {
            Some(path) => {
                Err(format!("{} exists already: choose another folder, or add --force", path.display())
                    .into())
            }
            None => Ok(()),
        }
    }

    /// Writes the three results, and says where they are.
    pub fn write(
        &self,
        save: &dyn Fn(&Path) -> Outcome,
        page: &Rendered,
        n: usize,
        angles: &[usize],
    ) -> Outcome<String> {
        // Another run may have filled the folder during the fit.
        self.check()?;
        let (weights, program) = (self.folder.join(WEIGHTS), self.folder.join(PROGRAM));
        save(&weights)?;
        let text = loading_program(&weights.to_string_lossy(), n, angles);
        fs::write(&program, text).map_err(|error| format!("cannot write {}: {error}", program.display()))?;
        let page = page.write(&self.folder, self.existing)?;
        Ok(format!(
            "weights: {}\nloaded by: {}\nreport: {}",
            weights.display(),
            program.display(),
            page.display()
        ))
    }
}

fn loading_program(weights: &str, n: usize, angles: &[usize]) -> String {
    let angles: Vec<String> = angles.iter().map(|plane| format!("q{}", plane + 1)).collect();
    let attribute =
        if angles.is_empty() { String::new() } else { format!("#[angles({})]\n    ", angles.join(", ")) };
    let formula = crate::FORMULA.split_whitespace().collect::<Vec<_>>().join(" ");
    format!(
        r#"use symplecto::prelude::*;

symplectonet! {{
    {attribute}struct Map = {formula};
}}

fn main() -> Result<(), Box<dyn std::error::Error>> {{
    let map = Map::<f64, {n}>::load({weights:?})?;
    // Put in a state like those of the data, in its units: the positions, then the momenta.
    let start = State::new([0.0; {n}], [0.0; {n}]);
    for state in map.orbit(start).take(10) {{
        println!("{{state:?}}");
    }}
    Ok(())
}}
"#
    )
}
