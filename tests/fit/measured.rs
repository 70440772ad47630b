//! Data whose states are noisy or incomplete.

use symplecto::fit::{Composition, Grade, Report, Uncertainty};

use super::*;

symplectonet! {
    pub struct Swing = qSh(0.05 * T) o Damp(0.1 * g) o pSh(-0.1 * V) o qSh(0.05 * T)
    where T: each(|p| p * p / 8), V: each(|x| -k * cos(x); k = 12.0);

    struct Kick = Damp(0.1 * g) o pSh(-0.1 * V) where V: each(|x| -k * cos(x); k = 12.0);
}
type Y = State<f64, 1>;

const K: f64 = 16.0;

/// A step of 0.1 of a pendulum of mass 4.
pub fn swing(z: Y, g: f64) -> Y {
    let q = z[0] + 0.05 * z[1] / 4.0;
    let p = (z[1] - 0.1 * K * q.sin()) * (-0.1 * g).exp();
    Y::new([q + 0.05 * p / 4.0], [p])
}

pub fn motion(g: f64, rows: usize) -> Vec<Y> {
    std::iter::successors(Some(Y::new([1.2], [0.0])), |&z| Some(swing(z, g))).take(rows).collect()
}

/// With noise of `sigma` in the position, and eight times that in the momentum.
pub fn observed(states: &[Y], sigma: f64, seed: u64) -> Vec<Y> {
    let mut rng = rng(seed);
    states
        .iter()
        .map(|z| Y::new([z[0] + sigma * noise(&mut rng)], [z[1] + 8.0 * sigma * noise(&mut rng)]))
        .collect()
}

fn fit(states: &[Y]) -> Report {
    Swing::<f64, 1>::new(0).fit(&Trajectories::new([states]).unwrap()).unwrap()
}

/// How many standard errors k and g are from the truth.
fn deviations(report: &Report, g: f64) -> [f64; 2] {
    [("k", K), ("g", g)].map(|(name, truth)| match report.constant(name).unwrap() {
        symplecto::fit::Constant { value, uncertainty: Uncertainty::StandardError(error), .. } => {
            (value - truth) / error
        }
        _ => panic!("{report}"),
    })
}

fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    (values.iter().map(|x| x * x).sum::<f64>() / values.len() as f64).sqrt()
}

/// The rms error of one component of some flat states.
fn error(states: &[f64], truth: &[Y], c: usize) -> f64 {
    assert_eq!(states.len(), 2 * truth.len());
    rms(truth.iter().zip(states.chunks(2)).map(|(z, state)| state[c] - z[c]))
}

#[test]
fn noise_biases_no_constant_and_the_errors_match_the_scatter() {
    let truth = motion(0.02, 400);
    let reports = Vec::from_iter((0..20).map(|seed| fit(&observed(&truth, 0.04, seed))));
    let scatter = rms(reports.iter().flat_map(|report| deviations(report, 0.02)));
    assert!((0.65..1.35).contains(&scatter), "{scatter}");
    for report in reports {
        let denoised = report.denoised.as_ref().unwrap();
        assert!(
            report.grade == Grade::Holds && (report.constant("g").unwrap().value - 0.02).abs() < 2e-3,
            "{report}"
        );
        assert!(
            (denoised.noise[0] / 0.04 - 1.0).abs() < 0.15 && (denoised.noise[1] / 0.32 - 1.0).abs() < 0.15,
            "{report}"
        );
        assert!(denoised.window == 400 && error(&denoised.states, &truth, 0) < 0.008, "{report}");
    }
}

#[test]
fn errors_grow_with_the_scatter_under_correlated_noise() {
    let truth = motion(0.02, 600);
    let of_seed = |seed: u64| {
        let (mut rng, mut drift) = (rng(seed), 0.0);
        let states = observed(&truth, 0.02, !seed).into_iter().map(|z| {
            drift = 0.7 * drift + 0.02 * noise(&mut rng);
            Y::new([z[0] + drift], [f64::NAN])
        });
        deviations(&fit(&Vec::from_iter(states)), 0.02)
    };
    let scatter = rms((0..20).flat_map(of_seed));
    assert!((0.65..1.35).contains(&scatter), "{scatter}");
}

