/* Each person's part in park life, from the beginning of a stay to its end, and the asks of their client. */
#ifndef PLAZA_LIFE_RESIDENTS_H
#define PLAZA_LIFE_RESIDENTS_H

#include "server/life/state.h"

/* All but `advance`. Their context is the life. */
void plaza_resident_begin(void *context, plaza_session *session);
void plaza_resident_enter(void *context, plaza_session *session);
void plaza_resident_end(void *context, plaza_session *session);
void plaza_resident_cross(void *context, plaza_session *session, uint32_t zone, bool entered, const plaza_vec3 *from);
void plaza_resident_ask(void *context, plaza_session *session, uint32_t number, const Plaza__Ask *ask);

/* For the vault's sink. */
void plaza_resident_changed(void *context, void *holder, const plaza_account *before, const plaza_account *after);
void plaza_resident_unreadable(void *context, void *holder, const plaza_error *error);

void plaza_residents_advance(plaza_life *life);
void plaza_residents_release(plaza_life *life);

/* The rules hear it leave, if they have heard it join. */
void plaza_resident_part(plaza_life *life, plaza_resident *resident, bool moving);

/* Its attributes, with its name and outfit. */
json_t *plaza_persona_describe(const plaza_life *life, const plaza_persona *persona);

/* Its name, version, attributes and holdings, as commands and events give them. */
json_t *plaza_resident_describe(plaza_life *life, const plaza_resident *resident);

plaza_status plaza_asking_unpack(const plaza_asking *asking, ProtobufCBinaryData bytes, plaza_fields *fields);

/* For an ask that everyone in view would be sent. */
plaza_status plaza_asking_take_show(const plaza_asking *asking);

#endif
