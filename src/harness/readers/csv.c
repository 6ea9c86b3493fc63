/* Finds tables by their headers, among titles and log lines, and splits them with libcsv. */
#include "harness/readers/csv.h"

#include <csv.h>

#include "harness/outcomes.h"
#include "harness/spelling.h"

enum { MOST_COLUMNS = 100000 };

typedef struct {
    struct csv_parser parser;
    GPtrArray *cells;
    bool is_complete;
} Splitter;

/* Spreadsheets group thousands by spaces too, which only within one cell can be told from two numbers. */
static char *join_groups(char *cell) {
    const char *unit = cell + strspn(cell, G_CSET_DIGITS " ,.");
    bool is_number = strcspn(cell, " ") <= 3 && strlen(unit) <= 3 && !strpbrk(unit, G_CSET_DIGITS);
    for (char *space = cell; is_number && (space = strchr(space, ' ')); space++)
        if (strspn(space + 1, G_CSET_DIGITS) == 3)
            *space = '_';
    return cell;
}

static void on_cell(void *text, size_t length, void *data) {
    Splitter *splitter = data;
    if (splitter->cells->len <= MOST_COLUMNS)
        g_ptr_array_add(splitter->cells, join_groups(g_strstrip(g_strndup(length ? text : "", length))));
}

static void on_row(G_GNUC_UNUSED int terminator, void *data) {
    ((Splitter *)data)->is_complete = true;
}

/* The cells of `line`, and of as many of the `more` that follow as a quoted cell runs on for. */
static GStrv split(const char *line, char delimiter, Lines *more) {
    Splitter splitter = {.cells = g_ptr_array_new()};
    csv_init(&splitter.parser, CSV_REPALL_NL);
    csv_set_delim(&splitter.parser, delimiter);
    for (; line; line = more && !splitter.is_complete ? lines_next(more) : NULL) {
        csv_parse(&splitter.parser, line, strlen(line), on_cell, on_row, &splitter);
        csv_parse(&splitter.parser, "\n", 1, on_cell, on_row, &splitter);
    }
    csv_fini(&splitter.parser, on_cell, on_row, &splitter);
    csv_free(&splitter.parser);
    g_ptr_array_add(splitter.cells, NULL);
    return (GStrv)g_ptr_array_free(splitter.cells, false);
}

int csv_column(char *const *header, const char *names) {
    for (const char *name = names; *name; name += *name == '|') {
        size_t length = strcspn(name, "|");
        bool is_prefix = name[length - 1] == '*';
        for (int i = 0; header[i]; i++)
            if (g_ascii_strncasecmp(header[i], name, length - is_prefix) == 0 &&
                (is_prefix || !header[i][length]))
                return i;
        name += length;
    }
    return -1;
}

const char *csv_cell(const CsvRow *row, const char *names) {
    int column = csv_column(row->table->header, names);
    return column < 0 ? "" : row->cells[column];
}

/* The mark in "1,234" or "1.234", which could be of either kind; otherwise NULL. */
static const char *doubtful_mark(const char *cell) {
    cell += *cell == '-' || *cell == '+';
    size_t whole = strspn(cell, G_CSET_DIGITS);
    const char *mark = cell + whole;
    bool is_doubtful = whole >= 1 && whole <= 3 && *cell != '0' && (*mark == ',' || *mark == '.') &&
                       strspn(mark + 1, G_CSET_DIGITS) == 3 && (!mark[4] || mark[4] == ' ');
    return is_doubtful ? mark : NULL;
}

Figure csv_figure(const CsvRow *row, const char *cell, const char **rest) {
    const Table *table = row->table;
    Figure figure;
    const char *mark = doubtful_mark(cell),
               *end = figure_parse(cell, table->decimal == DECIMAL_COMMA, &figure);
    if (mark && *mark == ',' && table->decimal == DECIMAL_UNKNOWN)
        rows_refuse(table->rows, row->line,
                    "'%s' could have a decimal comma or a thousands mark; write it with neither", cell);
    if (mark && *mark == '.' && table->decimal == DECIMAL_COMMA)
        figure = (Figure){rint(figure.value * 1000), 0.5};
    end = end ? end + strspn(end, " ") : NULL;
    if (rest)
        *rest = end ? end : "";
    return end && (rest || !*end) ? figure : (Figure){NAN};
}

