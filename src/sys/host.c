#include "sys/host.h"

#include <sched.h>
#include <sys/utsname.h>

#include "sys/nvml.h"

static char *cpuinfo_field(const char *cpuinfo, const char *key) {
    const char *line = strstr(cpuinfo, key), *colon = line ? strchr(line, ':') : NULL;
    return colon ? g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n"))) : NULL;
}

/* arm64 kernels give no model name, only the part's number. */
static char *cpu_name(void) {
    g_autofree char *cpuinfo = NULL;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, NULL, NULL);
    char *model = cpuinfo ? cpuinfo_field(cpuinfo, "\nmodel name") : NULL;
    if (model)
        return model;
    g_autofree char *part = cpuinfo ? cpuinfo_field(cpuinfo, "\nCPU part") : NULL;
    struct utsname system = {0};
    uname(&system);
    return g_strconcat(system.machine, part ? " part " : NULL, part, NULL);
}

void host_describe(Machine *machine, bool with_gpu) {
    machine_clear(machine);
    cpu_set_t allowed;
    machine->cpu = cpu_name();
    machine->cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
    GpuState gpu;
    if (with_gpu && nvml_read(&gpu, NULL)) {
        machine->gpu = g_strdup(gpu.name);
        machine->driver = g_strdup(gpu.driver);
    }
}
