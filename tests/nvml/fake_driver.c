/* Stands in for the CUDA driver, whose first card is on the PCI bus FAKE_CUDA_FIRST_BUS. Without that
 * variable it does not start. */
#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS = 0, NO_DEVICE = 100 };

int cuInit(unsigned flags) {
    return flags == 0 && getenv("FAKE_CUDA_FIRST_BUS") ? SUCCESS : NO_DEVICE;
}

int cuDeviceGet(int *device, int ordinal) {
    const char *bus = getenv("FAKE_CUDA_FIRST_BUS");
    if (!bus || ordinal != 0)
        return NO_DEVICE;
    *device = (int)strtol(bus, NULL, 10);
    return SUCCESS;
}

int cuDeviceGetPCIBusId(char *address, int length, int device) {
    snprintf(address, length, "0000:%02X:00.0", device);
    return SUCCESS;
}
