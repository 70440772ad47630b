//! The solvers alone, on textbook problems from Moré, Garbow and Hillstrom (1981) and on linear ones.

use super::*;
use crate::numerics::linear::{Cholesky, dot, gram};

/// One residual to a sample. Its derivatives are central differences.
struct Textbook<F>(F);

impl<F: Fn(&[f64]) -> Vec<f64>> LeastSquares for Textbook<F> {
    fn width(&self) -> usize {
        1
    }

    fn residuals(&self, x: &[f64]) -> Vec<f64> {
        self.0(x)
    }

    fn jacobian(&self, x: &[f64], factors: &[f64], jacobian: &mut RowMajor) {
        let at = |j: usize, h: f64| {
            self.0(&Vec::from_iter(x.iter().zip(0..).map(|(x, k)| x + h * f64::from(j == k))))
        };
        let columns = Vec::from_iter((0..x.len()).map(|j| (at(j, 1e-6), at(j, -1e-6))));
        let row = |(i, &factor): (usize, &f64)| {
            columns.iter().map(
                move |(above, below)| if factor == 0.0 { 0.0 } else { factor * (above[i] - below[i]) / 2e-6 },
            )
        };
        *jacobian =
            RowMajor { numbers: factors.iter().enumerate().flat_map(row).collect(), columns: x.len() };
    }

    fn pullback(&self, x: &[f64], cotangent: &[f64]) -> Vec<f64> {
        let mut jacobian = RowMajor::default();
        self.jacobian(x, cotangent, &mut jacobian);
        jacobian.transposed_times(&vec![1.0; cotangent.len()])
    }
}

struct Setting {
    alpha: f64,
    loss: RobustLoss,
    /// One in so many samples gives the curvature.
    thinning: usize,
}

const PLAIN: Setting = Setting { alpha: 0.0, loss: RobustLoss::SQUARES, thinning: 1 };

/// Each solver's minimum from `start`, under a prior about 0.
fn minima(residuals: impl Fn(&[f64]) -> Vec<f64>, start: &[f64], setting: Setting) -> [Vec<f64>; 2] {
    let weights = &vec![1.0; residuals(start).len()];
    let prior = &Prior { alpha: setting.alpha, centre: vec![Some(0.0); start.len()] };
    let (problem, curvature_samples) = (&Textbook(residuals), weights.len() / setting.thinning);
    let objective =
        Objective { problem, weights, loss: setting.loss, prior, curvature_samples, pulls_back: false };
    [&mut Marquardt::new(12) as &mut dyn Solver, &mut Lbfgs::default()].map(|solver| {
        let mut x = start.to_vec();
        (0..200).find(|_| !solver.iterate(&objective, &mut x).moved);
        x
    })
}

#[track_caller]
fn assert_at(minima: [Vec<f64>; 2], expected: &[f64], tolerance: f64) {
    for x in minima {
        assert!(x.iter().zip(expected).all(|(x, e)| (x - e).abs() < tolerance), "{x:?} is not {expected:?}");
    }
}

fn rosenbrock(x: &[f64]) -> Vec<f64> {
    vec![10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]
}

#[test]
fn both_solvers_reach_the_known_minima() {
    assert_at(minima(rosenbrock, &[-1.2, 1.0], PLAIN), &[1.0, 1.0], 1e-8);
    let beale = |x: &[f64]| {
        [1.5, 2.25, 2.625].iter().zip(1..).map(|(y, i)| y - x[0] * (1.0 - x[1].powi(i))).collect()
    };
    assert_at(minima(beale, &[1.0, 0.9], PLAIN), &[3.0, 0.5], 1e-7);
    // Its Jacobian is singular at the minimum.
    let powell = |x: &[f64]| {
        let squares = [(x[1] - 2.0 * x[2]).powi(2), 10f64.sqrt() * (x[0] - x[3]).powi(2)];
        vec![x[0] + 10.0 * x[1], 5f64.sqrt() * (x[2] - x[3]), squares[0], squares[1]]
    };
    assert_at(minima(powell, &[3.0, -1.0, 0.0, 1.0], PLAIN), &[0.0; 4], 1e-4);
    // Its residuals do not vanish.
    let jennrich = |x: &[f64]| {
        (1..=10).map(f64::from).map(|i| 2.0 + 2.0 * i - (i * x[0]).exp() - (i * x[1]).exp()).collect()
    };
    assert_at(minima(jennrich, &[0.3, 0.4], PLAIN), &[0.2578; 2], 1e-3);
}

