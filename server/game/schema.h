/* What a park's rules have defined: its attributes, interactions, requests and actions, each with its bounds. */
#ifndef PLAZA_GAME_SCHEMA_H
#define PLAZA_GAME_SCHEMA_H

#include "protocol/fields.h"
#include "sim/json/reader.h"

enum { PLAZA_MAX_DEFINITIONS = 128, PLAZA_MAX_REQUEST_S = 120, PLAZA_DEFAULT_REQUEST_MS = 10000 };

#define PLAZA_MAX_REACH 50

/* The definition of one attribute, or of one field of an interaction or a request. */
typedef struct plaza_spec {
    const char *key;
    uint32_t type;
    bool client_owned, is_private, is_stored, is_optional;
    double min, max;
    const json_t *choices; /* The values that a text may have, or NULL for any. */
} plaza_spec;

typedef struct plaza_specs {
    uint32_t count;
    plaza_spec *list;
} plaza_specs;

/* The definition of an interaction or a request. */
typedef struct plaza_form {
    const char *name;
    bool needs_consent;
    uint32_t timeout_ms;
    plaza_specs fields;
} plaza_form;

typedef struct plaza_forms {
    uint32_t count;
    plaza_form *list;
} plaza_forms;

/* A park without rules has a schema that is zeroed except for the reach. */
typedef struct plaza_schema {
    json_t *source; /* Owns the schema's strings. */
    float reach;
    plaza_specs attributes;
    plaza_forms interactions, requests;
    const json_t *actions; /* The actions that a client may play, or NULL for any. */
} plaza_schema;

/* A failure is kept in the node's document. Either way, plaza_schema_release must follow. */
void plaza_schema_read(plaza_schema *schema, const plaza_json *node);
void plaza_schema_release(plaza_schema *schema);

/* NULL if the attribute is not defined. The name and the outfit always are. */
const plaza_spec *plaza_schema_attribute(const plaza_schema *schema, const char *key);

/* NULL after setting the error, in which `kind` says what was looked for. */
const plaza_form *plaza_forms_find(const plaza_forms *forms, const char *kind, const char *name, plaza_error *error);

bool plaza_schema_allows_action(const plaza_schema *schema, const char *name);

/* These check types and bounds, and convert a whole number to the defined numeric type. */
plaza_status plaza_spec_check(const plaza_spec *spec, plaza_field *field, plaza_error *error);
plaza_status plaza_form_check(const plaza_form *form, plaza_fields *fields, plaza_error *error);

#endif
