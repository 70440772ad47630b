//! How the score of a start has fallen, and whether more work is likely to pay.

/// The iterations that a start always gets after its last gain of 1%, and after it came within twice its score.
const FLAT: usize = 32;
const SLOW: usize = 20;
/// Nobody waits for this much work, about a sixth of a second, so it is not worth saving.
pub const TRIFLE: f64 = 0.3;

#[derive(Clone)]
pub struct Descent {
    /// The work so far and the least score, at the start and after each iteration.
    history: Vec<(f64, f64)>,
    /// The iteration and score of the last gain of 1%.
    gain: (usize, f64),
    /// The last iteration at which the start was given something new to learn.
    renewed: usize,
}

impl Descent {
    pub fn new(score: f64) -> Self {
        Self { history: vec![(0.0, score)], gain: (0, score), renewed: 0 }
    }

    /// The iteration, the work and the least score.
    fn now(&self) -> (usize, f64, f64) {
        let last = self.history.len() - 1;
        (last, self.history[last].0, self.history[last].1)
    }

    pub fn record(&mut self, score: f64, work: f64) {
        let (iteration, done, least) = self.now();
        self.history.push((done + work, least.min(score)));
        if score < 0.99 * self.gain.1 {
            self.gain = (iteration + 1, score);
        }
    }

    /// Gives the start time to learn from new samples or a new horizon.
    pub fn renew(&mut self) {
        self.renewed = self.now().0;
    }

    /// The score of some `iterations` ago, over the present one.
    pub fn fall(&self, iterations: usize) -> f64 {
        let (iteration, _, least) = self.now();
        self.history[iteration.saturating_sub(iterations)].1 / least
    }

    /// Whether the score has not fallen by 1% in the last third of the iterations.
    pub fn is_flat(&self) -> bool {
        let iteration = self.now().0;
        iteration - self.gain.0.max(self.renewed) > (iteration / 3).max(FLAT)
    }

    /// Whether the work since the score came within twice its present value is over `patience` times the work before.
    pub fn is_slow(&self, patience: f64) -> bool {
        let (iteration, done, least) = self.now();
        let near = self.history.partition_point(|&(_, score)| score > 2.0 * least).min(iteration);
        iteration - near.max(self.renewed) > SLOW
            && done > ((1.0 + patience) * self.history[near].0).max(TRIFLE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first iteration at which scores of this course are flat, and at which they are slow.
    fn ends(score: impl Fn(f64) -> f64) -> [Option<u32>; 2] {
        [Descent::is_flat, |descent: &Descent| descent.is_slow(0.6)].map(|has_ended| {
            let mut descent = Descent::new(score(0.0));
            (1..1000).find(|&i| {
                descent.record(score(f64::from(i)), 1.0);
                has_ended(&descent)
            })
        })
    }

    #[test]
    fn a_steady_fall_goes_on_and_a_creeping_one_is_slow_but_not_flat() {
        assert_eq!(ends(|i| (1.0 + i).powi(-2)), [None, None]);
        assert_eq!(ends(|i| 0.1f64.powf(i.min(100.0))), [Some(151), Some(161)]);
        assert!(matches!(ends(|i| 0.1f64.powf(i.min(100.0)) / (1.0 + i).sqrt()), [None, Some(161)]));
    }
}
