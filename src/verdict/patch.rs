//! Jacobians with errors, measured on a patch of the data.

use faer::{ColRef, Mat};

use super::polynomial::{Polynomials, highest_degree, terms};
use super::sample::{Sample, summary};
use crate::numerics::linear::{Cholesky, Matrix, eigen, gram, product};
use crate::numerics::statistics::{Summary, golden_fraction, median};

/// Jacobians measured in each patch.
pub(super) const PROBES: usize = 12;
/// Patches of each size below the whole.
const PATCHES: usize = 6;
/// Sizes of the central patch.
const CENTRAL: usize = 3;
/// The data do not fill a direction in which they fix a slope this many times worse than in the best one.
const THIN: f64 = 25.0;
/// A polynomial of this many terms can tell one curved orbit from a cloud.
const DISCERNING: usize = 45;
/// A linear combination of standardised columns with less spread is not magnified to fill a dimension.
const FLAT: f64 = 0.03;
/// The factor on the errors where the data fill fewer than 2N dimensions, and hide the misfit across them.
const OFF_SURFACE: f64 = 10.0;
/// No Jacobian is taken to be known better than this, so that a good integrator's output passes.
const FLOOR: f64 = 2e-5;

/// The map's derivative at one point, along the directions that the data fill, in the data's units.
pub(super) struct Probe {
    /// Deviations u, as columns. There are at least two.
    pub(super) directions: Matrix,
    /// Their images J u.
    pub(super) images: Matrix,
    /// The error of each entry of the images.
    pub(super) errors: Matrix,
    /// The size of those errors, relative to the patch.
    pub(super) uncertainty: f64,
    /// The size of J − 1, up to 1.
    pub(super) activity: f64,
    /// ln |det J| and its error, if there are 2N directions.
    pub(super) volume: Option<(f64, f64)>,
}

impl Probe {
    /// The growth of volume, in units of its error.
    pub(super) fn volume_score(&self) -> f64 {
        self.volume.map_or(0.0, |(growth, error)| growth / error)
    }
}

pub(super) struct Patch {
    pub(super) probes: Vec<Probe>,
    /// The number of directions that the inputs fill.
    pub(super) dimension: usize,
    /// The highest degree that the data support.
    pub(super) degree: usize,
}

/// The probes of a few patches with a quarter of the rows, then with a sixteenth, and so on; and those of the one
/// patch about the data's centre, where most maps are simplest, with a half, a quarter and so on.
/// A patch counts only if it fills the same `dimension` as the whole.
pub(super) fn finer_scales(sample: &Sample, dimension: usize) -> Vec<Vec<Probe>> {
    let all: Vec<_> = (0..sample.rows.len()).collect();
    let summaries =
        sample.arguments().map(|column| (column, Summary::robust(&sample.column(&all, column), 1e-14)));
    let summaries: Vec<_> = summaries.filter(|(_, summary)| summary.spread > 0.0).collect();
    let around = |centre: Option<&Vec<f64>>, size: usize| {
        let offset = |row: &[f64], &(c, Summary { mean, spread }): &(usize, Summary)| {
            sample.difference(c, row[c], centre.map_or(mean, |centre| centre[c])) / spread
        };
        let distance = |row: &Vec<f64>| summaries.iter().map(|c| offset(row, c).powi(2)).sum::<f64>();
        let distances: Vec<_> = sample.rows.iter().map(distance).collect();
        let mut nearest = all.clone();
        nearest.select_nth_unstable_by(size, |&a, &b| distances[a].total_cmp(&distances[b]));
        nearest[..size].sort_unstable();
        Patch::fit(sample, &nearest[..size])
            .filter(|patch| patch.dimension == dimension)
            .map_or(Vec::new(), |patch| patch.probes)
    };
    let sizes = |ratio: usize| {
        let sizes = std::iter::successors(Some(all.len() / ratio), move |size| Some(size / ratio));
        sizes.take_while(|&size| highest_degree(summaries.len(), size) >= Some(4))
    };
    let centre = |patch: usize| &sample.rows[(golden_fraction(patch) * all.len() as f64) as usize];
    let scattered =
        sizes(4).map(|size| (0..PATCHES).flat_map(|patch| around(Some(centre(patch)), size)).collect());
    scattered.chain(sizes(2).take(CENTRAL).map(|size| around(None, size))).collect()
}

