#pragma once

#include "harness/harness.h"

extern const Harness harness_catch2_xml, harness_catch2_console;
