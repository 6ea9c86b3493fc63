/* Why a judged row that does not fail may still not be believed. */
#pragma once

#include "model/report.h"

/* The RowDoubt bits of row `index`, accepted or not. */
unsigned row_doubts(const Report *report, size_t index);

/* Adds the issues that row `index` calls for, except for doubts that have been accepted. */
void row_add_issues(Report *report, size_t index);
