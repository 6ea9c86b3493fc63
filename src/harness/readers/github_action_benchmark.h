/* What reading a data.js and importing it have in common. */
#pragma once

#include "base/json.h"
#include "model/words.h"

#define DATA_JS_PREFIX "window.BENCHMARK_DATA"

/* Which way an entry's `tool` says is better. */
Better data_js_direction(const cJSON *entry);
