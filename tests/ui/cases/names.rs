use symplecto::prelude::*;

symplectonet! {
    struct UnknownPart = Kik o qSh(F) where Kick = pSh(G);
    struct BarePotential = F o pSh(G) where F: quad;
    struct PartInBlock = qSh(A) where A = pSh(G);
    struct Recursive = A where A = B o qSh(F), B = A^2;
    struct CopiedOutside = qSh(F) o [pSh(G) o qSh(F); 3];
    struct CopiedPart = A o [A; 3] where A = qSh(F);
    struct RidgeAndShear = Ridge(R) o qSh(R);
    struct RateAndPotential = Damp(g) o qSh(g);
    struct DeclaredRate = Damp(G) where G: quad;
    struct NoRate = Damp(0.1);
    struct DampInRev = Rev(A) where A = Damp(g) o qSh(F);
    struct Collision = Damp(g) o pSh(G);
    struct Shadowing = qSh(Forward);
    struct Undeclared = qSh(h * F);
    struct Misspelled(step) = qSh(stpe * F);
    struct UndeclaredGiven = qSh(F) where F: mlp(4; given = [mu]);
    struct UnusedParameter(h, mu) = qSh(h * F);
    struct ParameterTwice(h, h) = qSh(h * F);
}

fn main() {}
