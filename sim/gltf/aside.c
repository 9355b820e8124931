#include "sim/gltf/aside.h"

#include "sim/base/text.h"

void plaza_aside_open(plaza_aside *aside) {
    *aside = (plaza_aside){.document.error = &aside->error, .root.document = &aside->document};
}

plaza_json plaza_aside_node(plaza_aside *aside, const char *key, json_t *value) {
    return (plaza_json){&aside->document, value, &aside->root, key, 0};
}

void plaza_aside_close(const plaza_aside *aside, plaza_source *source) {
    if (aside->document.status == PLAZA_OK) return;
    source->is_unusable = true;
    plaza_text_copy(source->remark, sizeof source->remark, aside->error.message);
}

void plaza_remark(plaza_source *source, const char *remark) {
    if (!*source->remark) plaza_text_copy(source->remark, sizeof source->remark, remark);
}
