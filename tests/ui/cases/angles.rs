use symplecto::prelude::*;

const HALF: f64 = 0.5;

symplectonet! {
    #[angles(q1)]
    struct Stretch = St(Phi);
    #[angles(q1)]
    struct Rotation = Rot(H);
    #[angles(q1)]
    struct NotPeriodic = pSh(V) where V: formula(|[x, y]| cos(x / 2) + y * y);
    #[angles(q1)]
    struct HalfHarmonic = pSh(V) where V: each(|x| cos(HALF * x));
    #[angles(q1)]
    struct Shared = pSh(F) o qSh(F);
    #[angles(q3)]
    struct PastFormula = pSh(V) where V: formula(|[x, y]| cos(x - y));
    #[angles(p1)]
    struct Momentum = pSh(G);
    #[angles(q0)]
    struct FromZero = pSh(G);
    #[angles(q1, q1)]
    struct Twice = pSh(G);
    #[angles]
    struct Empty = pSh(G);
}

fn main() {
    symplectonet!(#[angles(q2)] <f64, 1> pSh(G));
}
