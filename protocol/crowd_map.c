#include "protocol/crowd_map.h"

#include "protocol/bits.h"
#include "sim/base/vec.h"

enum {
    HEADING_BITS = 4,
    SHARE_BITS = 3,
    SPEED_BITS = 3,
    COUNT_ORDER = 1,
    MAX_VALUE = 1 << 20, /* Of a column, a row, a height or a count. */
    CELL_ROOM = 40,      /* Bytes for the longest cell and the writer's overshoot. */
};

/* Each cell is written as its difference from the one before. */
static const plaza_crowd_cell before_first = {.column = -1, .count = 1};

static void write_cell(plaza_bit_writer *writer, const plaza_crowd_cell *cell, const plaza_crowd_cell *before) {
    bits_write_golomb(writer, (uint32_t)(cell->row - before->row), 0);
    bits_write_signed(writer, cell->column - before->column - 1, 0);
    bits_write_signed(writer, cell->height - before->height, 0);
    bits_write_signed(writer, (int32_t)cell->count - (int32_t)before->count, COUNT_ORDER);
    bits_write(writer, cell->has_facing, 1);
    if (cell->has_facing) bits_write(writer, cell->facing, HEADING_BITS);
    bits_write(writer, cell->moving != 0, 1);
    if (!cell->moving) return;
    bits_write(writer, cell->moving - 1U, SHARE_BITS);
    bits_write(writer, cell->speed - 1U, SPEED_BITS);
    bits_write(writer, cell->has_flow, 1);
    if (cell->has_flow) bits_write(writer, cell->flow, HEADING_BITS);
}

size_t plaza_write_crowd_cells(const plaza_crowd_cell *cells, uint32_t count, uint8_t out[PLAZA_CROWD_MAX_SIZE]) {
    uint8_t space[PLAZA_CROWD_MAX_SIZE + CELL_ROOM];
    plaza_bit_writer writer = bits_writer(space);
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        write_cell(&writer, &cells[i], i ? &cells[i - 1] : &before_first);
        size = (bits_written(&writer) + 7) / 8;
        if (size > PLAZA_CROWD_MAX_SIZE) return 0;
    }
    memcpy(out, space, size);
    return size;
}

static int32_t checked(plaza_bit_reader *reader, int64_t value, int64_t least) {
    return value >= least && value < MAX_VALUE ? (int32_t)value : (int32_t)bits_fail(reader);
}

static plaza_crowd_cell read_cell(plaza_bit_reader *reader, const plaza_crowd_cell *before) {
    plaza_crowd_cell cell = {0};
    cell.row = checked(reader, (int64_t)before->row + bits_read_golomb(reader, 0), 0);
    cell.column = checked(reader, (int64_t)before->column + 1 + bits_read_signed(reader, 0),
                          cell.row == before->row ? PLAZA_MAX(before->column, 0) : 0);
    cell.height = checked(reader, (int64_t)before->height + bits_read_signed(reader, 0), 0);
    cell.count = (uint32_t)checked(reader, (int64_t)before->count + bits_read_signed(reader, COUNT_ORDER), 1);
    cell.has_facing = bits_read(reader, 1);
    if (cell.has_facing) cell.facing = (uint8_t)bits_read(reader, HEADING_BITS);
    if (!bits_read(reader, 1)) return cell;
    cell.moving = (uint8_t)(bits_read(reader, SHARE_BITS) + 1);
    cell.speed = (uint8_t)(bits_read(reader, SPEED_BITS) + 1);
    cell.has_flow = bits_read(reader, 1);
    if (cell.has_flow) cell.flow = (uint8_t)bits_read(reader, HEADING_BITS);
    return cell;
}

bool plaza_read_crowd_cells(const Plaza__CrowdMap *map, plaza_crowd_cell cells[PLAZA_CROWD_MAX_CELLS]) {
    if (map->cell_count > PLAZA_CROWD_MAX_CELLS || map->cell_m == 0 || map->cell_m > PLAZA_CROWD_MAX_CELL_M) {
        return false;
    }
    plaza_bit_reader reader = bits_reader(map->cells.data, map->cells.len);
    for (uint32_t i = 0; i < map->cell_count; i++) cells[i] = read_cell(&reader, i ? &cells[i - 1] : &before_first);
    return !reader.failed;
}
