#include "sys/nvml.h"

#include <dlfcn.h>

#include "sys/cuda_order.h"

/* From nvml.h, which a minimal toolkit lacks. Every call returns 0 for success. */
typedef void *Device;
enum { INSUFFICIENT_SIZE = 7 };
enum { POWER_CAP = 0x4, HARDWARE_SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };

static struct {
    bool ready;
    int (*init)(void);
    int (*driver_version)(char *version, unsigned length);
    int (*count)(unsigned *count);
    int (*device_by_address)(const char *pci_address, Device *device);
    int (*device_by_index)(unsigned index, Device *device);
    int (*device_by_uuid)(const char *uuid, Device *device);
    int (*name)(Device device, char *name, unsigned length);
    int (*throttle_reasons)(Device device, unsigned long long *reasons);
    int (*compute_processes)(Device device, unsigned *count, void *list);
} nvml;

static bool load(GError **error) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return fail(error, "no NVIDIA driver is installed (libnvidia-ml.so.1 is missing)");
    const struct {
        void *slot;
        const char *symbol;
    } calls[] = {
        {&nvml.init, "nvmlInit_v2"},
        {&nvml.driver_version, "nvmlSystemGetDriverVersion"},
        {&nvml.count, "nvmlDeviceGetCount_v2"},
        {&nvml.device_by_address, "nvmlDeviceGetHandleByPciBusId_v2"},
        {&nvml.device_by_index, "nvmlDeviceGetHandleByIndex_v2"},
        {&nvml.device_by_uuid, "nvmlDeviceGetHandleByUUID"},
        {&nvml.name, "nvmlDeviceGetName"},
        {&nvml.throttle_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons"},
        {&nvml.compute_processes, "nvmlDeviceGetComputeRunningProcesses_v3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (!(*(void **)calls[i].slot = dlsym(library, calls[i].symbol)))
            return fail(error, "the NVIDIA driver is too old: it lacks %s", calls[i].symbol);
    int status = nvml.init();
    nvml.ready = status == 0;
    return nvml.ready || fail(error, "the NVIDIA driver does not answer (NVML error %d)", status);
}

static bool are_alike(unsigned count) {
    char first[NVML_NAME_BYTES] = "", name[NVML_NAME_BYTES] = "";
    for (unsigned i = 0; i < count; i++) {
        Device device = NULL;
        if (nvml.device_by_index(i, &device) != 0 || nvml.name(device, i ? name : first, sizeof name) != 0 ||
            (i && !same(name, first)))
            return false;
    }
    return true;
}

/* NVML and CUDA number the cards differently, so among several CUDA is asked which is its first. */
static bool find_device(Device *device, GError **error) {
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    g_autofree char *first = visible ? g_strndup(visible, strcspn(visible, ",")) : g_strdup("0");
    guint64 index = 0;
    if (g_str_has_prefix(first, "GPU-") || g_str_has_prefix(first, "MIG-")) {
        /* CUDA also takes a UUID's prefix, which NVML does not. */
        if (nvml.device_by_uuid(first, device) == 0)
            return true;
    } else if (!g_ascii_string_to_unsigned(first, 10, 0, G_MAXUINT, &index, NULL)) {
        return fail(error, "CUDA_VISIBLE_DEVICES hides every GPU");
    }
    unsigned count = 0;
    if (nvml.count(&count) == 0 && count > 1 && index < count) {
        const char *address = cuda_first_address();
        if (address && nvml.device_by_address(address, device) == 0)
            return true;
        if (!are_alike(count))
            return fail(error,
                        "the GPUs differ and CUDA does not say which comes first (name one by its UUID in "
                        "CUDA_VISIBLE_DEVICES)");
    }
    return nvml.device_by_index(index, device) == 0 || fail(error, "the NVIDIA driver sees no GPU");
}

bool nvml_read(GpuState *state, GError **error) {
    Device device = NULL;
    *state = (GpuState){.name = "NVIDIA GPU"};
    if ((!nvml.ready && !load(error)) || !find_device(&device, error))
        return false;
    nvml.name(device, state->name, sizeof state->name);
    nvml.driver_version(state->driver, sizeof state->driver);
    /* Asked with no room for the list, it gives the count. */
    if (nvml.compute_processes(device, &state->processes, NULL) != INSUFFICIENT_SIZE)
        state->processes = 0;
    unsigned long long reasons = 0;
    nvml.throttle_reasons(device, &reasons);
    if (reasons & THERMAL)
        state->throttling = "heat";
    else if (reasons & (POWER_CAP | POWER_BRAKE))
        state->throttling = "its power limit";
    else if (reasons & HARDWARE_SLOWDOWN)
        state->throttling = "a hardware slowdown";
    return true;
}
