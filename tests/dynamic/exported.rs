const MAP_1: f64 = 1.327e20;
symplectonet! {
    #[angles(q1)]
    pub struct Map(h) = A^-1 o pSh(h * V) o A where
        A = [qSh(F); 3],
        F: mlp(20, 10; tanh),
        V: each(|x| -self::MAP_1 * cos(x) * k; k = -2.5e-20);
}
