
static const application @direction_blocks[] = {@applications
};

INLINE void @direction_walk(double *z, size_t count, const double *parameters) {
    for (size_t i = 0; i < sizeof @direction_blocks / sizeof *@direction_blocks; i++) {
        const double *w = weights + @direction_blocks[i].weights;
        switch (@direction_blocks[i].code) {@cases
        }
    }
}

ENTRY(@name_@direction, (double *state@declared), (state@passed), {
    double z[SIZE];
    UNROLLED for (int i = 0; i < SIZE; i++) z[i] = state[i];
    @direction_walk(z, 1, @given);
    UNROLLED for (int i = 0; i < SIZE; i++) state[i] = z[i];
})

ENTRY(@name_@direction_all, (double *states, size_t count@declared), (states, count@passed), {
    for (size_t i = 0; i < count; i += GROUP)
        @direction_walk(states + i * SIZE, count - i < GROUP ? count - i : GROUP, @given);
})
