#include "gate/symbols.h"

#include "base/paths.h"
#include "base/quantity.h"
#include "base/text.h"
#include "judge/pairing.h"

enum { MOST_FILES = 3, MOST_SYMBOLS = 5, NAME_CHARACTERS = 80 };

typedef struct {
    const char *name;
    double bytes[SIDE_COUNT];
} Symbol;

/* nm knows every kind of ELF file, and how C++ and Rust spell names. False if it listed no symbol. */
static bool add_symbols(const char *path, Side side, GHashTable *symbols) {
    const char *const argv[] = {"nm", "--demangle", "--size-sort", "--radix=d", "--", path, NULL};
    g_auto(Completion) completion = {0};
    if (!process_run(&(Command){argv, .timeout = 60}, &completion, NULL) ||
        !completion_succeeded(&completion))
        return false;
    /* A number or a hash that the compiler appends differs from build to build. */
    g_autoptr(GRegex) line = g_regex_new("^(\\d+) [^bB] (.+?)(::h[0-9a-f]{16}|(\\.[a-z]+)?\\.\\d+)?$",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool has_any = g_regex_match(line, completion.out, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *size = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
        Symbol *symbol = g_hash_table_lookup(symbols, name);
        if (!symbol) {
            symbol = g_memdup2(&(Symbol){name}, sizeof *symbol);
            g_hash_table_insert(symbols, g_steal_pointer(&name), symbol);
        }
        symbol->bytes[side] += g_ascii_strtod(size, NULL);
    }
    return has_any;
}

static double growth_of(const Symbol *symbol) {
    return symbol->bytes[SIDE_HEAD] - symbol->bytes[SIDE_BASE];
}

static int by_growth(gconstpointer one, gconstpointer other) {
    double a = growth_of(one), b = growth_of(other);
    return a != b ? (a < b) - (a > b) : strcmp(((const Symbol *)one)->name, ((const Symbol *)other)->name);
}

static char *list_growth(GHashTable *symbols) {
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(symbols), by_growth);
    GString *text = g_string_new(NULL);
    size_t count = 0;
    for (const GList *link = sorted; link && growth_of(link->data) > 0 && count < MOST_SYMBOLS;
         link = link->next, count++) {
        const Symbol *symbol = link->data;
        g_autofree char *valid = g_utf8_make_valid(symbol->name, -1),
                        *name = text_code(valid, NAME_CHARACTERS),
                        *size = quantity_format(growth_of(symbol), "B");
        g_string_append_printf(text, "%s%s (%s%s)", count ? ", " : "", name,
                               symbol->bytes[SIDE_BASE] > 0 ? "+" : "new, ", size);
    }
    return g_string_free(text, count == 0);
}

/* False if the row is of no executable. */
static bool note_file(const RunnerPair *pair, const Comparison *row, GArray *issues) {
    g_autoptr(GHashTable) symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool has_symbols = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Runner *runner = pair->runners[side];
        const char *file = series_result(&row->series, side, runner->first)->selector;
        g_autofree char *path = file ? g_build_filename(runner->dir, file, NULL) : NULL;
        g_autofree char *real = path ? realpath(path, NULL) : NULL;
        if (!real || !file_is_elf(real))
            return false;
        has_symbols &= add_symbols(real, side, symbols);
    }
    g_autofree char *name = text_code(row->series.id.name, NAME_CHARACTERS),
                    *list = has_symbols ? list_growth(symbols) : NULL;
    if (list)
        issues_printf(issues, ISSUE_SYMBOLS, "The symbols of %s that grew most are %s.", name, list);
    else if (!has_symbols && row->blocking)
        issues_printf(issues, ISSUE_SYMBOLS,
                      "`nm` lists no symbols of %s. Gate an unstripped copy too, to see which grew.", name);
    return true;
}

static int by_bytes_gained(gconstpointer one, gconstpointer other) {
    const Comparison *a = *(Comparison *const *)one, *b = *(Comparison *const *)other;
    return (a->head - a->base < b->head - b->base) - (a->head - a->base > b->head - b->base);
}

void symbols_note_growth(const RunnerPair *pair, Report *report) {
    if (!pair->runners[SIDE_BASE] || !pair->runners[SIDE_HEAD]->sized)
        return;
    g_autoptr(GPtrArray) grown = g_ptr_array_new();
    for (size_t i = pair->first_row; i < pair->first_row + pair->row_count; i++) {
        Comparison *row = report_at(report, i);
        if (row->series.role == ROLE_FILE_SIZE && same(row->series.id.metric, "size") &&
            row->head > row->base)
            g_ptr_array_add(grown, row);
    }
    g_ptr_array_sort(grown, by_bytes_gained);
    for (size_t i = 0, noted = 0; i < grown->len && noted < MOST_FILES; i++)
        noted += note_file(pair, grown->pdata[i], report->issues);
}
