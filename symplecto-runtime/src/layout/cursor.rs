//! The walk over a layout's tensors.

use core::ops::Range;

use super::{Field, Group, Name, Role, product};

/// A tensor at its place among a network's weights.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The field that it is part of.
    pub field: &'a Field<'a>,
    /// Which copy of the field, counted through all its arrays.
    pub copy: usize,
    /// The layer, in an `mlp`.
    pub layer: Option<usize>,
    /// The last piece of its name.
    pub leaf: &'a str,
    /// Its shape in a file.
    pub shape: &'a [usize],
    /// What it does.
    pub role: Role,
    /// The index of its first weight in `params()`.
    pub offset: usize,
}

impl<'a> Placed<'a> {
    /// How many weights it has.
    pub const fn count(&self) -> usize {
        product(self.shape)
    }

    /// Its weights in `params()`.
    pub const fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.count()
    }

    /// The index in `params()` of element `i` of the tensor, in row-major order.
    ///
    /// Memory holds a layer's weights as [in, out], so that a vector of neurons is one load.
    pub const fn index(&self, i: usize) -> usize {
        match (self.role, self.shape) {
            (Role::Input | Role::Hidden, &[outputs, inputs]) => {
                self.offset + i % inputs * outputs + i / inputs
            }
            _ => self.offset + i,
        }
    }

    /// Its name in a file, such as `F.3.0.weight`.
    pub const fn name(&self) -> Name {
        let (mut name, mut copies) = (Name::of(self.field.name), self.field.copies);
        while let [len, inner @ ..] = copies {
            (name, copies) = (name.then_index(self.copy / product(inner) % *len), inner);
        }
        name = name.then(self.field.term);
        if let Some(layer) = self.layer {
            name = name.then_index(layer);
        }
        name.then(self.leaf)
    }

    /// The name that the definition gives it, if it is a constant or a rate.
    pub fn scalar_name(&self) -> Option<&'a str> {
        let name = if self.leaf.is_empty() { self.field.name } else { self.leaf };
        matches!(self.role, Role::Constant(_) | Role::Rate).then_some(name)
    }

    /// Whether `name` is its own name or a dotted start of that, a part that uses it, or the bare name
    /// of the constant that it is.
    pub fn is_named(&self, name: &str) -> bool {
        let own = self.name();
        own.as_str().strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            || self.field.parts.contains(&name)
            || self.scalar_name() == Some(name)
    }
}

/// An iterator over tensors. Constant code calls [`Tensors::advance`].
#[derive(Clone, Debug)]
pub struct Tensors<'a> {
    fields: &'a [Field<'a>],
    copy: usize,
    /// `None` before a copy's first group.
    group: Option<&'a Group<'a>>,
    layer: usize,
    tensor: usize,
    offset: usize,
}

impl<'a> Tensors<'a> {
    pub(super) const fn of(fields: &'a [Field<'a>]) -> Self {
        Self { fields, copy: 0, group: None, layer: 0, tensor: 0, offset: 0 }
    }

    /// The next tensor.
    pub const fn advance(&mut self) -> Option<Placed<'a>> {
        while let [field, later @ ..] = self.fields {
            if self.copy == product(field.copies) {
                (self.fields, self.copy) = (later, 0);
                continue;
            }
            let group = if let Some(group) = self.group { group } else { field.group };
            if self.tensor == group.tensors.len() {
                (self.group, self.layer, self.tensor) = (group.next, self.layer + 1, 0);
                if self.group.is_none() {
                    (self.copy, self.layer) = (self.copy + 1, 0);
                }
                continue;
            }
            let tensor = &group.tensors[self.tensor];
            let placed = Placed {
                field,
                copy: self.copy,
                layer: if group.is_layer { Some(self.layer) } else { None },
                leaf: tensor.name,
                shape: tensor.shape,
                role: tensor.role,
                offset: self.offset,
            };
            self.tensor += 1;
            self.offset += placed.count();
            if placed.count() > 0 {
                return Some(placed);
            }
        }
        None
    }
}

impl<'a> Iterator for Tensors<'a> {
    type Item = Placed<'a>;
    fn next(&mut self) -> Option<Placed<'a>> {
        self.advance()
    }
}
