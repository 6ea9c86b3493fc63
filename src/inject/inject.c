/* The tracer's life in a program: the driver starts it, CUPTI hands it records, and exit writes them out.
 * It never ends the program, and prints only when it cannot write its file. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cupti_abi.h"
#include "trace_file.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* About 20,000 kernel records. */
enum { BUFFER_BYTES = 4 << 20 };

static Cupti cupti;
static char trace_path[PATH_MAX];
static pid_t traced_process;
static bool is_recording;

/* CUPTI delivers buffers on its own threads. Never flush with the lock held: a flush waits for them. */
static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static Tally tally;

/* Launches that must each leave a record. A profiler that starts later, as torch.profiler does, ignores the
 * refusal of its subscription and takes the buffers, so only this count shows that records are missing. It
 * may be too low but never too high: while any stream is captured into a graph, a launch may run nothing. */
static atomic_uint_least64_t launches_seen;
static atomic_int open_captures;

/* Keeps the first, and returns false. */
__attribute__((format(printf, 1, 2))) static bool note_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&tally_lock);
    if (!*tally.error)
        vsnprintf(tally.error, sizeof tally.error, format, arguments);
    pthread_mutex_unlock(&tally_lock);
    va_end(arguments);
    return false;
}

typedef struct {
    const char *prefix;
    char path[PATH_MAX];
} LoadedLibrary;

static int match_loaded(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    LoadedLibrary *wanted = data;
    const char *slash = strrchr(info->dlpi_name, '/');
    if (!slash || strncmp(slash + 1, wanted->prefix, strlen(wanted->prefix)) != 0)
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", info->dlpi_name);
    return 1;
}

/* Both parts are empty or end in a slash; with two empty ones the loader searches its own path. */
static void *open_in(const char *root, const char *folder) {
    static const char *const names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12"};
    void *library = NULL;
    for (size_t i = 0; i < COUNT(names) && !library; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, names[i]) < (int)sizeof path)
            library = dlopen(path, RTLD_NOW);
    }
    return library;
}

/* Conda and CUDA 13's wheels keep the two in one folder; CUDA 12's wheels have a folder for each. */
static void *open_beside_runtime(void) {
    LoadedLibrary runtime = {.prefix = "libcudart"};
    if (!dl_iterate_phdr(match_loaded, &runtime))
        return NULL;
    strrchr(runtime.path, '/')[1] = '\0';
    void *library = open_in(runtime.path, "");
    return library ? library : open_in(runtime.path, "../../cuda_cupti/lib/");
}

static void *open_in_toolkit(void) {
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    void *library = NULL;
    for (size_t i = 0; i < COUNT(roots) && !library; i++) {
        if (!roots[i])
            continue;
        library = open_in(roots[i], "/lib64/");
        if (!library)
            library = open_in(roots[i], "/extras/CUPTI/lib64/");
    }
    return library;
}

static void *open_cupti(void) {
    /* Wheels add a hash to the names of the libraries they bundle, so match only the stem. */
    LoadedLibrary loaded = {.prefix = "libcupti"};
    const char *path = dl_iterate_phdr(match_loaded, &loaded) ? loaded.path : getenv("BENCHGATE_CUPTI");
    if (path && *path) {
        void *library = dlopen(path, RTLD_NOW);
        if (!library)
            note_error("cannot load CUPTI: %s", dlerror());
        return library;
    }
    void *library = open_beside_runtime();
    if (!library)
        library = open_in("", "");
    if (!library)
        library = open_in_toolkit();
    if (!library)
        note_error("cannot find libcupti.so: install CUPTI, or set BENCHGATE_CUPTI to it");
    return library;
}

/* Takes the first of: the copy that the program has loaded, since two copies cannot share a driver; the file
 * that BENCHGATE_CUPTI names; a copy beside the program's CUDA runtime; one on the loader's path; the
 * toolkit's. */
static bool cupti_load(void) {
    void *library = open_cupti();
    if (!library)
        return false;
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"cuptiGetVersion", &cupti.get_version},
        {"cuptiGetResultString", &cupti.get_result_string},
        {"cuptiSubscribe", &cupti.subscribe},
        {"cuptiEnableCallback", &cupti.enable_callback},
        {"cuptiEnableDomain", &cupti.enable_domain},
        {"cuptiActivityRegisterCallbacks", &cupti.register_callbacks},
        {"cuptiActivityEnable", &cupti.enable},
        {"cuptiActivityGetNextRecord", &cupti.next_record},
        {"cuptiActivityGetNumDroppedRecords", &cupti.dropped_records},
        {"cuptiActivityFlushAll", &cupti.flush_all},
    };
    for (size_t i = 0; i < COUNT(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return note_error("the CUPTI library has no %s", functions[i].name);
        memcpy(functions[i].slot, &address, sizeof address);
    }
    return true;
}

static bool succeeded(CuptiResult result, const char *function) {
    if (result == RESULT_OK)
        return true;
    const char *reason = NULL;
    if (result == RESULT_ALREADY_SUBSCRIBED)
        reason = "another profiler is attached (torch.profiler, nvbench or Nsight), and CUPTI serves only "
                 "one: turn that profiler or trace-gpu off";
    else if (cupti.get_result_string(result, &reason) != RESULT_OK || !reason)
        reason = "unknown error";
    return note_error("%s failed with error %d: %s", function, (int)result, reason);
}

