#include "sim/gltf/report.h"

#include <stdio.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

void plaza_import_report_count(plaza_import_report *report, plaza_finding finding, const char *name, uint32_t node) {
    struct plaza_tally *tally = &report->tallies[finding];
    if (tally->count++ >= PLAZA_COUNT(tally->examples)) return;
    char *example = tally->examples[tally->count - 1];
    plaza_text_copy(example, sizeof *tally->examples, name);
    plaza_text_clean(example);
    if (!*name) snprintf(example, sizeof *tally->examples, "nodes[%u]", node);
}

void plaza_import_report_write(const plaza_import_report *report, const char *path, plaza_park *park) {
#define X(name, outcome, reason) {outcome, reason},
    static const char *const texts[][2] = {PLAZA_FINDINGS(X)};
#undef X
    plaza_park_note(park, "Model     %s", path);
    bool has_bodies = report->tallies[PLAZA_FINDING_MOTION].count > 0;
    for (size_t finding = 0; finding < PLAZA_FINDING_COUNT; finding++) {
        const struct plaza_tally *tally = &report->tallies[finding];
        bool is_about_bodies = finding == PLAZA_FINDING_BODY_FILTER || finding == PLAZA_FINDING_ODD_SURFACE;
        if (tally->count == 0 || (has_bodies ? finding == PLAZA_FINDING_FILTER : is_about_bodies)) continue;
        plaza_park_note(park, "  %-11s %s: %u (%s%s%s%s%s%s)", texts[finding][0], texts[finding][1], tally->count,
                        tally->examples[0], tally->count > 1 ? ", " : "", tally->examples[1],
                        tally->count > 2 ? ", " : "", tally->examples[2], tally->count > 3 ? ", ..." : "");
    }
}
