/* A learned map: half a unit of time of the pendulum H = p^2/2 - cos q, for |q| <= 2 and |p| <= 1.8.
 * The functions keep no state, allocate nothing, and may be called from any number of threads. */
#ifndef PENDULUM_H
#define PENDULUM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    double q, p;
} pendulum_particle;

/* One step, and one step back, in place. z must not be NULL. */
void pendulum_forward(pendulum_particle *z);
void pendulum_inverse(pendulum_particle *z);

/* Moves each of `count` particles by `steps` steps, in place, on vector instructions. */
void pendulum_advance(pendulum_particle *particles, size_t count, size_t steps);

#ifdef __cplusplus
}
#endif

#endif
