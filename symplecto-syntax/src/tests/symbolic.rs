use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::try_plan;
use crate::ast::Function;
use crate::plan::Term;
use crate::symbolic::{Derivatives, Leaf, Op, Program};

fn derivatives(formula: &str) -> Result<Derivatives, String> {
    let mut plan = try_plan("", &format!("= pSh(V) where V: formula({formula})"))?;
    let Term::Formula(formula) = plan.owners.remove(0).terms.remove(0) else { unreachable!() };
    Ok(formula.derivatives)
}

/// x, y, z and the trained constant k.
type Point = [f64; 4];
/// An expression's text, and its meaning in plain Rust.
type Random = (String, Box<dyn Fn(Point) -> f64>);

fn random(rng: &mut Xoshiro256PlusPlus, depth: u32) -> Random {
    if depth == 0 || rng.random_ratio(1, 8) {
        let (leaf, c) = (rng.random_range(0..5), [0.5, 1.0, 2.0, 3.0][rng.random_range(0..4)]);
        return match ["x", "y", "z", "k"].get(leaf) {
            Some(&name) => (name.to_owned(), Box::new(move |at| at[leaf])),
            None => (format!("{c:?}"), Box::new(move |_| c)),
        };
    }
    let ((a, f), (b, g)) = (random(rng, depth - 1), random(rng, depth - 1));
    let n = rng.random_range(-3..5);
    let r = [-1.5, -0.5, 0.3, 0.5, 2.5][rng.random_range(0..5)];
    macro_rules! case {
        ($text:literal, |$at:ident| $value:expr) => {
            (format!($text), Box::new(move |$at| $value))
        };
    }
    match rng.random_range(0..25) {
        0 | 1 => case!("({a} + {b})", |at| f(at) + g(at)),
        2 | 3 => case!("({a} - {b})", |at| f(at) - g(at)),
        4..=6 => case!("({a} * {b})", |at| f(at) * g(at)),
        7 | 8 => case!("({a} / {b})", |at| f(at) / g(at)),
        9 => case!("(-{a}^{n})", |at| -f(at).powi(n)),
        10 => case!("{a}.powf({r})", |at| f(at).powf(r)),
        11 => case!("({a}^{b})", |at| f(at).powf(g(at))),
        12 => case!("sqrt({a})", |at| f(at).sqrt()),
        13 => case!("exp({a})", |at| f(at).exp()),
        14 => case!("{a}.ln()", |at| f(at).ln()),
        15 => case!("sin({a})", |at| f(at).sin()),
        16 => case!("cos({a})", |at| f(at).cos()),
        17 => case!("tanh({a})", |at| f(at).tanh()),
        18 => case!("abs({a})", |at| f(at).abs()),
        19 => case!("atan({a})", |at| f(at).atan()),
        20 => case!("asin({a} / 4)", |at| (f(at) / 4.0).asin()),
        21 => case!("acos({a} / 4)", |at| (f(at) / 4.0).acos()),
        22 => case!("atan2({a}, 9 + {b})", |at| f(at).atan2(9.0 + g(at))),
        23 => {
            case!("sum(i in 1..=2, j in 0..i; [{a}, {b}][(j - i) % 2] * i)", |at| 2.0 * f(at) + 3.0 * g(at))
        }
        _ => case!("{{ let s = {a}; s * s - {b} * s }}", |at| f(at) * f(at) - g(at) * f(at)),
    }
}

fn run(program: &Program, at: Point, u: [f64; 3]) -> Vec<f64> {
    program.evaluate(|leaf| match leaf {
        Leaf::Input(i) => at[i],
        Leaf::Direction(i) => u[i],
        _ => at[3],
    })
}

/// A central difference, where two step sizes agree on it.
fn difference(f: &dyn Fn(Point) -> f64, at: Point, i: usize) -> Option<f64> {
    let shifted = |h: f64| f(std::array::from_fn(|j| if i == j { at[j] + h } else { at[j] }));
    let [coarse, fine] = [2e-5, 1e-5].map(|h| (shifted(h) - shifted(-h)) / (2.0 * h));
    ((coarse - fine).abs() < 1e-7 * (1.0 + fine.abs()) && f(at).abs() < 1e3).then_some(fine)
}

#[test]
fn random_expressions_match_finite_differences() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut compared = 0;
    for _ in 0..4000 {
        let (text, meaning) = random(&mut rng, 4);
        let f = move |at: Point| meaning(at) + at[3] * at[0].powi(5);
        let at: Point = std::array::from_fn(|_| rng.random_range(-1.0..2.0));
        let u: [f64; 3] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let Ok(derivatives) = derivatives(&format!("|[x, y, z]| {text} + k * x^5; k = 1")) else {
            // It has literal arithmetic such as ln(0), which the oracle meets too.
            continue;
        };
        let gradient = run(&derivatives.gradient, at, u);
        let Some(expected) = (0..3).map(|i| difference(&f, at, i)).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let close =
            |a: f64, b: f64| assert!((a - b).abs() < 1e-5 * (1.0 + b.abs()), "{text} at {at:?}: {a} ≠ {b}");
        close(run(&derivatives.value, at, u)[0], f(at));
        gradient.iter().zip(expected).for_each(|(&a, b)| close(a, b));

        let slope =
            |at: Point| run(&derivatives.gradient, at, u).iter().zip(u).map(|(g, u)| g * u).sum::<f64>();
        for (i, a) in run(&derivatives.pullback, at, u).into_iter().enumerate() {
            difference(&slope, at, i).into_iter().for_each(|b| close(a, b));
        }
        compared += 1;
    }
    assert!(compared > 2000, "only {compared} expressions were defined at their points");
}

/// Roots, divisions, and other arithmetic.
fn cost(program: &Program) -> [usize; 3] {
    let count = |is: fn(&Op) -> bool| program.ops.iter().filter(|op| is(op)).count();
    [
        count(|op| matches!(op, Op::Call(Function::Sqrt, _))),
        count(|op| matches!(op, Op::Div(..))),
        count(|op| matches!(op, Op::Add(..) | Op::Sub(..) | Op::Mul(..) | Op::Neg(_) | Op::Pow(..))),
    ]
}

#[test]
fn keplers_kick_is_as_tight_as_by_hand() {
    for potential in
        ["-1 / sqrt(x * x + y * y)", "-(x^2 + y^2)^-0.5", "{ let r = (x * x + y * y).sqrt(); -MU / r }"]
    {
        let kepler = derivatives(&format!("|[x, y]| {potential}")).unwrap();
        // r² takes three operations, 1/r² one, and each component two, since r³ overflows in SI units.
        assert_eq!(cost(&kepler.gradient), [1, 1, 8 + usize::from(potential.contains("MU"))], "{potential}");
        assert_eq!(cost(&kepler.pullback)[..2], [1, 1], "{potential}");
    }
}

#[test]
fn a_drift_costs_nothing() {
    assert_eq!(cost(&derivatives("|[x, y]| x * x / 2 + 0.5 * y^2").unwrap().gradient), [0, 0, 0]);
}

#[test]
fn simplification_keeps_signs_digits_and_range() {
    let force = |body: &str, x: f64| {
        run(&derivatives(&format!("|[x]| {body}")).unwrap().gradient, [x; 4], [0.0; 3])[0]
    };
    assert_eq!(force("sqrt(x * x)", -2.0), -1.0);
    assert_eq!(force("0.1 * (x - 1e15)^2", 1e15 + 1.0), 0.2);
    assert_eq!(force("x^3", 0.0), 0.0);
    assert!((force("(1e-30 / x)^12", 1e-30) / -12e30 - 1.0).abs() < 1e-14);
}
