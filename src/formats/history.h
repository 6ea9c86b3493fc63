/* A history, and a list of Baseline, as JSON. */
#pragma once

#include "model/history.h"
#include "model/record.h"

char *history_to_json(const History *history);
char *baselines_to_json(const GArray *baselines);
