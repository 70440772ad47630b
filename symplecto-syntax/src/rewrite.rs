//! Networks made from others: compositions, powers, and other spellings of their constants.

use std::collections::{HashMap, HashSet};

use crate::ast::{Expr, ExprKind, Index, Map, Name, Network, Shape, Size, Term};
use crate::error::{Place, Result, listed};
use crate::{limits, methods, plan};

/// Something that a visit to a network meets.
pub enum Visit<'a> {
    /// A name that is declared, or used as a part or in `given`.
    Name(&'a mut Name),
    /// An expression, before its operands.
    Expr(&'a mut Expr),
    /// What tells one pair of brackets from every other.
    Array(&'a mut usize),
}

type Visitor<'v> = &'v mut dyn FnMut(Visit);

impl Network {
    pub fn visit(&mut self, visit: Visitor) {
        self.parameters.iter_mut().for_each(|name| visit(Visit::Name(name)));
        self.body.visit(visit);
        for (name, map) in &mut self.parts {
            visit(Visit::Name(name));
            map.visit(visit);
        }
        for (name, terms) in &mut self.potentials {
            visit(Visit::Name(name));
            terms.iter_mut().for_each(|term| term.visit(visit));
        }
        for (name, start) in &mut self.constants {
            visit(Visit::Name(name));
            start.visit(visit);
        }
    }

    /// This network, `count` times. A negative count inverts it.
    pub fn power(self, count: i64) -> Result<Self> {
        let limit = limits::APPLIED_BLOCKS;
        let Some(times) =
            usize::try_from(count.unsigned_abs()).ok().filter(|times| (1..=limit).contains(times))
        else {
            return Err(Place::default()
                .error(format!("a power is from 1 to {limit}, or the negative of that, not {count}")));
        };
        // Powers of powers are one power, so that they do not nest.
        let (base, inverse, times) = match self.body {
            Map::Power { base, inverse, count: Size::Literal(inner) } => {
                (base, inverse != (count < 0), inner.saturating_mul(times))
            }
            body => (Box::new(body), count < 0, times),
        };
        let body = if times == 1 && !inverse {
            *base
        } else {
            Map::Power { base, inverse, count: Size::Literal(times) }
        };
        Ok(Self { body, ..self })
    }

    /// This network and then `next`, each with weights of its own: first these, then those of `next`.
    ///
    /// Parameters of one name become one. Any other name that both have gets a suffix in `next`, as in `F_2`.
    pub fn then(mut self, mut next: Self) -> Result<Self> {
        let positions = |network: &Self| Vec::from_iter(network.angles.iter().map(|&(index, _)| index));
        if positions(&self) != positions(&next) {
            return Err(Place::default()
                .error("maps compose into one network only if the same positions are angles in both"));
        }
        let parameters = merged(&self.parameters, &next.parameters)?;
        let mut spelled = HashSet::new();
        for network in [&mut self, &mut next] {
            network.for_each_name(&mut |name| _ = spelled.insert(name.to_lowercase()));
        }
        let (mut taken, mut arrays) = (HashSet::new(), 0);
        for network in [&mut self, &mut next] {
            network.avoid(&mut taken, &mut spelled, &parameters)?;
            network.visit(&mut |met| {
                if let Visit::Array(array) = met {
                    (*array, arrays) = (arrays, arrays + 1);
                }
            });
        }
        let maps = |body| if let Map::Composition(maps) = body { maps } else { vec![body] };
        let body = Map::Composition(maps(next.body).into_iter().chain(maps(self.body)).collect());
        self.parts.extend(next.parts);
        self.potentials.extend(next.potentials);
        self.constants.extend(next.constants);
        Ok(Self { parameters, body, stored: self.stored || next.stored, ..self })
    }

    fn for_each_name(&mut self, change: &mut dyn FnMut(&mut String)) {
        self.visit(&mut |met| match met {
            Visit::Name(name) => change(&mut name.text),
            Visit::Expr(Expr { kind: ExprKind::Path(path), .. }) => change(&mut path.text),
            Visit::Expr(_) | Visit::Array(_) => {}
        });
    }

    /// Renames each name that is one of the `parameters`, or whose method is `taken`, to one not `spelled` anywhere.
    /// Then takes its own methods.
    ///
    /// A name changes wherever it stands, also where it is shadowed, which keeps every scope's meaning.
    fn avoid(
        &mut self,
        taken: &mut HashSet<String>,
        spelled: &mut HashSet<String>,
        parameters: &[Name],
    ) -> Result<()> {
        let (plan, mut renamed) = (plan::plan(self)?, HashMap::new());
        for (Name { text, .. }, _) in methods::names(&plan) {
            if parameters.iter().any(|parameter| parameter.text == *text)
                || !taken.insert(text.to_lowercase())
            {
                let numbered = text.rsplit_once('_').filter(|(_, n)| n.parse::<u32>().is_ok());
                let stem = numbered.map_or(&**text, |(stem, _)| stem);
                let fresh =
                    (2..).map(|n| format!("{stem}_{n}")).find(|fresh| spelled.insert(fresh.to_lowercase()));
                renamed.insert(text, fresh.expect("the suffixes are endless"));
            }
        }
        self.for_each_name(&mut |name| {
            renamed.get(&*name).into_iter().for_each(|fresh| name.clone_from(fresh))
        });
        Ok(())
    }
}

/// A list of both families' parameters that keeps the order of each, on which the order of their weights depends.
fn merged(first: &[Name], second: &[Name]) -> Result<Vec<Name>> {
    let has = |names: &[Name], name: &Name| names.iter().any(|other| other.text == name.text);
    let (mut all, mut a, mut b) = (Vec::new(), first, second);
    loop {
        let next;
        (next, a, b) = match (a, b) {
            ([], []) => return Ok(all),
            ([x, xs @ ..], [y, ys @ ..]) if x.text == y.text => (x, xs, ys),
            ([x, xs @ ..], _) if !has(b, x) => (x, xs, b),
            (_, [y, ys @ ..]) if !has(a, y) => (y, a, ys),
            _ => {
                let [first, second] =
                    [first, second].map(|names| listed(names.iter().map(|name| &*name.text)));
                let message = format!(
                    "the families name their parameters in different orders: {first}, against {second}"
                );
                return Err(Place::default().error(message));
            }
        };
        all.push(next.clone());
    }
}

impl Map {
    fn visit(&mut self, visit: Visitor) {
        match self {
            Self::Block { argument, .. } => argument.visit(visit),
            Self::Part(name) => visit(Visit::Name(name)),
            Self::Composition(maps) => maps.iter_mut().for_each(|map| map.visit(visit)),
            Self::Power { base, count, .. } => {
                base.visit(visit);
                count.visit(visit);
            }
            Self::Copies { array, body, count } => {
                visit(Visit::Array(array));
                body.visit(visit);
                count.visit(visit);
            }
            Self::Reversible { half, .. } => half.visit(visit),
        }
    }
}

impl Size {
    fn visit(&mut self, visit: Visitor) {
        if let Self::Constant { expr, .. } = self {
            expr.visit(visit);
        }
    }
}

impl Term {
    fn visit(&mut self, visit: Visitor) {
        match self {
            Self::Learned { shape, given, features } => {
                if let Some(features) = features {
                    features.inputs.iter_mut().for_each(|input| visit(Visit::Name(&mut input.name)));
                    features.indices.iter_mut().for_each(|index| index.visit(visit));
                    features.body.visit(visit);
                }
                given.iter_mut().for_each(|name| visit(Visit::Name(name)));
                match shape {
                    Shape::Mlp { widths, .. } => widths.iter_mut().for_each(|width| width.visit(visit)),
                    Shape::Poly { degree } => degree.visit(visit),
                    Shape::Quad => {}
                }
            }
            Self::Formula(formula) => {
                formula.inputs.iter_mut().for_each(|input| visit(Visit::Name(&mut input.name)));
                formula.body.visit(visit);
                for (name, start) in &mut formula.constants {
                    visit(Visit::Name(name));
                    start.visit(visit);
                }
            }
        }
    }
}

impl Index {
    fn visit(&mut self, visit: Visitor) {
        visit(Visit::Name(&mut self.name));
        self.start.visit(visit);
        self.end.visit(visit);
    }
}

impl Expr {
    fn visit(&mut self, visit: Visitor) {
        visit(Visit::Expr(self));
        match &mut self.kind {
            ExprKind::Number(_) | ExprKind::Path(_) => {}
            ExprKind::Negative(x) | ExprKind::Call(_, x) => x.visit(visit),
            ExprKind::Sum(operands) | ExprKind::Product(operands) => {
                operands.iter_mut().for_each(|(_, x)| x.visit(visit))
            }
            ExprKind::Power(a, b)
            | ExprKind::Angle(a, b)
            | ExprKind::Remainder(a, b)
            | ExprKind::Element(a, b) => [a, b].into_iter().for_each(|x| x.visit(visit)),
            ExprKind::List(elements) => elements.iter_mut().for_each(|x| x.visit(visit)),
            ExprKind::Series(indices, term) => {
                indices.iter_mut().for_each(|index| index.visit(visit));
                term.visit(visit);
            }
            ExprKind::Let(bindings, body) => {
                for (name, bound) in bindings {
                    visit(Visit::Name(name));
                    bound.visit(visit);
                }
                body.visit(visit);
            }
        }
    }
}
