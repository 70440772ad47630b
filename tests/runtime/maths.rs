//! The stated error bounds of the elementary functions, against the standard library in f64.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::Real;
use symplecto_runtime::probe::{Function, evaluate};

/// Every scale from subnormal to the largest, more densely where the functions bend, and the special values.
fn arguments<T: Real>() -> Vec<T> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let decades = if size_of::<T>() == 4 { -45.0..38.5 } else { -323.0..308.2 };
    let mut all = vec![0.0, 1.0, PI, 3.0 * PI, f64::INFINITY, f64::NAN];
    for _ in 0..10_000 {
        all.push(10f64.powf(rng.random_range(decades.clone())));
        all.extend([1.0, 4.0, 25.0, 110.0, 760.0, 8000.0].map(|size| rng.random_range(0.0..size)));
    }
    all.into_iter().flat_map(|x| [T::of(x), T::of(-x)]).collect()
}

/// `allowed` gives the error in units of ε, from the argument and the true value.
fn check<T: Real>(function: Function, exact: fn(f64) -> f64, allowed: fn(f64, f64) -> f64) {
    let (arguments, tiniest) = (arguments::<T>(), T::from_pattern(1).to_f64());
    let mut values = arguments.clone();
    evaluate(function, &mut values);
    for (x, found) in arguments.into_iter().zip(values).map(|(x, found)| (x.to_f64(), found.to_f64())) {
        let (exact, rounded) = (exact(x), T::of(exact(x)).to_f64());
        let fine = if rounded.is_finite() {
            (found - exact).abs() <= allowed(x, exact) * T::EPSILON + tiniest
        } else {
            found == rounded || found.is_nan() && rounded.is_nan()
        };
        assert!(fine, "{function:?}({x:e}) is {found:e}, not {exact:e}");
    }
}

fn bounds_hold<T: Real>() {
    let trigonometric = |x: f64, _| match x.abs() {
        ..=8000.0 => 2.0,
        x if x * T::EPSILON < 0.5 => x,
        _ => 2.0 / T::EPSILON,
    };
    check::<T>(Function::Exp, f64::exp, |_, y| 2.0 * y);
    check::<T>(Function::Ln, f64::ln, |_, y| 3.0 * y.abs());
    let saturated = |x: f64, y: f64| if x.abs() > 20.0 { 0.0 } else { 4.0 * y.abs() };
    check::<T>(Function::Tanh, f64::tanh, saturated);
    check::<T>(Function::Sin, f64::sin, trigonometric);
    check::<T>(Function::Cos, f64::cos, trigonometric);
    macro_rules! angles {
        ($($x:expr),*) => {$(check::<T>(Function::Atan2($x), |y| y.atan2($x), |_, angle| 4.0 * angle.abs());)*};
    }
    angles!(1.0, -1.0, 0.0, -0.0, 3.0, -1024.0, f64::INFINITY, f64::NAN);
    check::<T>(Function::Sigmoid, |x| 1.0 / (1.0 + (-x).exp()), |_, _| 2.0);
    check::<T>(
        Function::Softplus,
        |x| x.clamp(0.0, f64::INFINITY) + (-x.abs()).exp().ln_1p(),
        |_, y| 3.0 * y.max(1.0),
    );

    let arguments = Vec::from_iter(arguments::<T>().into_iter().filter(|x| x.is_finite()));
    let [sines, cosines, wrapped] = [Function::Sin, Function::Cos, Function::Wrap].map(|function| {
        let mut values = arguments.clone();
        evaluate(function, &mut values);
        values
    });
    for (i, &x) in arguments.iter().enumerate() {
        assert!(
            (sines[i].hypot(cosines[i]).to_f64() - 1.0).abs() <= 2.0 * T::EPSILON,
            "{x:e} is off the circle"
        );
        assert!(-T::pi() <= wrapped[i] && wrapped[i] < T::pi(), "{x:e} wraps to {:e}", wrapped[i]);
        assert!(x.abs() >= T::pi() || wrapped[i] == x, "{x:e} was in range");
        let turns = (x.to_f64() - wrapped[i].to_f64()) / TAU;
        assert!(
            (turns - turns.round()).abs() <= T::EPSILON * x.abs().to_f64().max(1.0),
            "{x:e} lost a fraction of a turn"
        );
    }
}

#[test]
fn error_bounds_hold() {
    crate::support::on_every_instruction_set(|| {
        bounds_hold::<f32>();
        bounds_hold::<f64>();
    });
}
