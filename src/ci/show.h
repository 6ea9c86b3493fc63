/* A report on the run's own pages, which need no token: the log, the summary, annotations and `verdict`. */
#pragma once

#include "ci/job.h"
#include "model/report.h"

void show_report(const CiJob *job, const Report *report);
