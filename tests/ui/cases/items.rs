use symplecto::prelude::*;

symplectonet! {
    struct Generic<T> = qSh(F);
    struct NoEquals { qSh(F) };
    #[repr(packed)]
    struct Packed = qSh(F);
    struct NoSemicolon = qSh(F)
    struct Mistaken = qsh(F) o A where A = pSh(G);
}

symplectonet!(Net = qSh(F));

// Nothing here adds an error to the one in its definition.
fn main() {
    let mut net = Mistaken::<f64, 1>::new(7);
    net.params_mut()[0] = net.a().forward(State::new([0.0], [1.0])).q[0];

    symplectonet!("qSh(F)");
    symplectonet!(<f64> "qSh(F)");
}