static Decimal decimal_shown(const char *cell) {
    Figure figure;
    const char *end = doubtful_mark(cell) ? NULL : figure_parse(cell, true, &figure), *mark = NULL;
    for (const char *at = cell; end && (!*end || *end == ' ') && at < end; at++)
        if (*at == '.' || *at == ',')
            mark = at;
    if (!mark)
        return DECIMAL_UNKNOWN;
    bool groups = memchr(cell, *mark, mark - cell);
    return (*mark == ',') != groups ? DECIMAL_COMMA : DECIMAL_POINT;
}

/* Spreadsheets use semicolons where the comma is decimal. */
static Decimal find_decimal(const Table *table) {
    bool has_comma = false;
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        const char *cell = row->cells[table->value_column];
        if (decimal_shown(cell) != DECIMAL_UNKNOWN)
            return decimal_shown(cell);
        has_comma |= strchr(cell, ',') != NULL;
    }
    return has_comma && table->delimiter == ';' ? DECIMAL_COMMA : DECIMAL_UNKNOWN;
}

/* Sets the table's columns of names and of values, if the header is that of its dialect. */
static bool fits(Table *table, char *const *header) {
    const Dialect *dialect = table->dialect;
    if (dialect->find_columns)
        return dialect->find_columns(header, &table->name_column, &table->value_column);
    for (const char *const *column = dialect->columns; *column; column++)
        if (csv_column(header, *column) < 0)
            return false;
    table->name_column = csv_column(header, dialect->columns[0]);
    table->value_column = csv_column(header, dialect->columns[1]);
    return true;
}

/* Whether the cell that ends at `end` has one word in brackets last, as "Torch (GB/s)" does. */
static bool ends_in_unit(const char *cell, const char *end) {
    while (end > cell && strchr(" \"", end[-1]))
        end--;
    const char *space = end > cell && end[-1] == ')' ? memrchr(cell, ' ', end - cell) : NULL;
    return space && space[1] == '(' && !g_ascii_isdigit(space[2]);
}

/* The next cell that starts with a word that heads some dialect's names, or that ends in a unit; or NULL.
 * Most text is not a table, and splitting every line of a large one would be slow. */
static const char *find_name_cell(const char *text) {
    static const char *const words[] = {"name", "benchmark", "test", "case", "command", "method"};
    for (const char *at = text; *at; at += *at != '\0') {
        at += strspn(at, " \"");
        at += after_prefix(at, "\u00a0") ? strlen("\u00a0") : 0;
        for (size_t i = 0; g_ascii_isalpha(*at) && i < G_N_ELEMENTS(words); i++)
            if (g_ascii_tolower(*at) == *words[i] &&
                g_ascii_strncasecmp(at, words[i], strlen(words[i])) == 0 &&
                !g_ascii_isalnum(at[strlen(words[i])]))
                return at;
        const char *cell = at;
        at += strcspn(at, ",;\t\n");
        if (ends_in_unit(cell, at))
            return cell;
    }
    return NULL;
}

/* A table with just its dialect, delimiter and columns. It has no dialect if the line is not a header. */
static Table find_heading(const char *line) {
    for (const char *delimiter = find_name_cell(line) ? ",;\t" : ""; *delimiter; delimiter++) {
        g_auto(GStrv) cells = strchr(line, *delimiter) ? split(line, *delimiter, NULL) : NULL;
        for (Table table = {csv_dialects, *delimiter}; cells && table.dialect->read; table.dialect++)
            if (fits(&table, cells))
                return table;
    }
    return (Table){0};
}

static bool has_number(char *const *cells) {
    Figure figure;
    for (; *cells; cells++)
        if (figure_parse(*cells, true, &figure) &&
            (figure_parse_word(*cells, &figure) || strchr(*cells, ',')))
            return true;
    return false;
}

