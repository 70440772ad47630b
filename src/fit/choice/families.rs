//! The families of networks that a fit chooses among, as definitions of any size.

use crate::{Dataset, DefinitionError, DynNetwork};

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
        let design = Design { family: Family::Dense, size: 1, reversible: false, friction: true };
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

    /// A small network of each family that can suit the data.
    pub fn first_designs(&self, data: &Dataset, friction: bool) -> Vec<Design> {
        let is_motion = data.trajectories().len() > 0;
        let families = [
            (Family::Mechanical, 2 + 2 * self.planes, is_motion),
            // A ridge does not read angles.
            (Family::Ridges, 8 * self.planes, self.angles.is_empty()),
            (Family::Dense, 2, true),
            (Family::NormalForm, 3, is_motion && self.angles.is_empty()),
        ];
        let design = |(family, size, suits): (_, _, bool)| {
            suits.then_some(Design { family, size, reversible: false, friction })
        };
        let mut designs = Vec::from_iter(families.into_iter().filter_map(design));
        let mirrored = designs.iter().find(|design| matches!(design.family, Family::Ridges | Family::Dense));
        designs.extend(mirrored.map(|&design| Design { reversible: true, ..design }));
        let only = crate::fit::knob("only", -1.0);
        if only >= 0.0 { vec![designs[only as usize]] } else { designs }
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
        let (mut map, mut potentials) = match family {
            Family::Ridges => (
                format!("[Ridge({h}R); {size}] o [pSh({h}V) o qSh({h}F); 3]"),
                format!("R: poly({}{given}), F, V: {quad}", crate::fit::knob("degree", 6.0)),
            ),
            Family::Dense => (
                format!("[Ridge({h}S) o pSh({h}V) o Ridge({h}R) o qSh({h}F); {size}]"),
                format!("F, V: mlp(6{given}), R, S: mlp(4{given})"),
            ),
            Family::Mechanical => (
                format!(
                    "(qSh({h}0.5 * K) o {}pSh({h}V) o qSh({h}0.5 * K))^8",
                    if design.friction { format!("Damp({h}g) o ") } else { String::new() }
                ),
                format!("K: {quad}, V: {quad} + mlp({size}{given})"),
            ),
            Family::NormalForm => (
                format!("A^-1 o [pSh({h}U) o qSh({h}W); 3] o A"),
                format!("A = [pSh(V) o qSh(F); {size}], F, V: quad + mlp(4), U, W: {quad}"),
            ),
        };
        if design.reversible {
            map = format!("Rev({map})");
        }
        if design.friction && family != Family::Mechanical {
            map = format!("Damp({h}g) o {map}");
        }
        potentials.insert_str(0, " where ");
        let angles = Vec::from_iter(self.angles.iter().map(|plane| format!("q{}", plane + 1))).join(", ");
        let angles = if angles.is_empty() { angles } else { format!("#[angles({angles})] ") };
        let parameters = if list.is_empty() { list } else { format!("({list}) = ") };
        format!("{angles}{parameters}{map}{potentials}")
    }
}

/// The names that the families use, in lower case.
const NAMES: [&str; 9] = ["a", "f", "g", "k", "r", "s", "u", "v", "w"];
