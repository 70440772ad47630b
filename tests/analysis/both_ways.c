/* Takes a family's parameter and some states. Prints their images and preimages, one by one and as a batch. */
#include <stdio.h>
#include <stdlib.h>

#include "map.h"

int main(int argc, char **argv) {
    const double parameter = atof(argv[1]);
    const size_t len = (size_t)argc - 2, count = len / MAP_SIZE;
    double states[1024];
    for (int call = 0; call < 4; call++) {
        for (size_t i = 0; i < len; i++) states[i] = atof(argv[2 + i]);
        for (size_t i = 0; call < 2 && i < count; i++) (call ? map_inverse : map_forward)(states + i * MAP_SIZE, &parameter);
        if (call >= 2) (call == 3 ? map_inverse_all : map_forward_all)(states, count, &parameter);
        for (size_t i = 0; i < len; i++) printf("%.17g\n", states[i]);
    }
    return 0;
}
