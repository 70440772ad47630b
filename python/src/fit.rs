//! Fits to data and to functions, and what they found.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use symplecto::fit::{Report, Tracker, Uncertainty};
use symplecto::report::{Existing, Page, Rendered};
use symplecto::{Dataset, DynNetwork, Fit};

use crate::data::Data;
use crate::network::Network;
use crate::work::{self, Caller, Threads};
use crate::{buffer, errors};

/// Those of a [`Fit`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    seed: u64,
    time_limit: Option<f64>,
    iterations: Option<usize>,
    tolerance: Option<f64>,
    effort: Option<f64>,
    sample_weights: Option<Vec<f64>>,
    friction: Option<bool>,
    forecast: Option<usize>,
    freeze: Vec<String>,
    threads: Threads,
}

impl Settings {
    fn run<R: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(Fit<'_>, &Caller<'_>) -> R + Send,
    ) -> PyResult<R> {
        let time = self.time_limit.filter(|limit| *limit != f64::INFINITY).map(Duration::try_from_secs_f64);
        let time = time.transpose().map_err(|error| errors::value(format_args!("time_limit: {error}")))?;
        work::in_pool(py, self.threads, f64::INFINITY, |caller| {
            let (stop, mut fit) = (caller.stop, Fit::new().seed(self.seed));
            fit = time.into_iter().fold(fit, Fit::time_limit);
            fit = self.iterations.into_iter().fold(fit, Fit::iterations);
            fit = self.tolerance.into_iter().fold(fit, Fit::relative_tolerance);
            fit = self.effort.into_iter().fold(fit, Fit::effort);
            fit = self.sample_weights.iter().fold(fit, |fit, weights| fit.sample_weights(weights));
            fit = self.friction.into_iter().fold(fit, Fit::friction);
            fit = self.forecast.into_iter().fold(fit, Fit::forecast);
            fit = self.freeze.into_iter().fold(fit, Fit::freeze);
            let go_on =
                |_: &_| if work::is_set(stop) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
            work(fit.callback(go_on), caller)
        })
    }
}

#[pyclass(frozen, module = "symplecto._native")]
pub struct Outcome {
    net: DynNetwork,
    report: Report,
    data: Arc<Dataset>,
}

impl Outcome {
    fn page<R: Send>(&self, py: Python<'_>, take: impl FnOnce(Rendered<'_>) -> R + Send) -> PyResult<R> {
        let render = || Page::new(&self.net, &*self.data).fit(&self.report).render();
        work::in_pool(py, None, f64::INFINITY, |_| take(render()))
    }
}

#[pymethods]
impl Outcome {
    fn network(&self) -> Network {
        Network::of(self.net.clone(), Some(self.report.record()))
    }

    fn data(&self) -> Data {
        Data(self.data.clone())
    }

    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (report, findings) = (&self.report, PyDict::new(py));
        let constants = report.constants.iter().map(|constant| {
            let error = match constant.uncertainty {
                Uncertainty::StandardError(error) => error,
                Uncertainty::Frozen => 0.0,
                Uncertainty::NotIdentifiable => f64::INFINITY,
                Uncertainty::NotEstimated => f64::NAN,
            };
            (&constant.name, constant.value, error)
        });
        findings.set_item("constants", Vec::from_iter(constants))?;
        findings.set_item("text", report.to_string())?;
        findings.set_item("grade", report.grade.to_string())?;
        findings.set_item(
            "diagnosis",
            report.diagnosis.as_ref().map(|cause| format!("{cause}. {}", cause.cure())),
        )?;
        findings.set_item("training_error", report.training_error)?;
        findings.set_item("validation_error", report.validation_error)?;
        findings.set_item("relative_errors", report.accuracy.quarters)?;
        findings.set_item("set_aside", &report.set_aside)?;
        findings.set_item("iterations", report.iterations)?;
        findings.set_item("seconds", report.elapsed.as_secs_f64())?;
        let denoised = report.denoised.as_ref();
        let forecast = denoised.and_then(|denoised| denoised.forecast.as_ref());
        findings.set_item("denoised", denoised.map(|found| buffer::bytes(py, &found.states)).transpose()?)?;
        findings.set_item("noise", denoised.map(|found| &found.noise))?;
        findings.set_item("forecast", forecast.map(|forecast| (&forecast.states, &forecast.errors)))?;
        Ok(findings)
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.page(py, |page| page.html().to_owned())
    }

    fn write(&self, py: Python<'_>, folder: PathBuf, replace: bool) -> PyResult<PathBuf> {
        let existing = if replace { Existing::Replace } else { Existing::Refuse };
        self.page(py, |page| page.write(folder, existing))?.map_err(errors::report)
    }
}

#[pyfunction]
pub fn fit(py: Python<'_>, data: &Data, network: Option<&Network>, settings: Settings) -> PyResult<Outcome> {
    let fitted = settings.run(py, |fit, _| match network.map(|network| DynNetwork::clone(&network.net)) {
        Some(mut net) => fit.run(&mut net, &*data.0).map(|report| (net, report)),
        None => fit.map(&data.0),
    });
    let (net, report) = fitted?.map_err(errors::fit)?;
    Ok(Outcome { net, report, data: data.0.clone() })
}

/// Those of a [`Tracker`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Sampling {
    planes: usize,
    angles: Vec<usize>,
    samples: Option<usize>,
    turns: Option<usize>,
}

/// The whole, each distinct segment with its places, and the count of evaluations.
type Learned = (Outcome, Vec<(Outcome, Vec<usize>)>, usize);

#[pyfunction]
pub fn learn(
    steps: Vec<Py<PyAny>>,
    starts: &Bound<'_, PyAny>,
    network: Option<&Network>,
    sampling: Sampling,
    settings: Settings,
) -> PyResult<Learned> {
    let (py, starts) = (starts.py(), buffer::numbers(starts)?);
    let steps = Vec::from_iter(steps.into_iter().map(Arc::new));
    let learned = settings.run(py, |fit, caller| {
        let mut tracker = Tracker::new(sampling.planes).angles(&sampling.angles);
        tracker = sampling.samples.into_iter().fold(tracker, Tracker::samples);
        tracker = sampling.turns.into_iter().fold(tracker, Tracker::turns);
        tracker = network
            .map(|network| DynNetwork::clone(&network.net))
            .into_iter()
            .fold(tracker, Tracker::network);
        for step in &steps {
            tracker = tracker.segment(move |states| {
                let (step, inputs) = (step.clone(), states.to_vec());
                let images = caller
                    .run(move |py| buffer::numbers(&step.bind(py).call1((buffer::bytes(py, &inputs)?,))?))?;
                crate::batch::check(&images, 1, states.len())?;
                states.copy_from_slice(&images);
                Ok(())
            });
        }
        fit.learn(tracker, &starts)
    });
    let learned = learned?.map_err(errors::learn)?;
    let outcome = |net, report, data| Outcome { net, report, data: Arc::new(data) };
    let segments =
        learned.segments.into_iter().map(|part| (outcome(part.map, part.report, part.data), part.places));
    Ok((outcome(learned.map, learned.report, learned.data), segments.collect(), learned.evaluations))
}
