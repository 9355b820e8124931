#include "server/game/schema.h"

#include <stdlib.h>
#include <string.h>

#include "server/game/values.h"
#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { DEFAULT_OFFER_MS = 20000 };

static const char *const type_names[] = {"nothing", "flag", "integer", "number", "text", "vector"};

static bool read_either(const plaza_json *object, const char *key, const char *usual, const char *other) {
    plaza_json node = plaza_json_optional(object, key);
    const char *word = plaza_json_string(&node, usual);
    if (strcmp(word, usual) != 0 && strcmp(word, other) != 0) {
        plaza_json_fail(&node, "must be \"%s\" or \"%s\"", usual, other);
    }
    return strcmp(word, other) == 0;
}

static uint32_t read_type(const plaza_json *node) {
    const char *name = plaza_json_string(node, "text");
    for (uint32_t type = PLAZA_FIELD_FLAG; type < PLAZA_COUNT(type_names); type++) {
        if (strcmp(type_names[type], name) == 0) return type;
    }
    plaza_json_fail(node, "must be flag, integer, number, text or vector");
    return PLAZA_FIELD_TEXT;
}

static const json_t *read_texts(const plaza_json *object, const char *key, size_t longest) {
    plaza_json list = plaza_json_optional(object, key);
    for (size_t i = 0; i < plaza_read_length(&list, 4096); i++) {
        plaza_json element = plaza_json_element(&list, i);
        plaza_read_text(&element, longest);
    }
    return list.value;
}

static plaza_spec read_spec(const plaza_json *node, bool is_attribute) {
    plaza_spec spec = {.key = node->key, .min = -(double)PLAZA_MAX_INTEGER, .max = (double)PLAZA_MAX_INTEGER};
    uint32_t look = is_attribute ? plaza_look_of(node->key) : PLAZA_NO_LOOK;
    bool is_outfit = look < PLAZA_LOOK_NAME;
    if (json_is_string(node->value) && look == PLAZA_NO_LOOK) {
        spec.type = read_type(node);
        return spec;
    }
    if (look != PLAZA_NO_LOOK) {
        PLAZA_JSON_KEYS(node, "owner", "stored", "choices");
    } else if (is_attribute) {
        PLAZA_JSON_KEYS(node, "type", "owner", "private", "stored", "min", "max", "choices");
    } else {
        PLAZA_JSON_KEYS(node, "type", "optional", "min", "max", "choices");
    }
    plaza_json type = (look == PLAZA_NO_LOOK ? plaza_json_required : plaza_json_optional)(node, "type");
    plaza_json min = plaza_json_optional(node, "min"), max = plaza_json_optional(node, "max");
    spec.type = read_type(&type);
    spec.client_owned =
        is_outfit ? !read_either(node, "owner", "client", "server") : read_either(node, "owner", "server", "client");
    spec.is_private = plaza_read_flag(node, "private");
    spec.is_stored = plaza_read_flag(node, "stored");
    spec.is_optional = plaza_read_flag(node, "optional");
    spec.min = plaza_json_number(&min, spec.min, spec.max, spec.min);
    spec.max = plaza_json_number(&max, spec.min, spec.max, spec.max);
    spec.choices = read_texts(node, "choices", PLAZA_FIELD_TEXT_MAX);
    if (spec.choices && spec.type != PLAZA_FIELD_TEXT) plaza_json_fail(node, "only a text has choices");
    if ((min.value || max.value) && spec.type != PLAZA_FIELD_INTEGER && spec.type != PLAZA_FIELD_NUMBER) {
        plaza_json_fail(node, "only an integer or a number has a min and a max");
    }
    return spec;
}

static void *allocate_for(const plaza_json *object, size_t most, size_t size) {
    void *list = plaza_alloc(NULL, plaza_read_member_count(object, most), size);
    if (!list) plaza_json_fail_with(object, PLAZA_ERR_MEMORY, "out of memory");
    return object->document->status == PLAZA_OK ? list : (free(list), NULL);
}

static plaza_specs read_specs(const plaza_json *object, const char *key, bool attributes) {
    plaza_json node = plaza_json_optional(object, key), member = {0};
    size_t most = attributes ? PLAZA_MAX_DEFINITIONS : PLAZA_MAX_FIELDS;
    plaza_specs specs = {0, allocate_for(&node, most, sizeof *specs.list)};
    while (specs.list && plaza_next_member(&node, &member)) specs.list[specs.count++] = read_spec(&member, attributes);
    return specs;
}

static plaza_form read_form(const plaza_json *node, bool is_interaction) {
    if (is_interaction) {
        PLAZA_JSON_KEYS(node, "fields", "timeout_s", "consent");
    } else {
        PLAZA_JSON_KEYS(node, "fields", "timeout_s");
    }
    plaza_form form = {.name = node->key, .needs_consent = plaza_read_flag(node, "consent")};
    form.timeout_ms = (uint32_t)plaza_read_ms(node, "timeout_s", 0.1, PLAZA_MAX_REQUEST_S,
                                              form.needs_consent ? DEFAULT_OFFER_MS : PLAZA_DEFAULT_REQUEST_MS);
    form.fields = read_specs(node, "fields", false);
    return form;
}

