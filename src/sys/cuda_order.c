#include "sys/cuda_order.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"

/* Starting the driver takes seconds on a machine with many cards. */
enum { ADDRESS_BYTES = 32, MOST_SECONDS = 60 };

/* The calls are those of cuda.h, and return 0 for success. None of them makes a context on the card. */
static bool ask_driver(char address[ADDRESS_BYTES]) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return false;
    int (*init)(unsigned flags) = dlsym(library, "cuInit");
    int (*get_device)(int *device, int ordinal) = dlsym(library, "cuDeviceGet");
    int (*get_address)(char *address, int length, int device) = dlsym(library, "cuDeviceGetPCIBusId");
    int device = 0;
    return init && get_device && get_address && init(0) == 0 && get_device(&device, 0) == 0 &&
           get_address(address, ADDRESS_BYTES, device) == 0;
}

/* A child asks, because a driver that has started keeps threads and memory until its process ends. */
const char *cuda_first_address(void) {
    static char address[ADDRESS_BYTES + 1];
    static bool was_asked;
    int ends[2];
    if (!was_asked && pipe2(ends, O_CLOEXEC) == 0) {
        pid_t child = fork();
        if (child == 0) {
            alarm(MOST_SECONDS);
            _exit(!ask_driver(address) || write(ends[1], address, ADDRESS_BYTES) != ADDRESS_BYTES);
        }
        close(ends[1]);
        if (TEMP_FAILURE_RETRY(read(ends[0], address, ADDRESS_BYTES)) != ADDRESS_BYTES)
            *address = '\0';
        close(ends[0]);
        if (child > 0)
            TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    was_asked = true;
    return *address ? address : NULL;
}