/// Columns with mean 0 and spread 1, or all 0 where constant, and their former spreads.
fn standardise(sample: &Sample, rows: &[usize], columns: impl Iterator<Item = usize>) -> (Matrix, Vec<f64>) {
    let columns: Vec<_> = columns.map(|column| sample.column(rows, column)).collect();
    let (centres, spreads): (Vec<_>, Vec<_>) =
        columns.iter().map(|column| summary(column)).map(|found| (found.mean, found.spread)).unzip();
    let entry =
        |i: usize, j: usize| if spreads[j] > 0.0 { (columns[j][i] - centres[j]) / spreads[j] } else { 0.0 };
    (Mat::from_fn(rows.len(), columns.len(), entry), spreads)
}

impl Patch {
    pub(super) fn whole(sample: &Sample) -> Option<Self> {
        Self::fit(sample, &(0..sample.rows.len()).collect::<Vec<_>>())
    }

    fn fit(sample: &Sample, rows: &[usize]) -> Option<Self> {
        let size = 2 * sample.planes;
        let (inputs, input_spreads) = standardise(sample, rows, 0..size);
        let (targets, target_spreads) = standardise(sample, rows, size..2 * size);
        let (parameters, parameter_spreads) = standardise(sample, rows, sample.arguments().skip(size));

        // The variables are the inputs along their principal axes, then the parameters that vary.
        let (squares, principal) = eigen(&gram(inputs.as_ref()))?;
        let spread = |axis: usize| (squares[axis].max(0.0) / rows.len() as f64).sqrt();
        let kept: Vec<_> = (0..size).filter(|&axis| spread(axis) > 1e-6).collect();
        let varied: Vec<_> = (0..sample.parameters).filter(|&k| parameter_spreads[k] > 0.0).collect();
        let length = |a: usize| spread(kept[a]).max(FLAT);
        let along = product(inputs.as_ref(), principal.as_ref());
        let x = Mat::from_fn(rows.len(), kept.len() + varied.len(), |i, a| match a.checked_sub(kept.len()) {
            None => along[(i, kept[a])] / length(a),
            Some(k) => parameters[(i, varied[k])],
        });
        let degree = highest_degree(x.ncols(), rows.len())?;
        if kept.is_empty() {
            return Some(Self { probes: Vec::new(), dimension: 0, degree });
        }
        let model = Model {
            polynomials: Polynomials::fit(&x, &targets, degree)?,
            variables: x.ncols(),
            axes: Mat::from_fn(size, kept.len(), |i, a| principal[(i, kept[a])] * length(a)),
            input_spreads,
            target_spreads,
        };

        // A polynomial is least sure at the rim, so probe the inner half. A linear one has one Jacobian.
        let radii: Vec<f64> =
            (0..rows.len()).map(|i| (0..x.ncols()).map(|a| x[(i, a)].powi(2)).sum()).collect();
        let middle = median(radii.iter().copied())? * (1.0 + 1e-9);
        let inner: Vec<_> = (0..rows.len()).filter(|&i| radii[i] <= middle).collect();
        let places =
            (0..if degree == 1 { 1 } else { PROBES }).map(|k| golden_fraction(k) * inner.len() as f64);
        let places: Vec<_> = places.map(|place| inner[place as usize]).collect();
        let seen_at = |top: usize| {
            let slopes =
                places.iter().map(|&row| model.filled_slopes(row, top)).collect::<Option<Vec<_>>>()?;
            Some((
                top,
                median(slopes.iter().map(|(directions, _)| directions.ncols() as f64))? as usize,
                slopes,
            ))
        };
        // Several orbits are thin to a high degree, yet may fill the space as far as a lower one can see.
        let discerns = |&top: &usize| !sample.one_orbit && top >= 3 && terms(x.ncols(), top) >= DISCERNING;
        let mut seen = seen_at(degree)?;
        if seen.1 < kept.len() {
            let mut lower = (1..degree).rev().take_while(discerns).filter_map(seen_at);
            seen = lower.find(|lower| lower.1 == kept.len()).unwrap_or(seen);
        }
        let (degree, dimension, slopes) = seen;
        let usable = slopes.iter().filter(|(directions, _)| (2..=dimension).contains(&directions.ncols()));
        let at_degree = |lower: usize| {
            let probes: Vec<_> =
                usable.clone().map(|(u, slopes)| model.probe(u, slopes, lower, degree)).collect();
            Some((median(probes.iter().map(|probe| probe.uncertainty))?, probes))
        };
        let best = (1..=degree).filter_map(at_degree).min_by(|a, b| a.0.total_cmp(&b.0));
        Some(Self { probes: best.map(|best| best.1).unwrap_or_default(), dimension, degree })
    }
}

