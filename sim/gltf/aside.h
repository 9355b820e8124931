/* Reads markup that must not fail its file, through a document of its own. That document's first failure makes one body
 * or joint unusable. */
#ifndef PLAZA_GLTF_ASIDE_H
#define PLAZA_GLTF_ASIDE_H

#include "sim/json/reader.h"
#include "sim/park/physics.h"

/* Its members point at each other, so it must stay where it was opened. */
typedef struct plaza_aside {
    plaza_json_document document;
    plaza_error error;
    plaza_json root;
} plaza_aside;

void plaza_aside_open(plaza_aside *aside);

/* A node for `value`, which messages call `key`. */
plaza_json plaza_aside_node(plaza_aside *aside, const char *key, json_t *value);

/* Records a failure, if there was one, in `source`. */
void plaza_aside_close(const plaza_aside *aside, plaza_source *source);

/* Says how a body or a joint differs from what the file asks for, unless there is a remark already. */
void plaza_remark(plaza_source *source, const char *remark);

#endif
