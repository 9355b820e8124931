#include "loadtest/load/crowd_score.h"

#include <stdlib.h>

#include "sim/base/alloc.h"

#define SQUARE_M 8.0F

/* People shown less people there, in squares that are aligned with the world's axes and origin. */
typedef struct grid {
    int64_t first_column, first_row, columns, rows;
    int32_t *excess;
} grid;

static int64_t square_of(float metres) {
    return (int64_t)floorf(metres / SQUARE_M);
}

static void count(const grid *self, plaza_vec3 position, int32_t people) {
    int64_t column = plaza_clamp(square_of(position.x) - self->first_column, 0, self->columns - 1);
    self->excess[plaza_clamp(square_of(position.z) - self->first_row, 0, self->rows - 1) * self->columns + column] +=
        people;
}

/* Returns how many are there. The observer itself is left out on both sides. */
static uint32_t count_people(const grid *squares, const plaza_population *population, const plaza_drawing *drawing) {
    uint32_t people = 0;
    for (const plaza_person *person = population->people; person < population->people + population->capacity;
         person++) {
        if (person == drawing->observer || person->room != drawing->observer->room ||
            !plaza_person_is_present(person, drawing->now_us)) {
            continue;
        }
        count(squares, plaza_route_at(&person->route, drawing->now_us).pose.position, -1);
        people++;
    }
    return people;
}

bool plaza_score_crowd(plaza_score *score, const plaza_population *population, const plaza_drawing *drawing) {
    const plaza_park_info *park = &population->park;
    grid squares = {square_of(park->min.x), square_of(park->min.z), .excess = NULL};
    squares.columns = square_of(park->max.x) - squares.first_column + 1;
    squares.rows = square_of(park->max.z) - squares.first_row + 1;
    uint32_t figure_count = plaza_client_get_figures(drawing->client, NULL, 0, sizeof(plaza_figure));
    plaza_figure *figures = plaza_alloc(NULL, figure_count, sizeof *figures);
    squares.excess = plaza_alloc(NULL, (size_t)(squares.columns * squares.rows), sizeof *squares.excess);
    bool allocated = figures && squares.excess;
    if (allocated) {
        plaza_client_get_figures(drawing->client, figures, figure_count, sizeof *figures);
        for (uint32_t i = 0; i < figure_count; i++) count(&squares, figures[i].position, 1);
        for (uint32_t i = 0; i < drawing->count; i++) count(&squares, drawing->avatars[i].pose.position, 1);
        score->crowd_error.whole += count_people(&squares, population, drawing);
        for (int64_t i = 0; i < squares.columns * squares.rows; i++) score->crowd_error.part += abs(squares.excess[i]);
    }
    plaza_free(NULL, figures);
    plaza_free(NULL, squares.excess);
    return allocated;
}
