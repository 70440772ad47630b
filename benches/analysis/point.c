/* Prints the nanoseconds of a step, for one point that waits for its last image and for a batch. */
#include <stdio.h>
#include <time.h>

#include "map.h"

enum { BATCH = 1000, STEPS = 100, REPEATS = 100, RUNS = 30 };

static double states[BATCH * MAP_SIZE];

static double best(int batch) {
    double least = 1e300;
    for (int run = 0; run < RUNS; run++) {
        const clock_t start = clock();
        for (int repeat = 0; repeat < (batch ? 1 : REPEATS); repeat++) {
            for (int i = 0; i < (batch ? BATCH : 1) * MAP_SIZE; i++) states[i] = 0.1;
            for (int step = 0; step < (batch ? STEPS * REPEATS / BATCH : STEPS); step++) {
                if (batch) map_forward_all(states, BATCH);
                else map_forward(states);
            }
        }
        const double time = 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (STEPS * REPEATS);
        if (time < least) least = time;
    }
    return least;
}

int main(void) {
    printf("%f %f\n", best(0), best(1));
    return 0;
}
