//! The report: one HTML page, its figures as SVG, and the residuals as CSV.

mod forecast;
mod html;
mod motion;
mod pictures;
mod region;
mod residuals;
mod rollout;
mod structure;
mod subject;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use html::Section;
use subject::{Invariant, Subject};

use super::files::{self, Contents, Existing, WriteError};
use crate::data::Data;
use crate::fit::Report;
use crate::model::AsModel;
use crate::verdict::Verdict;
use crate::{Real, State};

/// Every file that [`Rendered::write`] may make. A figure with nothing to show is left out.
pub const FILES: [&str; 10] = [
    "report.html",
    "residuals.csv",
    "region.svg",
    "loss.svg",
    "portraits.svg",
    "rollouts.svg",
    "forecast.svg",
    "errors.svg",
    "invariants.svg",
    "frequencies.svg",
];

/// Gathers what goes into the report on a network and its data.
///
/// ```no_run
/// use symplecto::prelude::*;
/// use symplecto::report::{Existing, Page};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let data = Pairs::<f64, 1>::read("pendulum.csv")?;
/// let mut net = symplectonet!(<f64, 1> "pSh(G) ∘ qSh(F)");
/// let report = net.fit(&data)?;
/// let page = Page::new(&net, &data).fit(&report).invariant("energy", |z| z.p[0] * z.p[0] / 2.0 - z.q[0].cos());
/// page.render().write("out", Existing::Refuse)?;
/// # Ok(()) }
/// ```
#[must_use]
pub struct Page<'a, T, const N: usize, const K: usize = 0> {
    subject: Subject<'a>,
    precision: PhantomData<T>,
}

impl<'a, T: Real, const N: usize, const K: usize> Page<'a, T, N, K> {
    /// A page on a network, which may be boxed, and the data that trained it.
    ///
    /// Pairs that follow on from each other count as a trajectory.
    pub fn new(net: &'a impl AsModel<T, N, K>, data: &'a impl Data<T, N, K>) -> Self {
        Self { subject: Subject::new(net.model(), data.dataset().to_f64()), precision: PhantomData }
    }

    /// Sets the heading. Without one, the page takes the name of the data's file.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.subject.title = title.into();
        self
    }

    /// Names the components, q and then p, in place of the data's own names.
    pub fn names(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.subject.names.iter_mut().zip(names).for_each(|(slot, name)| *slot = name.as_ref().to_owned());
        self
    }

    /// Adds a sentence to the account of the data.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.subject.notes.push(note.into());
        self
    }

    /// Shows a fit's grade and region, its course, its verdict, and its constants' standard errors.
    pub fn fit(mut self, report: &'a Report) -> Self {
        self.subject.fit = Some(report);
        self
    }

    /// Shows the loss of another trainer, such as Adamax, one value an epoch.
    pub fn losses(mut self, losses: &'a [f64]) -> Self {
        self.subject.losses = losses;
        self
    }

    /// Adds data that the network never saw. The pictures prefer it.
    pub fn test(mut self, data: &'a impl Data<T, N, K>) -> Self {
        self.subject.test = Some(data.dataset().to_f64());
        self
    }

    /// Shows the drift of a quantity that the true map keeps, along the learned map's orbits.
    pub fn invariant(mut self, name: impl Into<String>, value: impl Fn(State<T, N>) -> T + 'a) -> Self {
        let value = Box::new(move |z: &[f64]| value(State::from_fn(|i| T::of(z[i]))).to_f64());
        self.subject.invariants.push(Invariant { name: name.into(), value });
        self
    }

    /// Writes a residual for every pair. Otherwise, above 100,000 pairs, the file holds an even sample.
    pub fn all_residuals(mut self) -> Self {
        self.subject.all_residuals = true;
        self
    }

    /// Measures the map and draws the figures, in a time and size that are bounded for any amount of data.
    pub fn render(self) -> Rendered<'a> {
        Rendered::new(self.subject)
    }
}

/// A finished report.
#[must_use]
pub struct Rendered<'a> {
    subject: Subject<'a>,
    sections: Vec<Section>,
    html: String,
}

impl<'a> Rendered<'a> {
    fn new(subject: Subject<'a>) -> Self {
        let verdict = subject.fit.and_then(|fit| fit.verdict.clone());
        let verdict = &verdict.unwrap_or_else(|| Verdict::of(&*subject.training, &subject.angles));
        let sections = pictures::sections(&subject);
        Self { html: html::page(&subject, verdict, &sections), subject, sections }
    }

    /// The page. It holds its figures, runs no script and loads nothing.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// Each figure's file name and SVG document.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.sections.iter().filter_map(|section| Some((section.file, section.svg.as_deref()?)))
    }

    /// Writes the page, the figures and the residuals into a folder, which it makes, and gives the page's
    /// path. No file appears or changes until all are complete.
    pub fn write(&self, folder: impl AsRef<Path>, existing: Existing) -> Result<PathBuf, WriteError> {
        self.write_into(folder.as_ref(), existing)
    }

    fn write_into(&self, folder: &Path, existing: Existing) -> Result<PathBuf, WriteError> {
        let [page, table, ..] = FILES;
        let texts = self.figures().chain([(page, self.html())]);
        let texts: Vec<_> = texts.map(|(name, text)| (name, files::text(text))).collect();
        let residuals = |out: &mut dyn std::io::Write| residuals::write(&self.subject, out);
        let mut all = vec![(folder.join(table), &residuals as &Contents)];
        all.extend(texts.iter().map(|(name, text)| (folder.join(name), text as &Contents)));
        files::write_all(&all, existing)?;
        Ok(folder.join(page))
    }
}
