/* The report of PostgreSQL's pgbench. The lines about each script, which start with a dash, are left out. */
#include "harness/load.h"
#include "harness/load_command.h"
#include "harness/reader.h"

static bool is_text(const char *text) {
    return any_line_starts(text, "transaction type: ") && any_line_starts(text, "scaling factor: ");
}

static void read_line(const char *line, Load *load) {
    if (after_prefix(line, "number of transactions actually processed:")) {
        load->rated = load_figure_after(line, ":").value;
    } else if (after_prefix(line, "number of failed transactions:")) {
        load->failed = load_figure_after(line, ":").value;
    } else if (after_prefix(line, "latency average") && g_str_has_suffix(line, " ms")) {
        Figure time = load_figure_after(line, strchr(line, '=') ? "=" : ":");
        load->latency = (Figure){time.value / 1000, time.rounding / 1000};
    } else if (after_prefix(line, "tps = ") && g_str_has_suffix(line, ")") &&
               !strstr(line, "(including connections establishing)")) {
        /* Before version 14 there are two rates, of which the second is the one that was kept. */
        load->rate = load_figure_after(line, "=");
    }
}

/* pgbench prints no rate if no transaction succeeded. */
static void add(Load *load, unsigned line, Rows *rows) {
    if (isnan(load->rate.value) && load->rated != 0)
        load_refuse_cut(rows, line, "pgbench", "its line 'tps'");
    load->timed = load->rated;
    load->requests = load->rated + load->failed;
    load_add(rows, load);
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Load load = load_new("pgbench");
    bool is_open = false;
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (after_prefix(g_strstrip(line), "transaction type: ")) {
            if (is_open)
                add(&load, lines.number, rows);
            is_open = true;
            load = load_new("pgbench");
            load.name = "transactions";
            load.failed = 0; /* not stated before version 15 */
        } else if (is_open && strstr(line, "Run was aborted; the above results are incomplete")) {
            add(&load, lines.number, rows);
            rows_stop(rows, (Result){0}, STATUS_FAILED, "pgbench aborted a client after an error");
            is_open = false;
        } else {
            read_line(line, &load);
        }
    }
    if (is_open)
        add(&load, lines.number, rows);
}

static const char switches[] = "CNSlnqrv";

static bool is_call(Call *call) {
    int pgbench = load_program(call, "pgbench");
    return pgbench >= 0 && !call_has(call, "--initialize") && !load_has_letter(call, pgbench, "i", switches);
}

static bool edit(Call *call, const HarnessRequest *request) {
    int pgbench = load_program(call, "pgbench");
    if (load_may_shorten(call, pgbench, request) && !call_has(call, "--t*") &&
        !load_has_letter(call, pgbench, "Tt", switches))
        call_insert_pair(call, pgbench, "-T", "1");
    return false;
}

const Format format_pgbench = {
    .name = "pgbench",
    .is_text = is_text,
    .read_text = read_text,
    .harness = LOAD_HARNESS("pgbench", is_call, edit),
};
