use symplecto::prelude::*;

const NONE: usize = 0;

symplectonet! {
    struct Kepler = pSh(V) where V: formula(|[x, y]| -1 / sqrt(x * x + y * y));
    struct Shear = qSh(F);
    struct ZeroWidth = qSh(F) where F: mlp(NONE);
    struct NoSuchConstant = qSh(STEP * F) where F: quad;
}

fn main() {
    Kepler::<f64, 3>::new(0);
    symplectonet!(<f64, 2> pSh(V) where V: formula(|[x]| cos(x)));
    Shear::<f64, 2>::new(0).forward(State::<f64, 1>::new([0.0], [1.0]));
}
