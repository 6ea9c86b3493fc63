#include "render/grid.h"

#include "base/text.h"

Grid grid_start(const char *alignment, const char *const *titles) {
    Grid grid = {alignment, g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; titles && alignment[i]; i++)
        grid_add(&grid, g_strdup(titles[i]));
    return grid;
}

void grid_clear(Grid *grid) {
    g_ptr_array_unref(grid->cells);
}

void grid_add(Grid *grid, char *cell) {
    size_t column = grid->cells->len % strlen(grid->alignment);
    grid->widths[column] = MAX(grid->widths[column], text_width(cell));
    g_ptr_array_add(grid->cells, cell);
}

char *grid_line(const Grid *grid, size_t row) {
    size_t columns = strlen(grid->alignment);
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < columns; i++) {
        const char *cell = grid->cells->pdata[row * columns + i];
        int padding = grid->widths[i] - MIN(grid->widths[i], text_width(cell));
        int before = grid->alignment[i] == 'r' ? padding : 0;
        if (grid->widths[i] > 0)
            g_string_append_printf(line, "%*s%s%*s  ", before, "", cell, padding - before, "");
    }
    return g_strchomp(g_string_free(line, false));
}

void grid_append(GString *out, const Grid *grid, const char *indent) {
    for (size_t row = 0; row < grid->cells->len / strlen(grid->alignment); row++) {
        g_autofree char *line = grid_line(grid, row);
        g_string_append_printf(out, "%s%s\n", indent, line);
    }
}
