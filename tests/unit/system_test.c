/* Process ids and ports. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "base/file.h"
#include "sys/server.h"
#include "sys/tasks.h"

Test(system, ids_are_followed_when_they_wrap_around) {
    g_autofree char *text = file_read_text("/proc/sys/kernel/pid_max", 100, NULL);
    pid_t last = strtol(text, NULL, 10) - 1;
    cr_expect_eq(task_id_after(400, 500), 401);
    cr_expect_eq(task_id_after(last - 1, 500), last);
    cr_expect_eq(task_id_after(last, 500), 300);
}

/* The kernel draws from about 14,000 ports, so it would repeat some among this many. */
Test(system, a_reserved_port_is_not_given_out_again) {
    enum { PORTS = 600 };
    int reservations[PORTS];
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < PORTS; i++) {
        unsigned port = 0;
        cr_assert(port_reserve(&port, &reservations[i], NULL));
        cr_assert(g_hash_table_add(seen, GUINT_TO_POINTER(port)), "%u came twice", port);
    }
    for (int i = 0; i < PORTS; i++)
        close(reservations[i]);
}