/* Takes `cells`. Blank lines and log lines are left out. */
static void add_row(Table *table, GStrv cells, unsigned line, bool is_unfinished) {
    size_t count = g_strv_length(cells), width = g_strv_length(table->header), filled = count;
    while (filled && !*cells[filled - 1])
        filled--;
    int value_column = table->value_column;
    bool lacks_value = (int)count <= value_column;
    if (filled == 0 || count == 1 ||
        (count != width && !has_number(cells) && (lacks_value || filled > width || count < width / 2))) {
        g_strfreev(cells);
        return;
    }
    if (filled > width)
        rows_refuse(table->rows, line,
                    "this row has %zu cells and the header %zu; quote any cell that holds the delimiter",
                    filled, width);
    else if (count < width &&
             (lacks_value || (is_unfinished && (*cells[value_column] || (int)filled <= value_column))))
        rows_refuse(table->rows, line, "this row has %zu cells and the header %zu; is the file cut short?",
                    count, width);
    cells = g_renew(char *, cells, MAX(count, width) + 1);
    for (; count < width; count++)
        cells[count] = g_strdup("");
    cells[count] = NULL;
    if (!*cells[table->name_column])
        rows_refuse(table->rows, line, "this row has no name; name it or remove it");
    g_array_append_vals(table->body, &(CsvRow){table, cells, line}, 1);
}

/* Whether a line that gave no row starts as rows do: with one word or a quoted cell, and then the delimiter.
 * In prose, a space follows the comma, and a logger's time of day has a colon. */
static bool starts_like_a_row(const char *line, char delimiter) {
    bool is_quoted = *line == '"';
    const char stops[] = {delimiter, ' ', '"', '\n', g_ascii_isdigit(*line) ? ':' : '\0', '\0'};
    const char *end = is_quoted ? line + 1 + strcspn(line + 1, "\"\n") : line + strcspn(line, stops);
    end += is_quoted && *end == '"';
    return end > line && end[0] == delimiter && end[1] != ' ';
}

static bool is_bare_number(const char *cell) {
    Figure figure;
    const char *end = figure_parse(cell, true, &figure);
    return end && !*end;
}

/* Whether the last row is a spreadsheet's sum. A benchmark may be called "total" too, so it must also lack a
 * word, such as a unit, that a measurement has, or be a sum where a measurement cannot. */
static bool ends_in_total(const Table *table) {
    if (table->body->len < 2)
        return false;
    const CsvRow *first = first_row(table), *last = first + table->body->len - 1;
    if (csv_column((char *[]){last->cells[table->name_column], NULL}, "total|totals|total:|grand total|sum") <
        0)
        return false;
    for (int i = 0; table->header[i]; i++)
        if (i != table->name_column && *last->cells[i] && !is_bare_number(last->cells[i]))
            return false;
    int word_column = csv_column(table->header, "unit|units|time_unit|job|skipped");
    int value_column = table->value_column;
    if (table->dialect->is_unrounded && !*last->cells[value_column])
        return true;
    double sum = 0;
    for (const CsvRow *row = first; row < last; row++) {
        if (word_column >= 0 && *row->cells[word_column] && !*last->cells[word_column])
            return true;
        sum += table->dialect->is_unrounded ? csv_figure(row, row->cells[value_column], NULL).value : NAN;
    }
    return isfinite(sum) && fabs(sum - csv_figure(last, last->cells[value_column], NULL).value) < 1e-8 * sum;
}

static void row_clear(void *row) {
    g_strfreev(((CsvRow *)row)->cells);
}

/* Passes over a JSON document that starts on the current line, whose commas would make it look like rows.
 * Each failure may cost a pass over the rest of the text. */
static bool skip_json(Lines *lines, unsigned *failures) {
    enum { MOST_FAILURES = 8 };
    const char *end = lines->start;
    if ((*end != '{' && *end != '[') || *failures >= MOST_FAILURES)
        return false;
    g_autoptr(cJSON) document = json_parse_next(lines->start, &end, NULL);
    bool is_whole = document && strchr("\n", end[strspn(end, " ")]);
    *failures += !is_whole;
    while (is_whole && lines->rest < end)
        lines_next(lines);
    return is_whole;
}

static bool is_quantity(const char *cell) {
    Spelling spelling;
    return spelling_read(cell, &spelling) && !*spelling.end;
}

/* Whether the line is another format's result, or a log line with no figure for a value. Either may have the
 * delimiter in it. Sentences are told by the space after their comma, if the header has none. */
static bool is_other_text(const Table *table, const char *line, char *const *cells, bool is_header_spaced) {
    size_t count = g_strv_length((char **)cells);
    const char *value = table->value_column < (int)count ? cells[table->value_column] : "";
    if (count < 2 || (is_quantity(value) && !strchr(line, '/')))
        return false;
    for (const Format *const *format = formats; *format; format++)
        if ((*format)->is_text && !(*format)->has_figures && (*format)->is_text(line))
            return true;
    const char *mark = strchr(line, table->delimiter);
    bool is_prose = !is_header_spaced && *line != '"' && after_prefix(mark, ", ");
    bool is_stamped = g_ascii_isdigit(*line) && strchr(cells[0], ':') && strchr(value, ' ');
    return (is_prose || is_stamped) && *value && !is_quantity(value) && !is_non_finite_word(value) &&
           word_status(value) == STATUS_OK;
}

