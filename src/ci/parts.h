/* The measuring jobs of one run, and the files that they hand to publish. */
#pragma once

#include "ci/target.h"
#include "model/report.h"

/* For a matrix: a JSON list with an id, a variant and a shard for each job. */
char *parts_matrix(const Plan *policy, Task task);

/* The file or folder that --report names, or the default folder. */
char *parts_place(const CiJob *job);

/* Writes this job's part, and sets the `report` output. */
bool parts_write(const CiJob *job, const char *text, GError **error);

/* The paths of all the parts that arrived, which may be none. */
GPtrArray *parts_find(const CiJob *job, GError **error);

/* Makes this job's part, as text. */
typedef char *(*PartMaker)(const CiJob *job, const Target *target, GError **error);

/* The texts of the parts: in a job that measures, its own, which is also written; otherwise those that
 * arrived. */
GPtrArray *parts_of_job(const CiJob *job, const Target *target, PartMaker make, GError **error);
