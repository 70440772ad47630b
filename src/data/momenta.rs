//! Stand-ins for momenta that were not measured: the slopes of their positions.

use super::dataset::all_finite;
use super::{Dataset, Origin};
use crate::Real;
use crate::numerics::circle;
use crate::numerics::statistics::{NORMAL_MEDIAN, quantile};

/// A slope is taken over ever more rows until its noise is this share of its size,
const NOISE: f64 = 0.02;
/// unless twice as many leave less than this share of it.
const BLUNTED: f64 = 0.9;
/// The most rows on either side, and the rows on which their number is chosen.
const WIDEST: usize = 64;
const SURVEYED: usize = 2048;

impl<T: Real> Dataset<T> {
    /// Finds the momenta that most states lack, and sets them to 0, so that the states count as complete.
    pub(super) fn find_unmeasured(&mut self) {
        let n = self.planes;
        let (mut rows, mut missing) = (0, vec![0; n]);
        for z in self.states.chunks_exact(2 * n).filter(|z| all_finite(&z[..n])) {
            rows += 1;
            missing.iter_mut().zip(&z[n..]).for_each(|(count, p)| *count += usize::from(!p.is_finite()));
        }
        self.origin.unmeasured = (0..n).filter(|&plane| 2 * missing[plane] > rows).collect();
        for &plane in &self.origin.unmeasured {
            self.states[n + plane..].iter_mut().step_by(2 * n).for_each(|p| *p = T::zero());
        }
        self.origin.count(Origin::UNMEASURED, self.origin.unmeasured.len());
    }

    /// Sets each momentum that was not measured to its position's rate of change. Gives the most rows on either side
    /// that one was taken over.
    pub(crate) fn estimate_momenta(&mut self, angles: &[usize]) -> usize {
        let (n, mut widest) = (self.planes, 0);
        for plane in self.origin.unmeasured.clone() {
            let longest = (0..self.ends.len()).max_by_key(|&index| self.steps_of(index).len()).unwrap_or(0);
            let is_angle = angles.contains(&plane);
            let width = half_width(&self.course(longest, plane, is_angle));
            for index in 0..self.ends.len() {
                let (course, first) =
                    (self.course(index, plane, is_angle), self.steps_of(index).start + index);
                for row in 0..course.len() {
                    self.states[2 * n * (first + row) + n + plane] = T::of(slope(&course, row, width));
                }
            }
            widest = widest.max(width);
        }
        widest
    }

    /// The time that pair `i` takes, or 1 if the data do not say.
    pub(crate) fn duration(&self, i: usize) -> f64 {
        let own = self.origin.step_parameter.map(|index| self.parameters(i)[index].to_f64());
        own.or(self.origin.time_step).unwrap_or(1.0)
    }

    /// The times and the values of one position along a trajectory. An angle is unwrapped.
    fn course(&self, trajectory: usize, plane: usize, is_angle: bool) -> Vec<(f64, f64)> {
        let steps = self.steps_of(trajectory);
        let mut course = vec![(0.0, self.state(steps.start + trajectory)[plane].to_f64())];
        for i in steps {
            let ((time, last), next) =
                (course[course.len() - 1], self.state(i + trajectory + 1)[plane].to_f64());
            course.push((
                time + self.duration(i),
                if is_angle { last + circle::shortest(next - last) } else { next },
            ));
        }
        course
    }
}

/// The slope at `row` of the parabola that best fits the 2 `width` + 1 nearest points.
fn slope(course: &[(f64, f64)], row: usize, width: usize) -> f64 {
    let count = (2 * width + 1).min(course.len());
    let near = &course[row.saturating_sub(width).min(course.len() - count)..][..count];
    let centre = near.iter().map(|(t, _)| t).sum::<f64>() / count as f64;
    // With t from the centre, 1, t and t² − a t − b are orthogonal over the points.
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        near.iter().map(|(t, q)| term(t - centre, q - course[row].1)).sum::<f64>()
    };
    let spread = sum(&|t, _| t * t);
    let (a, b) = (sum(&|t, _| t * t * t) / spread, spread / count as f64);
    let bend = sum(&|t, q| q * (t * t - a * t - b)) / sum(&|t, _| (t * t - a * t - b).powi(2));
    let slope = sum(&|t, q| t * q) / spread
        + if count > 2 { bend * (2.0 * (course[row].0 - centre) - a) } else { 0.0 };
    if slope.is_finite() { slope } else { 0.0 }
}

/// How many rows on either side a slope should be taken over.
fn half_width(course: &[(f64, f64)]) -> usize {
    let course = &course[..course.len().min(SURVEYED)];
    let size = |values: &mut dyn Iterator<Item = f64>| quantile(values.map(f64::abs), 0.5) / NORMAL_MEDIAN;
    // Third differences of white noise have 20 times its variance, and next to nothing of a smooth motion.
    let noise =
        size(&mut course.windows(4).map(|q| q[3].1 - 3.0 * (q[2].1 - q[1].1) - q[0].1)) / 20f64.sqrt();
    let step = course[course.len() - 1].0 / (course.len() - 1) as f64;
    let of_noise = |m: usize| noise / step * (3.0 / (m * (m + 1) * (2 * m + 1)) as f64).sqrt();
    let of_motion = |m: usize| {
        let all = size(&mut (0..course.len()).map(|row| slope(course, row, m)));
        (all * all - (1.5 * of_noise(m)).powi(2)).max(0.0).sqrt()
    };
    let mut width = 1;
    while width < WIDEST.min(course.len() / 16) {
        let motion = of_motion(width);
        if of_noise(width) <= NOISE * motion || of_motion(2 * width) < BLUNTED * motion {
            break;
        }
        width *= 2;
    }
    width
}
