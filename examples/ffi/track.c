/* Tracks particles through the learned pendulum, and checks what comes out. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "pendulum.h"

enum { COUNT = 37, STEPS = 100 };

static double energy(pendulum_particle z) { return z.p * z.p / 2 - cos(z.q); }

static double distance(pendulum_particle a, pendulum_particle b) { return hypot(a.q - b.q, a.p - b.p); }

static void check(int holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "false: %s\n", claim);
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    pendulum_particle start[COUNT], batch[COUNT];
    for (int i = 0; i < COUNT; i++) start[i] = batch[i] = (pendulum_particle){0.2 + 1.5 * i / COUNT, 0.0};
    pendulum_advance(batch, COUNT, STEPS);
    pendulum_advance(NULL, 0, STEPS);

    for (int i = 0; i < COUNT; i++) {
        pendulum_particle z = start[i];
        pendulum_forward(&z);
        check(fabs(z.p + 0.5 * sin(start[i].q)) < 0.02, "gravity pulls the pendulum back");
        for (int step = 1; step < STEPS; step++) pendulum_forward(&z);
        check(distance(z, batch[i]) < 1e-10, "a batch equals its points");
        check(fabs(energy(z) - energy(start[i])) < 1e-3, "energy is kept");
        for (int step = 0; step < STEPS; step++) pendulum_inverse(&z);
        check(distance(z, start[i]) < 1e-10, "the inverse leads back");
    }
    printf("C: %d particles went %d steps and came back\n", COUNT, STEPS);
    return EXIT_SUCCESS;
}
