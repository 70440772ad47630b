//! The pass that carries a Jacobian's columns from one point.

use crate::blocks::{Block, Kind, Phase, PolyRidge, Step};
use crate::dim::{Dim, Len};
use crate::engine::{Engine, Sink, outline};
use crate::flat;
use crate::layout::FieldRef;
use crate::maths::{Lane, Real, Scalar};
use crate::passes::{Carry, Context};
use crate::potentials::Backprop;
use crate::walk::Pass;

/// A [`Carry`] that spares shears half their work. If it has several tangents, all lanes must have the same state.
pub struct Columns<'a, E: Engine, F, N: Dim> {
    pub carry: Carry<'a, E, N>,
    /// The engine that moves the state.
    pub forward: F,
    /// The first column, as long as the tangents are those of the identity.
    pub identity: Option<usize>,
}

/// Of q and p, the half that a shear keeps and the half that it moves.
#[inline(always)]
fn halves<H>(kind: Kind, (q, p): (H, H)) -> (H, H) {
    if kind == Kind::QShear { (p, q) } else { (q, p) }
}

impl<E: Engine, F, N: Dim> Columns<'_, E, F, N>
where
    F: Engine<Real = E::Real, Number = E::Number, Unit = E::Unit>,
{
    /// A shear adds its Hessian times one half to the other. N unit tangents give that Hessian, so a potential that
    /// costs more than the product need not see the 2N columns.
    #[inline(always)]
    fn shear<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        // The half that it reads does not move, so the room for the state before it is free.
        let Carry { context, z, before: probe, tangents, memo, work } = &mut self.carry;
        let (Context { e, n, parameters }, width) = (*context, E::Number::WIDTH);
        block.apply(Step { e: self.forward, n, c, parameters }, Phase { q: z.q, p: z.p }, memo);

        let planes = n.get();
        let (groups, units) = (tangents.len() / (2 * planes), planes.div_ceil(width));
        let probes = 2 * groups >= 3 * units && block.room(n).units(1) > 4 * planes;
        for round in 0..if probes { units } else { groups } {
            let first = round * width;
            let (q, p) = if probes {
                let (q, p) = (probe.q.as_mut(), probe.p.as_mut());
                for i in 0..planes {
                    (q[i], p[i]) = (e.zero(), e.zero());
                }
                let kept = flat::unpack_mut(halves(B::KIND, (&mut *q, &mut *p)).0);
                for j in 0..width.min(planes - first) {
                    kept[(first + j) * width + j] = Scalar(Real::of(1.0));
                }
                (q, p)
            } else {
                // Half the columns start with nothing in the half that the first shear reads.
                if let Some(column) = self.identity.map(|column| column + first)
                    && halves(B::KIND, (column >= planes, column + width <= planes)).0
                {
                    continue;
                }
                tangents[2 * planes * round..][..2 * planes].split_at_mut(planes)
            };
            let (v, sink) = (Phase { q: n.view_mut(q), p: n.view_mut(p) }, &mut Sink::none());
            block.tangent(Step { e, n, c, parameters }, (z.q, z.p), v, Backprop { memo, work, sink });
            if probes {
                let hessian = flat::reals(halves(B::KIND, (&*probe.q, &*probe.p)).1.as_ref());
                for group in 0..groups {
                    let v = tangents[2 * planes * group..][..2 * planes].split_at_mut(planes);
                    let (kept, moved) = halves(B::KIND, v);
                    for j in 0..width.min(planes - first) {
                        let factor = kept[first + j];
                        for i in 0..planes {
                            moved[i] = e.splat(hessian[i * width + j]).mul_add(factor, moved[i]);
                        }
                    }
                }
            }
        }
    }
}

impl<E: Engine, F, N: Dim> Pass<E::Real, N> for Columns<'_, E, F, N>
where
    F: Engine<Real = E::Real, Number = E::Number, Unit = E::Unit>,
{
    type Number = E::Number;

    #[inline(always)]
    fn zero(&self) -> E::Number {
        self.carry.zero()
    }
    #[inline(always)]
    fn parameter(&self, k: usize) -> E::Number {
        self.carry.parameter(k)
    }
    #[inline(always)]
    fn outline(&mut self, walk: impl FnOnce(&mut Self)) {
        outline!(self.carry.context.e, N, walk(self));
    }

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        if const { matches!(B::KIND, Kind::QShear | Kind::PShear) } {
            self.shear(block, c);
        } else {
            self.carry.through(self.forward, block, c);
        }
        self.identity = None;
    }

    #[inline(always)]
    fn ridges<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        self.carry.ridges(count, ridge, c);
        self.identity = None;
    }
}