/* Given no buffer, CUPTI counts the records as dropped. */
static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void read_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)context, (void)stream, (void)size;
    CuptiResult result = RESULT_NO_MORE_RECORDS;
    void *record = NULL;
    pthread_mutex_lock(&tally_lock);
    while (used > 0 && (result = cupti.next_record(buffer, used, &record)) == RESULT_OK)
        tally_add_record(&tally, record);
    pthread_mutex_unlock(&tally_lock);
    if (result != RESULT_NO_MORE_RECORDS)
        succeeded(result, "cuptiActivityGetNextRecord");
    free(buffer);
}

static void flush_records(void) {
    size_t dropped = 0;
    succeeded(cupti.flush_all(FLUSH_FORCED), "cuptiActivityFlushAll");
    succeeded(cupti.dropped_records(NULL, 0, &dropped), "cuptiActivityGetNumDroppedRecords");
    pthread_mutex_lock(&tally_lock);
    tally.dropped += dropped;
    pthread_mutex_unlock(&tally_lock);
}

/* Each function has variants, such as cuLaunchKernelEx and cuStreamBeginCapture_v2_ptsz. */
static bool is_call_of(const ApiCall *call, const char *stem) {
    return call->function && strncmp(call->function, stem, strlen(stem)) == 0;
}

static void note_driver_call(const ApiCall *call) {
    if (call->site != SITE_EXIT || !call->result || *call->result != 0)
        return;
    if (is_call_of(call, "cuStreamBeginCapture"))
        open_captures++;
    else if (is_call_of(call, "cuStreamEndCapture"))
        open_captures--;
    else if (is_call_of(call, "cuLaunchKernel") && open_captures == 0)
        launches_seen++;
}

static void on_api_call(void *user_data, uint32_t domain, uint32_t id, const void *call) {
    (void)user_data;
    const ApiCall *api_call = call;
    if (domain == DOMAIN_DRIVER_API)
        note_driver_call(api_call);
    /* A reset discards the records that the device still holds. */
    if (domain == DOMAIN_RUNTIME_API && id == CALLBACK_DEVICE_RESET && api_call->site == SITE_ENTER)
        flush_records();
}

static bool load_known_cupti(void) {
    uint32_t version = 0;
    if (!cupti_load() || !succeeded(cupti.get_version(&version), "cuptiGetVersion"))
        return false;
    if (version < CUPTI_OLDEST_VERSION || version > CUPTI_NEWEST_VERSION)
        return note_error("CUPTI API version %u is not supported: use CUDA 11 to 13", version);
    return true;
}

static bool start_recording(void) {
    /* The plain kernel kind would make kernels run one at a time. */
    static const ActivityKind kinds[] = {ACTIVITY_CONCURRENT_KERNEL, ACTIVITY_COPY, ACTIVITY_PEER_COPY,
                                         ACTIVITY_MEMSET};
    void *subscriber = NULL;
    if (!load_known_cupti() ||
        !succeeded(cupti.subscribe(&subscriber, on_api_call, NULL), "cuptiSubscribe") ||
        !succeeded(cupti.register_callbacks(lend_buffer, read_buffer), "cuptiActivityRegisterCallbacks") ||
        !succeeded(cupti.enable_callback(1, subscriber, DOMAIN_RUNTIME_API, CALLBACK_DEVICE_RESET),
                   "cuptiEnableCallback") ||
        !succeeded(cupti.enable_domain(1, subscriber, DOMAIN_DRIVER_API), "cuptiEnableDomain"))
        return false;
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (!succeeded(cupti.enable(kinds[i]), "cuptiActivityEnable"))
            return false;
    return true;
}

static void finish(void) {
    /* A forked child inherits this handler and its parent's totals. */
    if (getpid() != traced_process)
        return;
    /* Read before the flush, since other threads may go on launching. */
    uint64_t launches = launches_seen;
    if (is_recording)
        flush_records();
    pthread_mutex_lock(&tally_lock);
    tally.launches_seen = launches;
    if (!trace_file_finish(trace_path, &tally))
        fprintf(stderr, "benchgate: cannot write '%s': %s\n", trace_path, strerror(errno));
    pthread_mutex_unlock(&tally_lock);
}

static void start(void) {
    const char *folder = getenv("BENCHGATE_TRACE_DIR");
    if (!folder || !*folder)
        return;
    if (!trace_file_start(folder, trace_path)) {
        fprintf(stderr, "benchgate: cannot write a GPU trace in '%s': %s\n", folder, strerror(errno));
        return;
    }
    traced_process = getpid();
    is_recording = start_recording();
    /* Handlers run in reverse, so this one comes before those that CUPTI has just registered. */
    atexit(finish);
}

/* The driver's entry point. It always reports success: failures go in the trace and the program runs on. */
__attribute__((visibility("default"))) int InitializeInjection(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return 1;
}
