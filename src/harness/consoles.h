/* Output that holds no readable results although a harness printed it. Such a process must not be timed,
 * because it runs for a set time whatever the code does. */
#pragma once

#include "base/common.h"

/* False, with advice, for such output. */
bool check_not_console(const char *text, GError **error);
