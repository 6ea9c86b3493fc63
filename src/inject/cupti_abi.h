/* The part of CUPTI's binary interface that the tracer uses, so that it builds without the toolkit.
 * tests/inject/abi_check.c compares it with NVIDIA's headers. */
#ifndef INJECT_CUPTI_ABI_H
#define INJECT_CUPTI_ABI_H

#include <stddef.h>
#include <stdint.h>

/* The API versions of CUDA 11.0 to 13.x. A later major release may move the fields below. */
enum { CUPTI_OLDEST_VERSION = 13, CUPTI_NEWEST_VERSION = 139999 };

typedef enum { RESULT_OK = 0, RESULT_NO_MORE_RECORDS = 12, RESULT_ALREADY_SUBSCRIBED = 39 } CuptiResult;

typedef enum {
    ACTIVITY_COPY = 1,
    ACTIVITY_MEMSET = 2,
    ACTIVITY_CONCURRENT_KERNEL = 10,
    ACTIVITY_PEER_COPY = 22,
} ActivityKind;

enum { FLUSH_FORCED = 1, DOMAIN_DRIVER_API = 1, DOMAIN_RUNTIME_API = 2, CALLBACK_DEVICE_RESET = 164 };
enum { SITE_ENTER = 0, SITE_EXIT = 1 };

/* These are the leading fields of longer structures. Times are in nanoseconds, and 0 when unknown. */
typedef struct {
    uint32_t kind;
    uint8_t unused_settings[12];
    uint64_t start, end;
    uint8_t unused_launch[72];
    const char *name;
} KernelRecord;

/* A copy, a peer copy or a memset. */
typedef struct {
    uint32_t kind, unused;
    uint64_t bytes, start, end;
} TransferRecord;

typedef struct {
    uint32_t site;
    const char *function;
    const void *unused_parameters;
    const int *result; /* only at SITE_EXIT; 0 is success */
} ApiCall;

typedef void (*ApiCallback)(void *user_data, uint32_t domain, uint32_t id, const void *call);
typedef void (*BufferRequested)(uint8_t **buffer, size_t *size, size_t *max_records);
typedef void (*BufferCompleted)(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

typedef struct {
    CuptiResult (*get_version)(uint32_t *version);
    CuptiResult (*get_result_string)(CuptiResult result, const char **text);
    CuptiResult (*subscribe)(void **subscriber, ApiCallback callback, void *user_data);
    CuptiResult (*enable_callback)(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id);
    CuptiResult (*enable_domain)(uint32_t enable, void *subscriber, uint32_t domain);
    CuptiResult (*register_callbacks)(BufferRequested requested, BufferCompleted completed);
    CuptiResult (*enable)(ActivityKind kind);
    CuptiResult (*next_record)(uint8_t *buffer, size_t used, void **record);
    CuptiResult (*dropped_records)(void *context, uint32_t stream, size_t *dropped);
    CuptiResult (*flush_all)(uint32_t flags);
} Cupti;

#endif
