/* A stand-in for libcupti.so. Like the real one, it records only the kinds that are enabled, hands back full
 * buffers on another thread, and keeps a part-filled one until it is flushed. */
#include "fake_cupti.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Longer than the fields that the tracer reads, as the real records are. */
enum { KERNEL_RECORD_BYTES = 216, TRANSFER_RECORD_BYTES = 88, FILLER_BYTE = 0xa5 };
enum { RESULT_INVALID_OPERATION = 7 };

static ApiCallback subscriber_callback;
static bool reports_reset, reports_driver_calls;
static BufferRequested request_buffer;
static BufferCompleted complete_buffer;
static uint64_t enabled_kinds, clock_nanoseconds = 1;
static uint8_t *held;
static size_t held_size, held_used, dropped_records;

static CuptiResult outcome(const char *function) {
    const char *failure = getenv("FAKE_CUPTI_FAIL");
    size_t length = strlen(function);
    if (!failure || strncmp(failure, function, length) != 0 || failure[length] != ':')
        return RESULT_OK;
    return (CuptiResult)strtol(failure + length + 1, NULL, 10);
}

static size_t record_bytes(uint32_t kind) {
    return kind == ACTIVITY_CONCURRENT_KERNEL ? KERNEL_RECORD_BYTES : TRANSFER_RECORD_BYTES;
}

static void *complete_held(void *unused) {
    complete_buffer(NULL, 0, held, held_size, held_used);
    return unused;
}

static void deliver(void) {
    pthread_t worker;
    if (held && (pthread_create(&worker, NULL, complete_held, NULL) != 0 || pthread_join(worker, NULL) != 0))
        abort();
    held = NULL;
    held_size = held_used = 0;
}

CuptiResult cuptiGetVersion(uint32_t *version) {
    const char *chosen = getenv("FAKE_CUPTI_VERSION");
    *version = chosen ? strtoul(chosen, NULL, 10) : 130001;
    return outcome(__func__);
}

CuptiResult cuptiGetResultString(CuptiResult result, const char **text) {
    *text = result == RESULT_OK ? "CUPTI_SUCCESS" : "CUPTI_ERROR_FAKE";
    return outcome(__func__);
}

CuptiResult cuptiSubscribe(void **subscriber, ApiCallback callback, void *user_data) {
    (void)user_data;
    if (subscriber_callback)
        return RESULT_ALREADY_SUBSCRIBED;
    subscriber_callback = callback;
    *subscriber = &subscriber_callback;
    return outcome(__func__);
}

CuptiResult cuptiEnableCallback(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id) {
    if (subscriber == &subscriber_callback && domain == DOMAIN_RUNTIME_API && id == CALLBACK_DEVICE_RESET)
        reports_reset = enable;
    return outcome(__func__);
}

CuptiResult cuptiEnableDomain(uint32_t enable, void *subscriber, uint32_t domain) {
    if (subscriber == &subscriber_callback && domain == DOMAIN_DRIVER_API)
        reports_driver_calls = enable;
    return outcome(__func__);
}

CuptiResult cuptiActivityRegisterCallbacks(BufferRequested requested, BufferCompleted completed) {
    request_buffer = requested;
    complete_buffer = completed;
    return outcome(__func__);
}

CuptiResult cuptiActivityEnable(ActivityKind kind) {
    if (outcome(__func__) == RESULT_OK)
        enabled_kinds |= UINT64_C(1) << kind;
    return outcome(__func__);
}

CuptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, void **record) {
    uint8_t *next = *record ? (uint8_t *)*record + record_bytes(*(uint32_t *)*record) : buffer;
    if (next >= buffer + used)
        return RESULT_NO_MORE_RECORDS;
    *record = next;
    return outcome(__func__);
}

CuptiResult cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *dropped) {
    (void)context, (void)stream;
    *dropped = dropped_records;
    dropped_records = 0;
    return outcome(__func__);
}

CuptiResult cuptiActivityFlushAll(uint32_t flags) {
    if (!complete_buffer)
        return (CuptiResult)RESULT_INVALID_OPERATION;
    if (flags == FLUSH_FORCED)
        deliver();
    return outcome(__func__);
}

static void *reserve_record(size_t bytes) {
    if (held_used + bytes > held_size) {
        size_t max_records;
        deliver();
        request_buffer(&held, &held_size, &max_records);
    }
    if (!held)
        return NULL;
    held_used += bytes;
    return memset(held + held_used - bytes, FILLER_BYTE, bytes);
}

static void call(const char *function, int result) {
    if (!reports_driver_calls)
        return;
    subscriber_callback(NULL, DOMAIN_DRIVER_API, 0, &(ApiCall){.site = SITE_ENTER, .function = function});
    subscriber_callback(NULL, DOMAIN_DRIVER_API, 0,
                        &(ApiCall){.site = SITE_EXIT, .function = function, .result = &result});
}

static void run(FakeWork work) {
    if (work.kind == ACTIVITY_CONCURRENT_KERNEL)
        call("cuLaunchKernel", 0);
    if (!request_buffer || !(enabled_kinds >> work.kind & 1))
        return;
    uint64_t start = work.is_unfinished ? 0 : clock_nanoseconds;
    uint64_t end = work.is_unfinished ? 0 : start + work.nanoseconds;
    clock_nanoseconds += work.nanoseconds;
    void *record = reserve_record(record_bytes(work.kind));
    if (!record)
        dropped_records++;
    else if (work.kind == ACTIVITY_CONCURRENT_KERNEL)
        *(KernelRecord *)record =
            (KernelRecord){.kind = work.kind, .start = start, .end = end, .name = work.name};
    else
        *(TransferRecord *)record =
            (TransferRecord){.kind = work.kind, .bytes = work.bytes, .start = start, .end = end};
}

static void drop(size_t records) {
    dropped_records += records;
}

static void announce_reset(uint32_t site) {
    if (reports_reset)
        subscriber_callback(NULL, DOMAIN_RUNTIME_API, CALLBACK_DEVICE_RESET, &(ApiCall){.site = site});
}

static void reset(void) {
    announce_reset(SITE_ENTER);
    held_used = 0;
    announce_reset(SITE_EXIT);
}

static void discard_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)context, (void)stream, (void)size, (void)used;
    free(buffer);
}

static void profile(void) {
    deliver();
    complete_buffer = discard_buffer;
}

const FakeDevice fake_device = {run, drop, reset, call, profile};
