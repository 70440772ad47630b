//! The parted products and solves, beside plain sums.

use super::*;
use crate::numerics::statistics::golden_fraction;

fn jacobian(rows: usize, columns: usize) -> RowMajor {
    RowMajor {
        numbers: (0..rows * columns).map(|i| (golden_fraction(i).powi(2) * 1e9).sin()).collect(),
        columns,
    }
}

#[track_caller]
fn assert_near(ours: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), expected.len());
    assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance));
}

#[test]
fn the_gram_matrix_is_the_plain_sum_in_both_forms() {
    let mut gram = Gram::default();
    for (rows, columns, dual) in
        [(700, 61, false), (1, 1, false), (50_000, 3, false), (29, 530, true), (9, 24, false)]
    {
        let j = jacobian(rows, columns);
        gram.form(&j, dual);
        let a = if dual { j.view(&j.numbers) } else { j.view(&j.numbers).transpose() };
        for (i, k) in (0..a.nrows()).flat_map(|i| (0..=i).map(move |k| (i, k))) {
            let sum: f64 = (0..a.ncols()).map(|t| a[(i, t)] * a[(k, t)]).sum();
            assert_near(&[gram.column(k)[i - k]], &[sum], 1e-13 * a.ncols() as f64);
        }
    }
}

#[test]
fn large_factors_solve_their_equations_with_the_same_bits_on_any_threads() {
    let (j, b) = (jacobian(700, 613), Vec::from_iter((0..613).map(golden_fraction)));
    let solutions = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut gram = Gram::default();
            gram.form(&j, false);
            let (mut refined, mut factors) =
                (Refined::default(), [gram.factor(|_| 0.5).unwrap(), Cholesky::default()]);
            assert!(refined.form(&j, &gram) && refined.refactor(0.5, &mut factors[1]));
            let unit = factors[0].solve_vector((0..613).map(|i| f64::from(i == 300)).collect());
            assert_near(&factors[1].inverse_diagonal()[300..301], &unit[300..301], 1e-9);
            factors.map(|factor| factor.solve_vector(b.clone()))
        })
    };
    assert_eq!(solutions(1), solutions(3));
    for x in solutions(2) {
        let mut image = j.transposed_times(&j.times(&x));
        add_scaled(&mut image, 0.5, &x);
        assert_near(&image, &b, 1e-8);
    }
}
