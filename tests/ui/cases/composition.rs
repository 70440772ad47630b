use symplecto::prelude::*;

symplectonet! {
    struct LowerCase = psh(G) o qSh(F);
    struct UnknownBlock = Kick(G);
    struct Star = pSh(G) * qSh(F);
    struct NoOperator = pSh(G) qSh(F);
    struct Trailing = pSh(G) o where G: quad;
    struct NoArgument = pSh() o qSh(F);
    struct NoBrackets = pSh o qSh(F);
    struct NoCount = [qSh(F)];
    struct NoCopies = [qSh(F); 0];
    struct Variable = [qSh(F); n];
    struct HalfPower = qSh(F)^0.5;
    struct NoPower = qSh(F)^;
    struct Inline = qSh(mlp(8));
    struct SumInBlock = qSh(F + G);
    struct TwoPotentials = qSh(F * G) o pSh(G) where F, G: quad;
    struct Squared = qSh(F * F);
    struct NoStar = qSh(2F);
    struct ByZero = qSh(F / 0);
}

fn main() {}
