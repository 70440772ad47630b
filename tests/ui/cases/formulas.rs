use symplecto::prelude::*;

symplectonet! {
    struct UnknownFunction = pSh(V) where V: each(|x| floor(x));
    struct Logarithm = pSh(V) where V: each(|x| log(x));
    struct Method = pSh(V) where V: each(|x| x.sqr());
    struct UnknownName = pSh(V) where V: each(|x| k * x * x);
    struct Misspelled = pSh(V) where V: each(|x| omgea * x * x; omega = 1.0);
    struct Pi = pSh(V) where V: each(|x| cos(pi * x));
    struct Python = pSh(V) where V: each(|x| x ** 2);
    struct Cast = pSh(V) where V: each(|x| x * x * (u8::MAX as f32));
    struct Arguments = pSh(V) where V: each(|x| sin(x, 2));
    struct Index = pSh(V) where V: formula(|x| x[0] * x[1]);
    struct TwoInputs = pSh(V) where V: each(|x, y| x * y);
    struct NoBraces = pSh(V) where V: each(|x| let s = x * x; s * s);
    struct NoStart = pSh(V) where V: each(|x| k * x * x; k);
    struct Idle = pSh(V) where V: each(|x| x * x + c; c = 1.0);
    struct InputTwice = pSh(V) where V: formula(|[x, x]| x * x);
    struct ConstantTwice = pSh(V) o qSh(W) where V: each(|x| m * x * x; m = 1), W: each(|p| p * p / m; m = 1);
    struct Imaginary = pSh(V) where V: each(|x| sqrt(-1) * x);
    struct RootAtStart = pSh(V) where V: each(|x| k * x * x; k = sqrt(f64::EPSILON));
    struct TwoSizes = pSh(V) o qSh(W) where V: formula(|[x]| x * x), W: formula(|[a, b]| a * b);
    struct WideRidge = Ridge(V) where V: formula(|[x, y]| x * y);
}

fn main() {}