static plaza_forms read_forms(const plaza_json *object, const char *key, bool interactions) {
    plaza_json node = plaza_json_optional(object, key), member = {0};
    plaza_forms forms = {0, allocate_for(&node, PLAZA_MAX_DEFINITIONS, sizeof *forms.list)};
    while (forms.list && plaza_next_member(&node, &member)) {
        forms.list[forms.count++] = read_form(&member, interactions);
    }
    return forms;
}

void plaza_schema_read(plaza_schema *schema, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "reach", "attributes", "interactions", "requests", "actions");
    schema->source = json_incref(node->value);
    schema->reach = (float)plaza_read_number(node, "reach", 0.1, PLAZA_MAX_REACH, PLAZA_DEFAULT_REACH);
    schema->attributes = read_specs(node, "attributes", true);
    schema->interactions = read_forms(node, "interactions", true);
    schema->requests = read_forms(node, "requests", false);
    schema->actions = read_texts(node, "actions", PLAZA_KEY_MAX);
}

static void release_forms(plaza_forms *forms) {
    for (uint32_t i = 0; i < forms->count; i++) free(forms->list[i].fields.list);
    free(forms->list);
}

void plaza_schema_release(plaza_schema *schema) {
    json_decref(schema->source);
    free(schema->attributes.list);
    release_forms(&schema->interactions);
    release_forms(&schema->requests);
    *schema = (plaza_schema){.reach = PLAZA_DEFAULT_REACH};
}

/* ---- Checking */

static const plaza_spec *find_spec(const plaza_specs *specs, const char *key) {
    for (uint32_t i = 0; i < specs->count; i++) {
        if (strcmp(specs->list[i].key, key) == 0) return &specs->list[i];
    }
    return NULL;
}

const plaza_spec *plaza_schema_attribute(const plaza_schema *schema, const char *key) {
    static const plaza_spec outfit = {.type = PLAZA_FIELD_TEXT, .client_owned = true};
    static const plaza_spec name = {.type = PLAZA_FIELD_TEXT};
    const plaza_spec *spec = find_spec(&schema->attributes, key);
    uint32_t look = spec ? PLAZA_NO_LOOK : plaza_look_of(key);
    if (look == PLAZA_NO_LOOK) return spec;
    return look == PLAZA_LOOK_NAME ? &name : &outfit;
}

const plaza_form *plaza_forms_find(const plaza_forms *forms, const char *kind, const char *name, plaza_error *error) {
    for (uint32_t i = 0; i < forms->count; i++) {
        if (strcmp(forms->list[i].name, name) == 0) return &forms->list[i];
    }
    plaza_error_set(error, PLAZA_ERR_ARGUMENT, "the park defines no %s \"%.40s\"", kind, name);
    return NULL;
}

static bool is_among(const json_t *texts, const char *text) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        if (strcmp(json_string_value(json_array_get(texts, i)), text) == 0) return true;
    }
    return !texts;
}

bool plaza_schema_allows_action(const plaza_schema *schema, const char *name) {
    return is_among(schema->actions, name);
}

plaza_status plaza_spec_check(const plaza_spec *spec, plaza_field *field, plaza_error *error) {
    bool numeric = field->type == PLAZA_FIELD_INTEGER || field->type == PLAZA_FIELD_NUMBER;
    if (numeric && (spec->type == PLAZA_FIELD_INTEGER || spec->type == PLAZA_FIELD_NUMBER)) {
        if (field->number < spec->min || field->number > spec->max) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" must be from %.16g to %.16g, not %.16g", field->key,
                              spec->min, spec->max, field->number);
        }
        bool whole = spec->type == PLAZA_FIELD_INTEGER && field->number == floor(field->number);
        *field = whole ? plaza_field_integer(field->key, (int64_t)field->number)
                       : plaza_field_number(field->key, field->number);
    }
    if (field->type != spec->type) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" must be of the type %s, not %s", field->key,
                          type_names[spec->type], type_names[field->type]);
    }
    if (is_among(spec->choices, field->text)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" is not among the choices for \"%s\"", field->text, field->key);
}

plaza_status plaza_form_check(const plaza_form *form, plaza_fields *fields, plaza_error *error) {
    for (plaza_field *field = fields->list; field < fields->list + fields->count; field++) {
        const plaza_spec *spec = find_spec(&form->fields, field->key);
        if (!spec) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" has no field \"%s\"", form->name, field->key);
        plaza_status status = plaza_spec_check(spec, field, error);
        if (status != PLAZA_OK) return status;
    }
    for (uint32_t i = 0; i < form->fields.count; i++) {
        const plaza_spec *spec = &form->fields.list[i];
        if (spec->is_optional || plaza_field_find(fields->list, fields->count, spec->key)) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" needs the field \"%s\"", form->name, spec->key);
    }
    return PLAZA_OK;
}
