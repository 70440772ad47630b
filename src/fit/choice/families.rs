//! The families of networks that a fit chooses among, as definitions of any size.

use crate::{Dataset, DefinitionError, DynNetwork};

/// The names that the families use, in lower case.
const NAMES: [&str; 12] = ["a", "b", "c", "f", "g", "k", "m", "r", "s", "u", "v", "w"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Polynomial ridges after a linear map.
    Ridges,
    /// Shears and ridges of small dense potentials.
    Dense,
    /// Leapfrog steps of a kinetic and a potential energy.
    Mechanical,
    /// A linear map in learned canonical coordinates. One regular orbit shows no more than that.
    NormalForm,
}

/// One network of a family.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    pub family: Family,
    /// The number of its repeated blocks or neurons.
    pub size: usize,
    pub reversible: bool,
    pub friction: bool,
    pub coordinates: Option<Coordinates>,
}

/// Learned coordinates, in which a map is symplectic although its data are not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinates {
    /// With an area that depends on the place, as for field lines.
    Scaled,
    /// With momenta that are combinations of the data's, as for velocities.
    Mixed,
}

/// What the data ask of every network.
pub struct Signature {
    planes: usize,
    pub angles: Vec<usize>,
    /// The parameters' names, in the language.
    pub parameters: Vec<String>,
}

impl Signature {
    pub fn of(data: &Dataset) -> Self {
        let (origin, count) = (data.origin(), data.parameter_count());
        let mut signature = Self {
            planes: data.planes(),
            angles: origin.angles().to_vec(),
            parameters: origin.parameter_names().to_vec(),
        };
        // A column's name may be no name in the language, or one that a network has already.
        let is_plain = |name: &String| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !NAMES.contains(&name.to_lowercase().as_str())
        };
        let design =
            Design { family: Family::Dense, size: 1, reversible: false, friction: true, coordinates: None };
        if signature.parameters.len() != count
            || !signature.parameters.iter().all(is_plain)
            || signature.network(design, 0).is_err()
        {
            let name =
                |k: usize| if origin.step_parameter == Some(k) { "h".into() } else { format!("mu{}", k + 1) };
            signature.parameters = (0..count).map(name).collect();
        }
        signature
    }

    /// A small network of each family that can suit the data, the plainest first.
    pub fn first_designs(&self, data: &Dataset, friction: bool) -> Vec<Design> {
        let is_motion = data.trajectories().len() > 0;
        // A ridge does not read angles, and nothing can scale one.
        let is_flat = self.angles.is_empty();
        let design = |family, size| Design { family, size, reversible: false, friction, coordinates: None };
        let (ridges, dense) = (design(Family::Ridges, 8 * self.planes), design(Family::Dense, 2));
        let is_whole = data.origin().unmeasured().is_empty();
        let designs = [
            (design(Family::Mechanical, 2 + 2 * self.planes), is_motion),
            (design(Family::NormalForm, 3), is_motion && is_flat && data.motions() == 1),
            (ridges, is_flat),
            (dense, true),
            (Design { reversible: true, ..if is_flat { ridges } else { dense } }, true),
            (
                Design { coordinates: Some(Coordinates::Scaled), size: 2 * ridges.size, ..ridges },
                is_flat && is_whole,
            ),
            (Design { coordinates: Some(Coordinates::Mixed), ..dense }, self.planes > 1 && is_whole),
        ];
        designs.into_iter().filter_map(|(design, suits)| suits.then_some(design)).collect()
    }

    pub fn network(&self, design: Design, seed: u64) -> Result<DynNetwork, DefinitionError> {
        DynNetwork::new(&self.definition(design), self.planes, seed)
    }

    /// A time step `h` scales every block, and each parameter is an input of every potential.
    fn definition(&self, design: Design) -> String {
        let (Design { family, size, .. }, list) = (design, self.parameters.join(", "));
        let h = if self.parameters.iter().any(|name| name == "h") { "h * " } else { "" };
        let (given, quad) = match list.as_str() {
            "" => (String::new(), "quad".into()),
            list => (format!("; given = [{list}]"), format!("quad(given = [{list}])")),
        };
        let linear = format!("[pSh({h}V) o qSh({h}F); 3]");
        let damp =
            |share: &str| if design.friction { format!("Damp({share}{h}g) o ") } else { String::new() };
        let (mut map, mut names) = match family {
            Family::Ridges if size == 0 => (linear, format!("F, V: {quad}")),
            Family::Ridges => {
                (format!("[Ridge({h}R); {size}] o {linear}"), format!("R: poly(6{given}), F, V: {quad}"))
            }
            Family::Dense => (
                format!("[Ridge({h}S) o pSh({h}V) o Ridge({h}R) o qSh({h}F); {size}]"),
                format!("F, V: mlp(6{given}), R, S: mlp(4{given})"),
            ),
            Family::Mechanical => (
                format!(
                    "(qSh(0.0625 * {h}K) o {}pSh(0.125 * {h}V) o qSh(0.0625 * {h}K))^8",
                    damp("0.125 * ")
                ),
                format!("K: {quad}, V: {quad} + mlp({size}{given})"),
            ),
            Family::NormalForm => (
                format!("A^-1 o {linear} o A"),
                format!("A = [pSh(U) o qSh(W); {size}], U, W: quad + mlp(4), F, V: {quad}"),
            ),
        };
        if design.reversible {
            map = format!("Rev({map})");
        }
        if family != Family::Mechanical {
            map = damp("") + &map;
        }
        if let Some(coordinates) = design.coordinates {
            map = format!("C^-1 o {map} o C");
            names += &match coordinates {
                Coordinates::Scaled => {
                    format!(
                        ", C = [pSh(U) o qScale(A) o qSh(W) o pScale(B); {}], A, B, U, W: mlp(6)",
                        (2 + size / 32).min(4)
                    )
                }
                Coordinates::Mixed => format!(", C = [pMix(M); {}], M: mlp(4)", (3 + size / 8).min(6)),
            };
        }
        let angles = Vec::from_iter(self.angles.iter().map(|plane| format!("q{}", plane + 1))).join(", ");
        let angles = if angles.is_empty() { angles } else { format!("#[angles({angles})] ") };
        let parameters = if list.is_empty() { list } else { format!("({list}) = ") };
        format!("{angles}{parameters}{map} where {names}")
    }
}
