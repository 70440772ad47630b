/* A symplectic map, written by symplecto. It needs only libm, keeps no state and uses no heap.
 *
 * @formula
 *
 * A state is @NAME_SIZE numbers: the positions, then the momenta.@notes
 */
#ifndef @NAME_SYMPLECTO_H
#define @NAME_SYMPLECTO_H

#include <stddef.h>

#define @NAME_PLANES @planes
#define @NAME_SIZE (2 * @NAME_PLANES)
#define @NAME_PARAMETERS @family

#ifdef __cplusplus
extern "C" {
#endif

/* Each replaces one state by its image, or by the state whose image it is. No call wraps angles. */
void @name_forward(double *state@declared);
void @name_inverse(double *state@declared);

/* The same for `count` states in a row. */
void @name_forward_all(double *states, size_t count@declared);
void @name_inverse_all(double *states, size_t count@declared);

#ifdef __cplusplus
}
#endif

#endif