/// The polynomials of one patch, and the way from their variables back to the data's units.
struct Model {
    polynomials: Polynomials,
    variables: usize,
    /// A unit step in each variable of the state, in standardised inputs.
    axes: Matrix,
    input_spreads: Vec<f64>,
    target_spreads: Vec<f64>,
}

impl Model {
    /// The directions that the data fill at a row, and the slopes along them of the basis up to degree `top`.
    ///
    /// If the data lie on a surface, some polynomial nearly vanishes on them. Normalised over the data, it
    /// has a huge slope across the surface.
    fn filled_slopes(&self, row: usize, top: usize) -> Option<(Matrix, Matrix)> {
        let slopes = self.polynomials.slopes(row, self.axes.ncols());
        let slopes = slopes.subrows(0, terms(self.variables, top));
        let (squares, directions) = eigen(&gram(slopes))?;
        let filled =
            directions.subcols(0, squares.partition_point(|&square| square <= THIN * THIN * squares[0]));
        Some((product(self.axes.as_ref(), filled), product(slopes, filled)))
    }

    /// The probe of one degree. `directions` are in standardised inputs, and `images` in standardised targets.
    fn probe(&self, directions: &Matrix, slopes: &Matrix, degree: usize, top: usize) -> Probe {
        let (size, filled) = directions.shape();
        let images_at = |degree: usize| {
            let count = terms(self.variables, degree);
            product(self.polynomials.coefficients.subrows(0, count).transpose(), slopes.subrows(0, count))
        };
        let images = images_at(degree);
        let finer = images_at((degree + 2).min(top));
        let mut errors = self.errors(directions, slopes, degree, &images, &finer);
        if degree == top && degree > 1 {
            // With as many terms as the data have bunches, the fit passes through all and shows no misfit.
            let coarser = images_at(degree - 1);
            let next_step = |i: usize, a: usize| (images[(i, a)] - coarser[(i, a)]) / 2.0;
            errors = Mat::from_fn(size, filled, |i, a| errors[(i, a)].hypot(next_step(i, a)));
        }
        let ratios = self.target_spreads.iter().zip(&self.input_spreads).map(|(to, from)| (to / from).ln());
        let units = (filled == size).then(|| ratios.sum::<f64>());
        let volume = volume(directions, &images, &errors);
        // Noise that swamps the inputs makes any map seem to collapse volume, and leaves a small residual.
        let collapse = volume.map_or(f64::INFINITY, |(growth, _)| {
            (-4.0 * (growth + units.unwrap_or(0.0)) / filled as f64).exp()
        });
        let inflation = collapse.clamp(1.0, 1e12) * if filled == size { 1.0 } else { OFF_SURFACE };
        let errors = Mat::from_fn(size, filled, |i, a| inflation * errors[(i, a)]);
        let scaled = |m: &Matrix, spreads: &[f64]| Mat::from_fn(size, filled, |i, a| m[(i, a)] * spreads[i]);
        let moved = Mat::from_fn(size, filled, |i, a| {
            let (from, to) = (self.input_spreads[i], self.target_spreads[i]);
            if to > 0.0 { images[(i, a)] - directions[(i, a)] * from / to } else { 0.0 }
        });
        Probe {
            uncertainty: errors.norm_l2() / directions.norm_l2(),
            activity: (moved.norm_l2() / directions.norm_l2()).clamp(1e-3, 1.0),
            volume: volume.zip(units).map(|((growth, error), units)| (growth + units, inflation * error)),
            directions: scaled(directions, &self.input_spreads),
            images: scaled(&images, &self.target_spreads),
            errors: scaled(&errors, &self.target_spreads),
        }
    }

