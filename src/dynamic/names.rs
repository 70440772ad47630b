//! Access by name: parts, potentials, constants and rates.

use symplecto_runtime::interpreter::{Instruction, Interpreter, Kernels};

use super::architecture::{Named, both_ways};
use super::{DynMap, DynMember, DynNetwork};
use crate::Real;

/// Its index, and which copy `indices` choose, counted through all arrays.
fn find<X>(all: &[Named<X>], name: &str, indices: &[usize]) -> Option<(usize, usize)> {
    let index = all.iter().position(|named| named.name == name && named.copies.len() == indices.len())?;
    let mut arrays = all[index].copies.iter().zip(indices);
    Some((index, arrays.try_fold(0, |copy, (&len, &i)| (i < len).then_some(copy * len + i))?))
}

impl<T: Real> DynNetwork<T> {
    /// The part of this name. `copy` has an index for each array that copies it, the outermost first.
    pub fn part(&self, name: &str, copy: &[usize]) -> Option<DynPart<'_, T>> {
        let architecture = &*self.architecture;
        let (index, copy) = find(&architecture.parts, name, copy)?;
        let walks = both_ways(architecture.parts[index].about.instructions(&architecture.walks[0]));
        Some(DynPart { net: self, walks, copy })
    }

    /// The learned coordinates, which are the part C of `C^-1 o A o C`. Without any, it is the identity.
    pub fn coordinates(&self) -> DynPart<'_, T> {
        let learned = self.layout().coordinates.and_then(|name| self.part(name, &[]));
        learned.unwrap_or_else(|| DynPart { net: self, walks: Default::default(), copy: 0 })
    }

    /// The map in its [`coordinates`](Self::coordinates): the A of `C^-1 o A o C`, which need not have a name.
    pub fn canonical(&self) -> DynPart<'_, T> {
        let ([c, _], all) = (self.coordinates().walks, &self.architecture.walks[0]);
        let mut walk = all.clone();
        if !c.is_empty() {
            // A power of the conjugation has loops around all of it.
            let loops =
                |walk: &[_]| walk.iter().take_while(|i| matches!(i, Instruction::Loop { .. })).count();
            let (start, end) = (loops(all) - loops(&c), all.len() - (loops(all) - loops(&c)));
            walk = [&all[..start], &all[start + c.len()..end - c.len()], &all[end..]].concat();
            for i in (0..start).chain(walk.len() - start..walk.len()) {
                if let Instruction::Loop { len, .. } | Instruction::End { len, .. } = &mut walk[i] {
                    *len -= 2 * c.len();
                }
            }
        }
        DynPart { net: self, walks: both_ways(walk), copy: 0 }
    }

    /// The potential of this name, without any factor. `copy` is as in [`DynNetwork::part`].
    pub fn potential(&self, name: &str, copy: &[usize]) -> Option<DynPotential<'_, T>> {
        let (index, copy) = find(&self.architecture.potentials, name, copy)?;
        let inputs = self.architecture.potentials[index].about?;
        Some(DynPotential { net: Interpreter { copy, ..self.interpreter() }, index, inputs })
    }

    /// The trained constant or rate of damping of this name.
    pub fn constant(&self, name: &str) -> Option<T> {
        Some(self.params()[self.place_of(name)?])
    }

    /// See [`DynNetwork::constant`].
    pub fn constant_mut(&mut self, name: &str) -> Option<&mut T> {
        self.place_of(name).map(|place| &mut self.params_mut()[place])
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        Some(self.layout().tensors().find(|tensor| tensor.scalar_name() == Some(name))?.offset)
    }
}

/// A named part of a [`DynNetwork`]. Without family parameters it is a [`DynMap`].
pub struct DynPart<'a, T> {
    net: &'a DynNetwork<T>,
    walks: [Vec<Instruction>; 2],
    copy: usize,
}

impl<T: Real> DynPart<'_, T> {
    /// The part at these values of the family's parameters, as in [`DynNetwork::at`].
    #[track_caller]
    pub fn at<'a>(&'a self, parameters: &'a [T]) -> DynMember<'a, T> {
        let part = Interpreter { walks: &self.walks, copy: self.copy, ..self.net.interpreter() };
        DynMember::new(part, self.net.planes(), parameters)
    }
}

impl<T: Real> DynMap<T> for DynPart<'_, T> {
    #[track_caller]
    fn member(&self) -> DynMember<'_, T> {
        self.at(&[])
    }
}

/// One of a [`DynNetwork`]'s potentials. It has one input in a ridge, 2N in a flow, and otherwise N.
///
/// Every call panics unless it is given that many inputs, and all of the family's parameters.
#[derive(Clone, Copy)]
pub struct DynPotential<'a, T> {
    net: Interpreter<'a, T>,
    index: usize,
    inputs: usize,
}

impl<T: Real> DynPotential<'_, T> {
    #[track_caller]
    fn evaluate(self, x: &[T], parameters: &[T]) -> (T, Vec<T>) {
        assert!(x.len() == self.inputs, "the potential has {} inputs, not {}", self.inputs, x.len());
        let names = self.net.layout.parameters;
        assert!(
            parameters.len() == names.len(),
            "the network has the parameters {names:?}: pass one for each"
        );
        (Kernels::get().potential)(self.net, self.index, parameters, x)
    }

    /// V(x), for these values of the family's parameters.
    #[track_caller]
    pub fn value_at(self, x: &[T], parameters: &[T]) -> T {
        self.evaluate(x, parameters).0
    }

    /// ∇V(x), for these values of the family's parameters.
    #[track_caller]
    pub fn gradient_at(self, x: &[T], parameters: &[T]) -> Vec<T> {
        self.evaluate(x, parameters).1
    }

    /// V(x), in a network without parameters.
    #[track_caller]
    pub fn value(self, x: &[T]) -> T {
        self.value_at(x, &[])
    }

    /// ∇V(x), in a network without parameters.
    #[track_caller]
    pub fn gradient(self, x: &[T]) -> Vec<T> {
        self.gradient_at(x, &[])
    }
}
