/* Tells clients the present state of a holder: everyone what is public, and a person's own client the rest. */
#ifndef PLAZA_LIFE_PUBLISHING_H
#define PLAZA_LIFE_PUBLISHING_H

#include "server/life/state.h"

/* Its public attributes, or all of them. `out->data` has room for PLAZA_MAX_FIELD_BYTES. Fails if they are
 * too large. */
plaza_status plaza_pack_attributes(const plaza_holder *holder, bool private_too, ProtobufCBinaryData *out,
                                   plaza_error *error);

/* Posts the park, a venue or a prop, or revises an avatar's profile. */
void plaza_publish(plaza_life *life, plaza_holder *holder);

/* Rewrites the profile for those who have yet to ask for it, but does not trouble those who have it. */
void plaza_publish_quietly(plaza_life *life, const plaza_persona *persona);

void plaza_tell_own(plaza_life *life, const plaza_resident *resident, Plaza__Own *own);
void plaza_tell_own_attributes(plaza_life *life, const plaza_resident *resident);
void plaza_tell_own_look(plaza_life *life, const plaza_resident *resident, uint32_t look);
void plaza_tell_own_timeline(plaza_life *life, const plaza_resident *resident);

/* The holdings that differ. `before` may be NULL. */
void plaza_tell_own_holdings(plaza_life *life, const plaza_resident *resident, const plaza_account *before,
                             const plaza_account *after);

#endif
