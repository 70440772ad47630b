use symplecto::prelude::*;

symplectonet! {
    struct LearnedFlow = Flow(H) where H: mlp(8);
    struct UndeclaredFlow = Flow(H);
    struct OddFlow = Flow(H) where H: formula(|[x, y, p]| x * y * p);
    struct FlowAndShear = Flow(H) o pSh(H) where H: formula(|q, p| q * p);
    #[angles(q1)]
    struct Aperiodic = Flow(H) where H: formula(|q, p| q * p);

    struct Equals = qSh(K / m) where K: quad, m = 1.0;
    struct NoStart = qSh(K / m) where K: quad, m: constant;
    struct Unused = qSh(K) where K: quad, m: constant(1.0);
    struct Idle = qSh(K) where K: each(|p| p * p + m), m: constant(1.0);
    struct TrainedStart = qSh(K / m / k) where K: quad, m: constant(1.0), k: constant(2 * m);
    struct DeclaredRate = Damp(g) where g: constant(0.1);

    struct OneArgument = pSh(V) where V: each(|x| atan2(x));
    struct PastTheEnd = pSh(V) where V: formula(|x[3]| sum(i in 0..3; (x[i + 1] - x[i])^2));
    struct Fraction = pSh(V) where V: formula(|x[4]| sum(i in 0..4; x[i / 2]^2));
    struct NoIndex = pSh(V) where V: formula(|x[3]| x * x);
    struct NoRange = pSh(V) where V: formula(|x[3]| sum(x));
    struct Remainder = pSh(V) where V: each(|x| x % 2);

    struct NoInputs = pSh(V) where V: mlp(8; of = sqrt(x));
    struct Fixed = pSh(V) where V: mlp(8; of = |x| 1);
    struct OfARidge = Ridge(R) where R: mlp(8; of = |y| y * y);
    #[angles(q1)]
    struct AperiodicFeature = pSh(V) where V: mlp(8; of = |x| x);

    struct Bare = qScale(S) o pSh(V);
    struct Inside = C^-1 o pMix(M) o C where C = pScale(S);
    struct Outside = Damp(g) o C^-1 o qSh(F) o C where C = pScale(S);
    #[angles(q1)]
    struct ScaledAngle = C^-1 o qSh(F) o C where C = qScale(S);
}

fn main() {}
