#pragma once

#include "harness/harness.h"

extern const Harness harness_go;
