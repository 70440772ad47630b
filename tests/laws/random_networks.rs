// Written by the test in twins.rs.
twins! {
    seed_0: 0, 1, Net { #[angles(q1)] struct Net(h, mu) = qSh(h * mu * Last) o Damp(0.5 * g1) o Rev(Rev(qSh(-F2))) where F2: mlp(2; sigmoid, ), Last: quad; }
    seed_1: 1, 2, Net { struct Net = qSh(Last) o Ridge(0.5 * F1) where F1: mlp(18; sigmoid, ) + poly(1; ), Last: quad; }
    seed_2: 2, 3, Net { struct Net = qSh(Last) o [St(0.5 * F1) o Rot(0.5 * F2) o (pSh(0.5 * F3))^-1; 3] where F1: quad(), F2: quad() + mlp(13; softplus, ), F3: poly(5; ), Last: quad; }
    seed_3: 3, 5, Net { #[angles(q5)] struct Net = qSh(Last) o Rev(Rev([qSh(F1); 3])) where F1: mlp(4, 7; sigmoid, ) + poly(1; ), Last: quad; }
    seed_4: 4, 1, Net { struct Net = qSh(Last) o [Rot(0.5 * F1); 1] o A2^-1 o pSh(F4) o A2 where F1: mlp(12, 13, 2; sin, ), F3: formula(|[x0]| 0.1 * (sinh(sin((-sin(x0)^2 + tan(cos(1.5))))) * (2 + (sinh(sin(cos(x0))) * (2 + 1.5^2)^-0.3)^2)^-0.3)), A2 = (Ridge(-F3))^-1, F4: mlp(13, 3; sin, ) + quad(), Last: quad; }
    seed_5: 5, 2, Net { #[angles(q2)] struct Net = qSh(Last) o Ridge(F1) where F1: formula(|[x0]| 0.1 * (-(-1.5^2 + tan(cos(1.5)))^2 + tan(cos((2 + sin(1.5))^cos(cos(x0)))))), Last: quad; }
    seed_6: 6, 3, Net { struct Net = qSh(Last) o qSh(0.5 * F1) o [pSh(F2); 2] where F1: formula(|[x0, x1, x2]| 0.1 * ((tanh(cos(x2)) + ln(2 + cos(x2)^2)) - ((-sin(x0)^2 + tan(cos(1.5))) - 1))) + mlp(5, 1; sin, ), F2: each(|x| k3 * cos(3 * x) + 0.1 * (tanh((tanh(sin(2 * x)) + ln(2 + sin(2 * x)^2))) + ln(2 + (sin(2 * x) * -cos(x))^2)); k3 = 0.25) + quad(), Last: quad; }
    seed_7: 7, 5, Net { #[angles(q5)] struct Net(h, mu) = qSh(h * mu * Last) o [A1^-1 o pSh(h / (2 + mu^2) * F3) o A1 o (qSh(F5))^-2; 2] where F2: mlp(14; tanh, ) + mlp(4; tanh, given = [mu]), A1 = qSh(0.5 * F2), F3: formula(|[x0, x1, x2, x3, x4]| 0.1 * ((sin(x0) - (sin(x0) - 1)) - ((sinh(sin(cos(x4))) * (2 + sin(x0)^2)^-0.3) - 1))) + each(|x| k4 * cos(3 * x) + 0.1 * (-(cos(x) / sqrt(2 + sin(2 * x)^2))^2 + tan(cos({ let s = sin(2 * x); s^3 - s.sin().exp() }))); k4 = 0.25), F5: mlp(17; tanh, ) + mlp(11, 16, 4; sigmoid, given = [mu]), Last: quad; }
    seed_8: 8, 1, Net { struct Net(h, mu) = qSh(h * mu * Last) o [St(-cos(mu) * F1) o qSh(F3); 2] o (Rev(Rot(-cos(mu) * F4)))^-2 where F1: each(|x| k2 * cos(3 * x) + 0.1 * ((sin(2 * x) * -sin(2 * x)) - ((sin(2 * x) - (sin(2 * x) - 1)) - 1)); k2 = 0.25), F3: mlp(5; softplus, given = [mu, h]), F4: formula(|[x0]| 0.1 * ((1.5 - (sin(x0) - 1)) * -(1.5 * -sin(x0)))), Last: quad; }
    seed_9: 9, 2, Net { struct Net(h, mu) = qSh(h * mu * Last) o Damp(-cos(mu) * g1) where Last: quad; }
    seed_10: 10, 3, Net { #[angles(q3)] struct Net = qSh(Last) o qSh(0.5 * F1) where F1: poly(1; ) + poly(3; ), Last: quad; }
    seed_11: 11, 5, Net { struct Net = qSh(Last) o A1^-1 o Damp(0.5 * g5) o A1 where F2: each(|x| k3 * cos(3 * x) + 0.1 * { let s = (cos(x) / sqrt(2 + cos(x)^2)); s^3 - s.sin().exp() }; k3 = 0.25) + poly(1; ), F4: poly(2; ) + mlp(4, 12; softplus, ), A1 = (qSh(0.5 * F2) o St(-F4))^2, Last: quad; }
}
