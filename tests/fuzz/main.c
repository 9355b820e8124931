/* plaza-fuzz                              lists the targets
 * plaza-fuzz --target=NAME --sow=FOLDER   writes a target's seeds
 * plaza-fuzz --target=NAME ...            runs libFuzzer, which ignores flags that have two dashes */
#include "server/base/file.h"
#include "sim/base/text.h"
#include "tests/fuzz/fuzz.h"

typedef struct target {
    const char *name;
    void (*run)(input bytes), (*seed)(void);
} target;

#define ENTRY(name) {#name, fuzz_##name, seed_##name},
static const target targets[] = {FUZZ_TARGETS(ENTRY)};
static const target *chosen;
static const char *seed_folder;

void seed_bytes(const void *data, size_t size) {
    static unsigned count;
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%u", seed_folder, ++count);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void seed_text(const char *text) {
    text = json(text);
    seed_bytes(text, strlen(text));
}

void seed_file(const char *path) {
    char whole[4096];
    plaza_text_file file;
    snprintf(whole, sizeof whole, PLAZA_SOURCE_DIR "/%s", path);
    assert_ok(plaza_read_file(whole, 1000000, &file, NULL));
    seed_bytes(file.text, file.size);
    free(file.text);
}

input next_piece(input *rest) {
    input piece = {rest->data + 1, PLAZA_MIN(*rest->data, rest->size - 1)};
    *rest = (input){piece.data + piece.size, rest->size - 1 - piece.size};
    return piece;
}

void check_outcome(plaza_status status, const plaza_error *error) {
    REQUIRE(status == PLAZA_OK ||
            (error->status == status && *error->message && plaza_text_is_plain(error->message, sizeof error->message)));
}

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (char **argument = *arguments; argument < *arguments + *count; argument++) {
        if (strncmp(*argument, "--sow=", 6) == 0) seed_folder = *argument + 6;
        for (size_t i = 0; strncmp(*argument, "--target=", 9) == 0 && i < PLAZA_COUNT(targets); i++) {
            if (strcmp(*argument + 9, targets[i].name) == 0) chosen = &targets[i];
        }
    }
    for (size_t i = 0; !chosen && i < PLAZA_COUNT(targets); i++) puts(targets[i].name);
    if (chosen && seed_folder) chosen->seed();
    if (!chosen || seed_folder) exit(!chosen && *count > 1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *copy = calloc(size + 1, 1);
    REQUIRE(copy);
    if (size) memcpy(copy, data, size);
    chosen->run((input){copy, size});
    free(copy);
    return 0;
}
