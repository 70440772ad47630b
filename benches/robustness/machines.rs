//! Tracking through real machines, as it was launched. docs/accuracy.md says what the folder holds.

use std::path::Path;

use symplecto::data::Reader;
use symplecto::prelude::*;
use symplecto::{DataError, Dataset};

use crate::systems::{fitted, mean, quantile, squared_errors};

const NETWORK: &str = "[Ridge(R); 96] o [pSh(G) o qSh(F); 3] where R: poly(5), F, G: quad";
const MACHINES: [&str; 5] = ["ebs_cell", "ebs_cell_6d", "lhc_turn", "ebs_turn", "ncsx"];

pub fn run(folder: &Path, names: &[&str]) -> Result<(), DataError> {
    for name in if names.is_empty() { &MACHINES } else { names } {
        let read = |part: &str| Reader::new().open(folder.join(format!("{name}.{part}.csv")))?.dataset();
        let (training, test): (Dataset, Dataset) = (read("train")?, read("test")?);
        let (net, report) = fitted(NETWORK, 0, &Fit::new(), &training);

        let column = |c: usize| Vec::from_iter((0..test.len()).map(|i| test.input(i)[c]));
        let spread = |x: Vec<f64>| (mean(x.iter().map(|x| x * x)) - mean(x).powi(2)).sqrt();
        let spreads = Vec::from_iter((0..2 * test.planes()).map(column).map(spread));
        let errors = Vec::from_iter(squared_errors(&net, &test, &spreads).into_iter().map(f64::sqrt));
        let inside = Vec::from_iter((0..test.len()).filter(|&i| report.region.contains_slice(test.input(i))));
        println!(
            "{name}\n{report}\ntest: relative error {:.1e} (median), {:.1e} (90%); {} of {} pairs are inside the region, and {} of those hold\n",
            quantile(&errors, 0.5),
            quantile(&errors, 0.9),
            inside.len(),
            test.len(),
            inside.iter().filter(|&&i| errors[i] < 1e-3).count(),
        );
    }
    Ok(())
}
