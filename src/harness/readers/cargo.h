#pragma once

#include "harness/harness.h"

extern const Harness harness_cargo_bench, harness_cargo_criterion;
