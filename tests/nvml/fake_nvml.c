/* Stands in for NVIDIA's management library. Each card is hot and has a process on it. FAKE_NVML_CARDS lists
 * their names, with commas between; card N has the UUID GPU-N and is on PCI bus N. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, THERMAL_SLOWDOWN = 0x20 };

int nvmlInit_v2(void) {
    return SUCCESS;
}

int nvmlSystemGetDriverVersion(char *version, unsigned length) {
    snprintf(version, length, "580.1");
    return SUCCESS;
}

/* A handle points at the card's name. */
int nvmlDeviceGetHandleByIndex_v2(unsigned index, const char **device) {
    const char *cards = getenv("FAKE_NVML_CARDS"), *name = cards ? cards : "Stand-in GPU";
    for (; index > 0 && name; index--)
        name = strchr(name, ',') ? strchr(name, ',') + 1 : NULL;
    *device = name;
    return name ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    const char *device = NULL;
    for (*count = 0; nvmlDeviceGetHandleByIndex_v2(*count, &device) == SUCCESS;)
        ++*count;
    return SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, const char **device) {
    return nvmlDeviceGetHandleByIndex_v2(strtoul(uuid + strlen("GPU-"), NULL, 16), device);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, const char **device) {
    return nvmlDeviceGetHandleByIndex_v2(strtoul(address + strlen("0000:"), NULL, 16), device);
}

int nvmlDeviceGetName(const char *device, char *name, unsigned length) {
    snprintf(name, length, "%.*s", (int)strcspn(device, ","), device);
    return SUCCESS;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const char *device, unsigned long long *reasons) {
    (void)device;
    *reasons = THERMAL_SLOWDOWN;
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const char *device, unsigned *count, void *list) {
    (void)device;
    (void)list;
    *count = 1;
    return INSUFFICIENT_SIZE;
}
