//! The pass that carries a Jacobian's columns, which are in the lanes, from one point.

use crate::blocks::{Block, Kind, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, SampleLanes, Sink, UniformLanes, outline};
use crate::flat;
use crate::maths::{Scalar, Vector};
use crate::passes::Carry;
use crate::potentials::Backprop;
use crate::walk::Pass;

/// A [`Carry`] whose lanes all have the same state.
pub struct Columns<'a, W: Vector, N: Dim>(pub Carry<'a, SampleLanes<W>, N>);

/// A tangent's q and p, as the half that a shear keeps and the half that it moves.
#[inline(always)]
fn halves<W>(kind: Kind, v: &mut [W]) -> (&mut [W], &mut [W]) {
    let (q, p) = v.split_at_mut(v.len() / 2);
    if kind == Kind::QShear { (p, q) } else { (q, p) }
}

#[inline(always)]
fn is_zero<W: Vector>(e: SampleLanes<W>, v: &[W]) -> bool {
    let mut size = e.zero();
    for i in 0..v.len() {
        size += v[i].abs();
    }
    size.sum() == W::Real::default()
}

impl<W: Vector, N: Dim> Pass<W::Real, N> for Columns<'_, W, N> {
    type Number = W;

    #[inline(always)]
    fn zero(&self) -> W {
        self.0.zero()
    }
    #[inline(always)]
    fn parameter(&self, k: usize) -> W {
        self.0.parameter(k)
    }
    #[inline(always)]
    fn outline(&mut self, walk: impl FnOnce(&mut Self)) {
        outline!(self.0.context.e.0, walk(self));
    }

    #[inline(always)]
    fn block<B: Block<W::Real, N>>(&mut self, block: B, c: W) {
        let Carry { context, z, before, tangents, memo, work } = &mut self.0;
        let (e, n, planes, parameters) = (context.e, context.n, context.n.get(), context.parameters);
        for i in 0..planes {
            (before.q[i], before.p[i]) = (z.q[i], z.p[i]);
        }
        block.apply(Step { e: UniformLanes(e.0), n, c, parameters }, Phase { q: z.q, p: z.p }, memo);

        // A shear adds its Hessian times one half to the other. If N unit tangents fit in one vector, they give that
        // Hessian, and the potential need not see the 2N columns.
        let is_shear = matches!(B::KIND, Kind::QShear | Kind::PShear);
        let probes = is_shear
            && planes <= W::WIDTH
            && tangents.len() > 2 * planes
            && block.room(n).units(1) > 4 * planes;
        let mut probe = [e.zero(); 2 * crate::maths::WIDEST];
        if probes {
            for j in 0..planes {
                flat::unpack_mut(halves(B::KIND, &mut probe[..2 * planes]).0)[j * W::WIDTH + j] =
                    Scalar(crate::Real::of(1.0));
            }
        }
        let mut carried = if probes { &mut probe[..2 * planes] } else { &mut **tangents };
        while let Some((v, later)) = carried.split_at_mut_checked(2 * planes) {
            // Half the columns start with nothing in the half that the first shear reads.
            if !(is_shear && is_zero(e, halves(B::KIND, v).0)) {
                let (q, p) = v.split_at_mut(planes);
                let (v, sink) = (Phase { q: n.view_mut(q), p: n.view_mut(p) }, &mut Sink::none());
                block.tangent(
                    Step { e, n, c, parameters },
                    (before.q, before.p),
                    v,
                    Backprop { memo, work, sink },
                );
            }
            carried = later;
        }
        for first in (0..if probes { tangents.len() } else { 0 }).step_by(2 * planes) {
            let hessian = flat::reals(halves(B::KIND, &mut probe[..2 * planes]).1);
            let (kept, moved) = halves(B::KIND, &mut tangents[first..][..2 * planes]);
            for j in 0..planes {
                for i in 0..planes {
                    moved[i] = e.splat(hessian[i * W::WIDTH + j]).mul_add(kept[j], moved[i]);
                }
            }
        }
    }
}
