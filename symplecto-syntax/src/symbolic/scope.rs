//! From an expression to its graph: names are looked up, and sums over indices written out.

use std::collections::HashMap;
use std::rc::Rc;

use super::graph::{Graph, Leaf, Value};
use super::{Constants, Factor, Program};
use crate::ast::{Expr, ExprKind, Index, Input, Name, Path};
use crate::error::{Error, Place, Result, closest};
use crate::limits;

/// What all the expressions of a network share.
pub struct Symbols<'a> {
    parameters: &'a [Name],
    /// The owner that each declared constant is.
    declared: HashMap<&'a str, usize>,
    pub constants: Constants,
    /// How much has been written out.
    written: usize,
}

impl<'a> Symbols<'a> {
    pub fn new(parameters: &'a [Name], declared: HashMap<&'a str, usize>) -> Self {
        Self { parameters, declared, constants: Vec::new(), written: 0 }
    }
}

/// What an expression stands for.
#[derive(Clone)]
enum Item {
    Number(Value),
    List(Rc<[Item]>),
}

pub struct Scope<'a, 'n> {
    pub graph: Graph,
    /// The last of one name shadows the others.
    names: Vec<(String, Item)>,
    symbols: &'a mut Symbols<'n>,
    sees_declared: bool,
    /// The indices in scope.
    indices: usize,
    /// What to do about an unknown name, for which `NAME` stands.
    advice: &'static str,
}

pub fn too_long(place: &Place) -> Error {
    place.error(format!(
        "a formula and each of its derivatives may have at most {} operations",
        limits::OPERATIONS
    ))
}

impl<'a, 'n> Scope<'a, 'n> {
    /// With the family's parameters and the declared constants.
    pub fn new(symbols: &'a mut Symbols<'n>, advice: &'static str) -> Self {
        let parameters = symbols.parameters;
        let mut scope = Self { sees_declared: true, ..Self::of_literals(symbols, advice) };
        scope.declare(parameters, Leaf::Parameter);
        scope
    }

    /// With only Rust constants.
    pub fn of_literals(symbols: &'a mut Symbols<'n>, advice: &'static str) -> Self {
        Self { graph: Graph::new(), names: Vec::new(), symbols, sees_declared: false, indices: 0, advice }
    }