#[test]
fn corrections_follow_a_narrow_valley_in_fewer_iterations() {
    let problem = &Textbook(|x: &[f64]| vec![1e4 * (x[1] - x[0] * x[0]), 1.0 - x[0]]);
    let prior = &Prior { alpha: 0.0, centre: vec![None; 2] };
    let objective = Objective {
        problem,
        weights: &[1.0; 2],
        loss: RobustLoss::SQUARES,
        prior,
        curvature_samples: 2,
        pulls_back: false,
    };
    let [plain, corrected] = [1, 12].map(|corrections| {
        let (mut solver, mut x) = (Marquardt::new(corrections), vec![-1.2, 1.0]);
        (0..10_000).position(|_| square(&solver.iterate(&objective, &mut x).residuals) < 1e-16).unwrap()
    });
    assert!(4 * corrected < plain, "{corrected} beside {plain}");
}

/// The plain iteration diverges, since 1 − A has eigenvalues of −2 and −4.
#[test]
fn anderson_solves_three_linear_equations_in_four_iterations() {
    let (mut anderson, mut x) = (anderson::Anderson::default(), vec![0.0; 3]);
    for _ in 0..4 {
        let gradient = vec![3.0 * x[0] + x[1] - 5.0, 5.0 * x[1] + x[2] - 13.0, 0.5 * x[2] - 1.5];
        let next = x.iter().zip(&gradient).map(|(x, g)| x - g).collect();
        x = anderson.next(anderson::Iterate { correction: gradient.clone(), gradient, next });
    }
    assert_at([x.clone(), x], &[1.0, 2.0, 3.0], 1e-9);
}

/// With more unknowns than residuals Levenberg–Marquardt factors J Jᵀ, and with fewer JᵀJ.
#[test]
fn the_primal_and_the_dual_form_solve_ridge_regression() {
    for (rows, columns, thinning) in [(5, 12, 1), (12, 5, 1), (400, 5, 4)] {
        let a = faer::Mat::from_fn(rows, columns, |i, j| ((i * 7 + j * j + i * j * j) as f64).sin());
        let y = Vec::from_iter((0..rows).map(|i| (i as f64).cos()));
        let mut normal = gram(a.as_ref());
        (0..columns).for_each(|j| normal[(j, j)] += 0.3);
        let expected = Cholesky::new(normal)
            .unwrap()
            .solve_vector((0..columns).map(|j| dot(a.col_as_slice(j), &y)).collect());
        let residuals = |x: &[f64]| {
            (0..rows).map(|i| (0..columns).map(|j| a[(i, j)] * x[j]).sum::<f64>() - y[i]).collect()
        };
        assert_at(
            minima(residuals, &vec![1.0; columns], Setting { alpha: 0.3, thinning, ..PLAIN }),
            &expected,
            1e-6,
        );
    }
}

#[test]
fn the_robust_loss_fits_a_line_past_glitches_and_nan() {
    let spoilt =
        |i: u8| [(3, 0.5), (9, -40.0), (15, f64::NAN)].iter().find(|bad| bad.0 == i).map_or(0.0, |bad| bad.1);
    let line =
        |x: &[f64]| (0..20).map(|i| (x[0] - 1.0) + (x[1] - 2.0) * f64::from(i) / 20.0 + spoilt(i)).collect();
    assert_at(
        minima(line, &[0.8, 2.3], Setting { loss: RobustLoss::new(1e-6, 1.0), ..PLAIN }),
        &[1.0, 2.0],
        1e-5,
    );
}

#[test]
fn column_squares_are_those_of_the_jacobian() {
    let squares = column_squares(&Textbook(rosenbrock), &[0.0, 0.0], &[2.0, 3.0]);
    assert!((squares[0] - 9.0).abs() < 1e-6 && (squares[1] - 400.0).abs() < 1e-6, "{squares:?}");
}
