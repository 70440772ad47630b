use symplecto::prelude::*;

symplectonet! {
    struct Unused = qSh(F1) o pSh(G) where F2: quad;
    struct UnusedPart = qSh(F) where A = pSh(G);
    struct Twice = qSh(F) where F: quad, F: mlp(4);
    struct TwoKinds = St(Phi) where Phi: quad, Phi = qSh(F);
    struct ZeroWidth = qSh(F) where F: mlp(8, 0);
    struct NoWidth = qSh(F) where F: mlp();
    struct ZeroDegree = qSh(F) where F: poly(0);
    struct Misspelled = qSh(F) where F: mpl(8);
    struct Activation = qSh(F) where F: mlp(8; sigmod);
    struct Relu = qSh(F) where F: mlp(8; relu);
    struct Comma = qSh(F) where F: mlp(8, tanh);
    struct TwoActivations = qSh(F) where F: mlp(8, 8; tanh, sin);
    struct PolyActivation = qSh(F) where F: poly(3; tanh);
    struct Equals = qSh(F) where F = mlp(8);
    struct NoComma = qSh(F) o pSh(G) where F: quad G: quad;
}

fn main() {}
