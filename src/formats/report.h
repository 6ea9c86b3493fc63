/* A report as JSON. docs/reports.md lists the fields. What is read may come from a fork, so nothing in it is
 * taken on trust. */
#pragma once

#include "model/report.h"

char *report_to_json(const Report *report);
Report *report_from_json(const cJSON *root, GError **error);

/* Errors start with the path. */
Report *report_read_file(const char *path, GError **error);

/* Appends to `reports` the file at `path`, or every .json file in the folder there and in those below it. */
bool reports_read_path(const char *path, GPtrArray *reports, GError **error);

/* The part of those that deals with issues and suites. Reading comes after the rows and the failure. */
void report_issues_to_json(const Report *report, cJSON *root);
bool report_issues_from_json(const cJSON *root, Report *report, GError **error);
