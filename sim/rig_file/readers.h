/* The readers of each format. They report through the JSON document, and plaza_rig_read takes back what they added. */
#ifndef PLAZA_RIG_READERS_H
#define PLAZA_RIG_READERS_H

#include "sim/gltf/document.h"
#include "sim/secondary/rig.h"

#define RIG_LARGEST 1e6

void plaza_read_vrm(plaza_rig *rig, plaza_gltf *gltf);
void plaza_read_rig_json(plaza_rig *rig, const plaza_json *root);

/* ---- Shared among them */

static inline bool plaza_json_ok(const plaza_json *node) {
    return node->document->status == PLAZA_OK;
}

/* Fails the document at this node if a call on the rig has failed. */
static inline void plaza_json_pass_on(const plaza_json *node, plaza_status status, const plaza_error *cause) {
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, cause->message);
}

/* Room for `count` zeroed elements, for the caller to free; or NULL, which fails the document. */
void *plaza_json_scratch(const plaza_json *node, size_t count, size_t size);

/* An optional member that is a number, or three numbers. */
float plaza_json_float_at(const plaza_json *object, const char *key, double low, double high, float fallback);
plaza_vec3 plaza_json_vec3_at(const plaza_json *object, const char *key, plaza_vec3 fallback);

/* ---- The parts of a JSON rig */

/* The index of a name in one of the rig's lists. If it is missing, that fails the document at `place`. */
uint32_t plaza_json_find_name(const plaza_rig *rig, const plaza_json *place, const char *name, uint32_t list);

/* The thing in one of the rig's lists that a string names. NONE if the string is absent or wrong. */
uint32_t plaza_json_named(const plaza_rig *rig, const plaza_json *name, uint32_t list);

/* An object's own name, which must be new to the list. */
const char *plaza_json_new_name(const plaza_rig *rig, const plaza_json *object, uint32_t list);

/* A number from 0 to 31. */
uint32_t plaza_json_part_at(const plaza_json *object, const char *key);

void plaza_read_chain_json(plaza_rig *rig, const plaza_json *node);
void plaza_read_sheet_json(plaza_rig *rig, const plaza_json *node);
void plaza_read_weave_json(plaza_rig *rig, const plaza_json *node);
void plaza_read_link_json(plaza_rig *rig, const plaza_json *node);

#endif