#[test]
fn positions_with_gaps_give_the_momenta_and_a_forecast() {
    let truth = motion(0.02, 700);
    let mut seen =
        Vec::from_iter(observed(&truth[..600], 0.01, 1).iter().map(|z| Y::new([z[0]], [f64::NAN])));
    [100..130, 400..401].into_iter().for_each(|gap| seen[gap].fill(Y::new([f64::NAN], [f64::NAN])));
    seen[250].q[0] = -999.0;
    let report = Fit::new()
        .forecast(100)
        .run(&mut Swing::<f64, 1>::new(0), &Trajectories::new([&seen]).unwrap())
        .unwrap();
    let denoised = report.denoised.as_ref().unwrap();
    assert!(denoised.window == 600 && denoised.noise[1].is_nan() && report.set_aside.len() == 2, "{report}");
    assert!(deviations(&report, 0.02).iter().all(|sigmas| sigmas.abs() < 3.5), "{report}");
    assert!(error(&denoised.states, &truth[..600], 1) < 0.02, "{report}");
    let forecast = denoised.forecast.as_ref().unwrap();
    let stated = rms(forecast.errors.iter().step_by(2).copied());
    assert!(stated < 0.003 && error(&forecast.states, &truth[599..], 0) < 3.0 * stated, "{stated}");
}

#[test]
fn the_band_of_a_forecast_matches_its_errors() {
    let truth = motion(0.02, 400);
    let at_the_end = |seed: u64| {
        let forecast = fit(&observed(&truth[..267], 0.03, seed)).denoised.unwrap().forecast.unwrap();
        [0, 1].map(|c| (forecast.states[266 + c] - truth[399][c]) / forecast.errors[266 + c])
    };
    let scatter = rms((0..20).flat_map(at_the_end));
    assert!((0.65..1.35).contains(&scatter), "{scatter}");
}

#[test]
fn noisy_pairs_invent_no_friction_in_any_order() {
    let truth = motion(0.0, 4000);
    let (inputs, targets) = (observed(&truth, 0.1, 1), observed(&truth, 0.1, 2));
    for (targets, within) in [(&targets, 0.05), (&inputs, 1e-4)] {
        let pairs =
            Pairs::collect((0..3999).map(|i| i * 17 % 3999).map(|i| (inputs[i], targets[i + 1]))).unwrap();
        let mut net = Swing::<f64, 1>::new(0);
        let report = net.fit(&pairs).unwrap();
        assert!(net.g().abs() < within && deviations(&report, 0.0)[1].abs() < 3.0, "{report}");
        assert_eq!(report.denoised.unwrap().states.len(), 2 * 3999);
    }
}

#[test]
fn exact_states_keep_plain_least_squares() {
    let mut rng = rng(3);
    let kicked = |&z: &Y| Some(swing(z, 0.1) + Y::new([0.002 * noise(&mut rng)], [0.1 * noise(&mut rng)]));
    let driven = Vec::from_iter(std::iter::successors(Some(Y::new([1.0], [0.0])), kicked).take(1000));
    assert!(fit(&driven).denoised.is_none() && fit(&motion(0.02, 200)).denoised.is_none());
}

#[test]
fn a_push_parts_the_windows() {
    let mut truth = motion(0.02, 300);
    let pushed = truth[299] + Y::new([0.0], [0.5]);
    truth.extend(std::iter::successors(Some(swing(pushed, 0.02)), |&z| Some(swing(z, 0.02))).take(500));
    let report = fit(&observed(&truth, 0.01, 0));
    assert!(deviations(&report, 0.02).iter().all(|sigmas| sigmas.abs() < 3.5), "{report}");
    assert!(error(&report.denoised.unwrap().states, &truth, 0) < 0.005);
}

struct Drift;

impl SymplecticMap<f64, 1> for Drift {
    fn forward(&self, z: Y) -> Y {
        Y::new(z.q + z.p * 0.0125, z.p)
    }
    fn inverse(&self, z: Y) -> Y {
        Y::new(z.q - z.p * 0.0125, z.p)
    }
}

#[test]
fn exact_steps_and_threads_change_nothing() {
    let data = Trajectories::new([observed(&motion(0.02, 600), 0.04, 0)]).unwrap();
    let [one, three] =
        [1, 3].map(|threads| Fit::new().threads(threads).run(&mut Swing::<f64, 1>::new(0), &data).unwrap());
    assert!(one.denoised.is_some() && (one.denoised, &one.constants) == (three.denoised, &three.constants));
    let mut kick = Kick::<f64, 1>::new(0);
    Fit::new()
        .run_composed(&mut kick, &Composition::new().exact(&Drift).network().exact(&Drift), &data)
        .unwrap();
    assert!((kick.k() - three.constants.iter().find(|c| c.name.ends_with('k')).unwrap().value).abs() < 1e-3);
}
