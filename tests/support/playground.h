/* A scene with some of everything that the dynamics has, and the hash that it must come to on every platform. It needs
 * no cmocka, so that it also runs as WebAssembly. */
#ifndef PLAZA_SUPPORT_PLAYGROUND_H
#define PLAZA_SUPPORT_PLAYGROUND_H

#include <plaza/dynamics.h>
#include <plaza/ragdoll.h>

enum { PLAYGROUND_STEPS = 1000 };

/* A change of the solver changes this. Every platform must then agree on the new one. */
#define PLAYGROUND_HASH UINT64_C(0xDED901055C4B1A18)

typedef struct playground {
    plaza_world *world;
    plaza_dynamics *dynamics;
    plaza_rig *rig;
    plaza_ragdoll *ragdoll;
    plaza_controller *controller;
    plaza_body_id kart, walker, bullet, loose_crate;
    uint32_t event_counts[PLAZA_CONTACTS_OVERFLOWED + 1];
} playground;

/* Aborts on failure. */
void playground_open(playground *self, const plaza_allocator *allocator);
void playground_close(playground *self);

/* Gives the inputs that are due, and takes the step with this number. The controller walks only in the first 300. */
void playground_step(playground *self, uint32_t step);

#endif