    pub fn declare<'d>(
        &mut self,
        names: impl IntoIterator<Item = &'d Name>,
        leaf: fn(usize) -> Leaf,
    ) -> Vec<Leaf> {
        let declare = |(i, name): (usize, &Name)| {
            self.names.push((name.text.clone(), Item::Number(self.graph.leaf(leaf(i)))));
            leaf(i)
        };
        names.into_iter().enumerate().map(declare).collect()
    }

    /// Gives the name and the leaf of each number in `inputs`.
    pub fn declare_inputs(&mut self, inputs: &[Input]) -> Result<(Vec<Name>, Vec<Leaf>)> {
        let mut names = Vec::new();
        for Input { name, shape } in inputs {
            self.write_out(shape.iter().product::<usize>() - 1, &name.place)?;
            let item = self.array(name.clone(), shape, &mut names);
            self.names.push((name.text.clone(), item));
        }
        let leaves = (0..names.len()).map(Leaf::Input).collect();
        Ok((names, leaves))
    }

    fn array(&mut self, name: Name, shape: &[usize], names: &mut Vec<Name>) -> Item {
        let [len, inner @ ..] = shape else {
            names.push(name);
            return Item::Number(self.graph.leaf(Leaf::Input(names.len() - 1)));
        };
        let element = |i| Name { text: format!("{}[{i}]", name.text), place: name.place.clone() };
        Item::List((0..*len).map(|i| self.array(element(i), inner, names)).collect())
    }

    fn write_out(&mut self, count: usize, place: &Place) -> Result<()> {
        self.symbols.written += count;
        if self.symbols.written > limits::WRITTEN_OUT {
            let limit = limits::WRITTEN_OUT;
            return Err(place.error(format!(
                "written out, the sums and arrays have more than {limit} names, numbers and operations"
            )));
        }
        Ok(())
    }

    /// Calls `visit` with each set of values of `indices` in scope.
    pub fn for_each(
        &mut self,
        indices: &[Index],
        visit: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let [Index { name, start, end, inclusive }, inner @ ..] = indices else { return visit(self) };
        for i in self.whole(start)?..self.whole(end)? + i64::from(*inclusive) {
            self.write_out(1, &name.place)?;
            self.names.push((name.text.clone(), Item::Number(Value::number(i as f64))));
            self.indices += 1;
            self.for_each(inner, visit)?;
            self.indices -= 1;
            self.names.pop();
        }
        Ok(())
    }

    fn whole(&mut self, expr: &Expr) -> Result<i64> {
        let whole = self.value(expr)?.as_number().filter(|x| x.fract() == 0.0 && x.abs() < 1e15);
        let message =
            "an index, a range and `%` take whole numbers, made of literals and the indices of sums";
        whole.map(|x| x as i64).ok_or_else(|| expr.place.error(message))
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.item(expr)?.number(&expr.place)
    }

    /// A number, or those of a list.
    pub fn values(&mut self, expr: &Expr) -> Result<Vec<Value>> {
        match self.item(expr)? {
            Item::Number(value) => Ok(vec![value]),
            Item::List(items) => {
                self.write_out(items.len(), &expr.place)?;
                items.iter().map(|item| item.number(&expr.place)).collect()
            }
        }
    }

    fn item(&mut self, expr: &Expr) -> Result<Item> {
        self.write_out(usize::from(self.indices > 0), &expr.place)?;
        Ok(Item::Number(match &expr.kind {
            ExprKind::Number(x) => Value::number(*x),
            ExprKind::Path(path) => return self.look_up(path, &expr.place),
            ExprKind::Negative(x) => self.value(x)?.times(-1.0),
            ExprKind::Sum(terms) => terms.iter().try_fold(Value::number(0.0), |sum, (minus, term)| {
                self.value(term).map(|term| self.graph.add(sum, term.times(if *minus { -1.0 } else { 1.0 })))
            })?,
            ExprKind::Product(factors) => {
                factors.iter().try_fold(Value::number(1.0), |product, (over, x)| {
                    self.value(x)
                        .map(|x| if *over { self.graph.div(product, x) } else { self.graph.mul(product, x) })
                })?
            }
            ExprKind::Power(base, exponent) => {
                let (base, exponent) = (self.value(base)?, self.value(exponent)?);
                self.graph.pow(base, exponent)
            }
            ExprKind::Call(function, x) => self.value(x).map(|x| self.graph.call(*function, x))?,
            ExprKind::Angle(y, x) => {
                let (y, x) = (self.value(y)?, self.value(x)?);
                self.graph.angle(y, x)
            }
            ExprKind::Remainder(a, b) => {
                let remainder = self.whole(a)?.checked_rem_euclid(self.whole(b)?);
                Value::number(remainder.ok_or_else(|| b.place.error("this divides by zero"))? as f64)
            }
            ExprKind::Let(bindings, body) => {
                let outer = self.names.len();
                for (name, bound) in bindings {
                    let bound = self.item(bound)?;
                    self.names.push((name.text.clone(), bound));
                }
                let body = self.item(body);
                self.names.truncate(outer);
                return body;
            }
            ExprKind::List(elements) => {
                return elements.iter().map(|x| self.item(x)).collect::<Result<_>>().map(Item::List);
            }
            ExprKind::Element(list, index) => return self.element(list, index),
            ExprKind::Series(indices, term) => {
                let mut sum = Value::number(0.0);
                self.for_each(indices, &mut |scope| {
                    scope.value(term).map(|term| sum = scope.graph.add(sum, term))
                })?;
                sum
            }
        }))
    }

    fn element(&mut self, list: &Expr, index: &Expr) -> Result<Item> {
        let Item::List(items) = self.item(list)? else {
            let message = "this is a number, not an array: give an input its length, as in `formula(|x[2]| x[0] * x[1])`";
            return Err(list.place.error(message));
        };
        let (i, len) = (self.whole(index)?, items.len());
        usize::try_from(i).ok().and_then(|i| items.get(i).cloned()).ok_or_else(|| {
            index.place.error(format!(
                "the index reaches {i}, but the array has {len} elements, counted from 0; on a ring, write `(…) % {len}`"
            ))
        })
    }

    fn look_up(&mut self, path: &Path, place: &Place) -> Result<Item> {
        let text = &path.text;
        if let Some((_, item)) = self.names.iter().rev().find(|(name, _)| name == text) {
            return Ok(item.clone());
        }
        if let Some(&owner) = self.symbols.declared.get(text.as_str()) {
            if !self.sees_declared {
                return Err(place.error(format!("`{text}` is trained, and {}", self.advice)));
            }
            return Ok(Item::Number(self.graph.leaf(Leaf::Declared(owner))));
        }
        if !path.looks_constant() {
            let advice = match closest(text, self.names.iter().map(|(name, _)| name.as_str())) {
                _ if text == "pi" => "π is `core::f64::consts::PI`".to_owned(),
                Some(name) => format!("did you mean `{name}`?"),
                None => self.advice.replace("NAME", text),
            };
            return Err(place.error(format!("unknown name `{text}`; {advice}")));
        }
        let constants = &mut self.symbols.constants;
        let index = constants.iter().position(|known| known.text == *text).unwrap_or_else(|| {
            constants.push(path.clone());
            constants.len() - 1
        });
        Ok(Item::Number(self.graph.leaf(Leaf::Constant(index))))
    }

    pub fn program(&self, outputs: &[Value], place: &Place) -> Result<Program> {
        let program = Program::new(&self.graph, outputs);
        if !program.is_finite() {
            return Err(place.error("this is not finite: look for a division by zero, or a root or logarithm of a negative number"));
        }
        if program.ops.len() > limits::OPERATIONS {
            return Err(too_long(place));
        }
        Ok(program)
    }

    pub fn factor(&self, value: Value) -> Factor {
        let rest =
            value.as_number().is_none().then(|| Program::new(&self.graph, &[Value::of(value.node)]).into());
        Factor { scale: value.scale.0, rest, slopes: Rc::default() }
    }
}

impl Item {
    fn number(&self, place: &Place) -> Result<Value> {
        match self {
            Self::Number(value) => Ok(*value),
            Self::List(_) => {
                Err(place.error("this is an array, where a number is needed: give it an index, as in `x[0]`"))
            }
        }
    }
}
