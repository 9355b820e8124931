#include "sim/gltf/survey.h"

#include <stdio.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

void plaza_survey_count(plaza_survey *survey, plaza_verdict verdict, const char *name, uint32_t node) {
    struct plaza_tally *tally = &survey->tallies[verdict];
    if (tally->count++ >= PLAZA_COUNT(tally->examples)) return;
    char *example = tally->examples[tally->count - 1];
    plaza_text_copy(example, sizeof *tally->examples, name);
    plaza_text_clean(example);
    if (!*name) snprintf(example, sizeof *tally->examples, "nodes[%u]", node);
}

void plaza_survey_write(const plaza_survey *survey, const char *path, plaza_park *park) {
#define X(name, outcome, reason) {outcome, reason},
    static const char *const texts[][2] = {PLAZA_VERDICTS(X)};
#undef X
    plaza_park_note(park, "Model     %s", path);
    for (size_t verdict = 0; verdict < PLAZA_VERDICT_COUNT; verdict++) {
        const struct plaza_tally *tally = &survey->tallies[verdict];
        if (tally->count == 0) continue;
        plaza_park_note(park, "  %-11s %s: %u (%s%s%s%s%s%s)", texts[verdict][0], texts[verdict][1], tally->count,
                        tally->examples[0], tally->count > 1 ? ", " : "", tally->examples[1],
                        tally->count > 2 ? ", " : "", tally->examples[2], tally->count > 3 ? ", ..." : "");
    }
}
