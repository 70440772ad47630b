use symplecto::prelude::*;

symplectonet! {
    #[angles(q1, q3)]
    struct Rotors = pSh(G) o qSh(F);
}

fn main() {
    // Every constructor reads this. Through one, the message would quote the runtime too.
    let _ = Rotors::<f64, 2>::LAYOUT;
}
