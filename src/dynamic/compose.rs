//! Networks made from others, and a network as the macro's source.

use std::collections::HashMap;

use symplecto_syntax::ast::{self, Expr, ExprKind, Path};
use symplecto_syntax::rewrite::Visit;
use symplecto_syntax::{canonical, parse, plan};

use super::architecture::Architecture;
use super::{DefinitionError, DynNetwork};
use crate::Real;

impl<T: Real> DynNetwork<T> {
    /// This map and then `next`, as one network with the weights of both.
    ///
    /// Parameters of one name become one. Any other name that both have gets a suffix in `next`, as in `F_2`.
    ///
    /// # Errors
    /// If they differ in N or in their angles, or name the same parameters in another order, or past a limit.
    pub fn then(&self, next: &Self) -> Result<Self, DefinitionError> {
        if self.planes() != next.planes() {
            let (first, second) = (self.planes(), next.planes());
            return Err(DefinitionError::new(format!(
                "a map with N = {first} cannot be followed by one with N = {second}"
            )));
        }
        let both = self.architecture.syntax()?.then(next.architecture.syntax()?)?;
        self.rebuilt(&both, &[self.params(), next.params()].concat())
    }

    /// This map `count` times, with the same weights. A negative count inverts it.
    ///
    /// # Errors
    /// If `count` is 0, or the result is past a limit of the language.
    pub fn pow(&self, count: i64) -> Result<Self, DefinitionError> {
        self.rebuilt(&self.architecture.syntax()?.power(count)?, self.params())
    }

    /// The inverse, as a network: `pow(-1)`.
    pub fn inverted(&self) -> Result<Self, DefinitionError> {
        self.pow(-1)
    }

    fn rebuilt(&self, network: &ast::Network, weights: &[T]) -> Result<Self, DefinitionError> {
        let mut net = Self::zeros(Architecture::composed(network, self.planes())?);
        net.params_mut().copy_from_slice(weights);
        Ok(net)
    }

    /// Rust source that defines the struct `name`, which loads this network's files. It belongs in a module, with
    /// `symplectonet!` in scope. Trained constants start at their present values.
    pub fn to_rust(&self, name: &str) -> String {
        let network = parse::text(self.formula()).map(|network| ast::Network { stored: true, ..network });
        let (mut network, mut constants) = (network.expect("a network's formula parses"), Vec::new());
        // Only a Rust constant is stored with an exponent, so it must be one again for the formulas to be equal.
        network.visit(&mut |met| {
            if let Visit::Expr(Expr { kind, place }) = met
                && let (ExprKind::Number(x), Some((text, token))) = (&*kind, &place.within)
                && text[token.clone()].contains(&'e')
            {
                let constant = format!("{}_{}", name.to_uppercase(), constants.len() + 1);
                constants.push(format!("const {constant}: f64 = {x:e};\n"));
                *kind = ExprKind::Path(Path { text: format!("self::{constant}"), segments: Vec::new() });
            }
        });
        let named = self.layout().tensors().filter_map(|tensor| Some((tensor.scalar_name()?, tensor.offset)));
        let values: HashMap<_, _> =
            named.map(|(name, weight)| (name, self.params()[weight].to_f64())).collect();
        let text = plan::plan(&network).expect("a network's formula has a plan").text;
        let item = canonical::item(&text, name, |constant| values[constant]).replace('\n', "\n    ");
        format!("{}symplectonet! {{\n    {item}\n}}\n", constants.concat())
    }
}