/* Reads from the header `line` on, and returns the next table's header or NULL. */
static char *read_table(char *line, Table table, Lines *lines, Rows *rows) {
    g_auto(GStrv) header = split(line, table.delimiter, NULL);
    g_autoptr(GArray) body = g_array_new(true, false, sizeof(CsvRow));
    g_array_set_clear_func(body, row_clear);
    table.header = header;
    table.body = body;
    table.rows = rows;
    size_t width = g_strv_length(header);
    bool is_header_spaced = strstr(line, ", ");
    if (width > MOST_COLUMNS)
        rows_refuse(rows, lines->number, "the table has more columns than the limit of %d", MOST_COLUMNS);
    for (unsigned failures = 0; !rows_refused(rows) && (line = lines_next(lines));) {
        if (skip_json(lines, &failures))
            continue;
        unsigned number = lines->number, rows_before = body->len;
        const char *start = lines->start;
        if ((table.dialect->find_columns || strstr(line, header[table.name_column])) &&
            find_heading(line).dialect)
            break;
        bool may_be_prose = strstr(line, ", ") && *line != '"';
        GStrv cells = split(line, table.delimiter, lines);
        if (lines->number == number && is_other_text(&table, line, cells, is_header_spaced)) {
            g_strfreev(cells);
            continue;
        }
        if (may_be_prose && g_strv_length(cells) < width / 2)
            g_strfreev(cells);
        else
            add_row(&table, cells, number, !*lines->rest && lines->rest[-1] != '\n');
        /* A quote that is never closed takes the following rows with it. */
        bool took_more_lines = lines->number > number;
        if (body->len == rows_before && (took_more_lines || starts_like_a_row(start, table.delimiter)))
            rows_unread(rows, start);
        if (body->len * width > LIMIT_JSON_VALUES)
            rows_refuse(rows, number, "the table holds more than the limit of %d cells", LIMIT_JSON_VALUES);
    }
    table.decimal = find_decimal(&table);
    if (ends_in_total(&table))
        g_array_set_size(body, body->len - 1);
    rows_next_part(rows);
    if (!rows_refused(rows))
        table.dialect->read(&table);
    return line;
}

static char *first_header(Lines *lines) {
    for (const char *cell; (cell = find_name_cell(lines->rest));) {
        for (const char *end; (end = memchr(lines->rest, '\n', cell - lines->rest)); lines->number++)
            lines->rest = end + 1;
        char *line = lines_next(lines);
        if (find_heading(line).dialect)
            return line;
    }
    return NULL;
}

static bool is_text(const char *text) {
    g_auto(Lines) lines = {text};
    return first_header(&lines);
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Table heading;
    for (char *line = first_header(&lines);
         line && !rows_refused(rows) && (heading = find_heading(line)).dialect;)
        line = read_table(line, heading, &lines, rows);
}

/* Whether the first row below a header has a number for its value. */
static bool has_figures(const char *text) {
    g_auto(Lines) lines = {text};
    const char *line = first_header(&lines);
    Table table = line ? find_heading(line) : (Table){0};
    line = table.dialect ? lines_next(&lines) : NULL;
    g_auto(GStrv) cells = line ? split(line, table.delimiter, NULL) : NULL;
    return cells && table.value_column < (int)g_strv_length(cells) &&
           is_bare_number(cells[table.value_column]);
}

bool csv_lacks_names(const char *text) {
    enum { LONGEST_HEADER = 1000 };
    text += strspn(text, "\n");
    g_autofree char *line = g_strndup(text, MIN(strcspn(text, "\n"), LONGEST_HEADER));
    const char *delimiter = strpbrk(line, ",;\t");
    g_auto(GStrv) header = delimiter && !strchr("{[", *line) ? split(line, *delimiter, NULL) : NULL;
    return header && csv_column(header, csv_plain_value) >= 0 && csv_column(header, csv_plain_name) < 0;
}

const Format format_csv = {
    .name = "csv", .is_text = is_text, .read_text = read_text, .has_figures = has_figures};