    /// Four errors in quadrature: noise, misfit, the change on to `finer` images, and noise in the inputs.
    fn errors(
        &self,
        directions: &Matrix,
        slopes: &Matrix,
        degree: usize,
        images: &Matrix,
        finer: &Matrix,
    ) -> Matrix {
        let count = terms(self.variables, degree);
        let scatter = &self.polynomials.scatter[degree];
        // Two degrees on, since a map may lack the even or the odd ones. At the top, all may be misfit.
        let noise =
            |i: usize| self.polynomials.scatter.get(degree + 2).map_or(0.0, |finer| finer[i].variance);
        let largest = scatter.iter().map(|scatter| scatter.variance).fold(0.0, f64::max);
        let stretch = (images.squared_norm_l2() / directions.squared_norm_l2()).max(1.0);
        // Noise counts for more along an axis on which the data are narrow.
        let narrowness = |a: usize| {
            let along = |axis: ColRef<f64>| {
                axis.iter().zip(directions.col(a).iter()).map(|(x, u)| x * u).sum::<f64>()
            };
            self.axes.col_iter().map(|axis| along(axis).powi(2) / axis.squared_norm_l2().powi(3)).sum::<f64>()
        };
        let narrowness: Vec<_> = (0..directions.ncols()).map(narrowness).collect();
        let leverages: Vec<_> =
            slopes.subrows(0, count).col_iter().map(|slope| slope.squared_norm_l2()).collect();
        Mat::from_fn(images.nrows(), images.ncols(), |i, a| {
            let (variance, leverage) = (scatter[i].variance, leverages[a]);
            // The mean squared slope of a polynomial of unit size, which stands for the terms left out.
            let steepness = leverage * (self.variables + 1) as f64 / count as f64;
            let random = variance * leverage / scatter[i].independent;
            let misfit = (variance - noise(i)).max(0.0) * steepness;
            let change = (images[(i, a)] - finer[(i, a)]).powi(2);
            // Noise of variance σ² in an input flattens a fitted slope by about σ² times the steepness.
            let flattening = variance * largest * stretch * narrowness[a] * steepness * steepness;
            (random + misfit + change + flattening + (FLOOR * images[(i, a)]).powi(2)).sqrt()
        })
    }
}

/// The logarithm of the growth in volume from `directions` to `images`, and its error: δ ln det A = tr(A⁺ δA).
fn volume(directions: &Matrix, images: &Matrix, errors: &Matrix) -> Option<(f64, f64)> {
    let (before, after) = (Cholesky::new(gram(directions.as_ref()))?, Cholesky::new(gram(images.as_ref()))?);
    let inverse = after.solve(images.transpose().to_owned());
    let (size, filled) = images.shape();
    // Flattening errs the same way in every direction, so directions add linearly.
    let along = |a: usize| (0..size).map(|i| (inverse[(a, i)] * errors[(i, a)]).powi(2)).sum::<f64>().sqrt();
    Some((after.log_determinant() - before.log_determinant(), (0..filled).map(along).sum()))
}
