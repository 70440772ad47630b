//! How large the features that `of = …` gives a potential are on the data.

use symplecto_runtime::Kind;
use symplecto_runtime::layout::{Field, Layout};
use symplecto_runtime::weights::{read_metadata, write_metadata};
use symplecto_syntax::plan::{self, Plan};
use symplecto_syntax::symbolic::Leaf;
use symplecto_syntax::{ast, fields, parse};

use super::features::Feature;
use super::frame::{Frame, REACH};
use crate::numerics::statistics::{Summary, quantile};

/// A feature that the data hold nearly fixed, such as the radius of a circular orbit, still gets this share of the
/// change that a unit of the state would make.
const NARROWEST: f64 = 1e-3;

/// A network's closed forms, with the values of its declared constants.
pub struct ClosedForms<'a> {
    layout: &'a Layout<'a>,
    plan: Plan,
    weights: &'a [f64],
}

impl<'a> ClosedForms<'a> {
    /// Reads them from the definition, if it has any features.
    pub fn of(layout: &'a Layout<'a>, planes: usize, weights: &'a [f64]) -> Option<Self> {
        layout.fields.iter().any(|field| field.has_features).then(|| {
            let mut metadata = String::new();
            write_metadata(&mut metadata, layout, planes).expect("a string takes any text");
            let (_, formula) = read_metadata(&metadata).ok().expect("the metadata was just written");
            let network = parse::text(formula).map(|network| ast::Network { stored: true, ..network });
            let plan =
                network.and_then(|network| plan::plan(&network)).expect("a network's formula has a plan");
            Self { layout, plan, weights }
        })
    }

    /// The features of `field` in a block of this kind, if it has any. The number tells how much faster they cross
    /// their range than the state crosses its own, which makes the force that much larger.
    pub fn measure(&self, field: &Field, kind: Kind, frame: &Frame) -> Option<(Vec<Feature>, f64)> {
        let (planned, place) =
            (self.plan.fields(), self.layout.fields.iter().position(|f| std::ptr::eq(f, field))?);
        let fields::Kind::Learned { features: Some(of), .. } = planned[place].kind else { return None };
        let declared = |&owner: &usize| {
            let name = Some(self.plan.owners[owner].name.text.as_str());
            let tensor = self.layout.tensors().find(|tensor| tensor.scalar_name() == name)?;
            Some((owner, self.weights[tensor.offset]))
        };
        let declared: std::collections::HashMap<_, _> = of.declared.iter().filter_map(declared).collect();
        let first = if matches!(kind, Kind::QShear | Kind::QScale) { frame.amplitudes.len() } else { 0 };

        let (mut values, mut changes) = (Vec::new(), Vec::new());
        for (s, (state, parameters)) in frame.samples.iter().enumerate() {
            let leaf = |leaf| match leaf {
                Leaf::Input(i) => state[first + i],
                // A scattered deviation of about one unit.
                Leaf::Direction(i) => frame.units[first + i] * (((s + 1) * (i + 2)) as f64).powi(2).sin(),
                Leaf::Declared(owner) => declared[&owner],
                Leaf::Parameter(k) => parameters[k],
                _ => unreachable!("features and their tangents have no other"),
            };
            values.extend(of.stages[0].evaluate(leaf));
            changes.extend(of.stages[2].evaluate(leaf));
        }
        let (mut features, mut steepness) = (Vec::new(), 0.0_f64);
        for j in 0..of.width {
            let column = |all: &[f64]| {
                Vec::from_iter(all[j..].iter().step_by(of.width).copied().filter(|x| x.is_finite()))
            };
            let Summary { mean, spread } = Summary::robust(&column(&values), f64::EPSILON);
            let change = quantile(column(&changes).into_iter().map(f64::abs), 0.7);
            let unit =
                Some((REACH * spread).max(NARROWEST * change)).filter(|unit| unit.is_normal()).unwrap_or(1.0);
            features.push(Feature::plain(if mean.is_finite() { mean } else { 0.0 }, unit, frame.levels[0]));
            steepness = steepness.max(change / unit);
        }
        Some((features, if steepness.is_normal() { steepness } else { 1.0 }))
    }
}
