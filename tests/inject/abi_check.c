/* Compiles only if the tracer's own declarations agree with NVIDIA's headers. */
#include "cupti_abi.h"

#if __has_include(<cupti.h>)
#include <cupti.h>

#define SAME_VALUE(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #theirs)
#define SAME_FIELD(ours, theirs, field)                                                                      \
    _Static_assert(offsetof(ours, field) == offsetof(theirs, field) &&                                       \
                       sizeof((ours *)0)->field == sizeof((theirs *)0)->field,                               \
                   #theirs "." #field)
#define SAME_RECORD(ours, theirs, payload)                                                                   \
    SAME_FIELD(ours, theirs, kind);                                                                          \
    SAME_FIELD(ours, theirs, start);                                                                         \
    SAME_FIELD(ours, theirs, end);                                                                           \
    SAME_FIELD(ours, theirs, payload)

SAME_VALUE(RESULT_OK, CUPTI_SUCCESS);
SAME_VALUE(RESULT_NO_MORE_RECORDS, CUPTI_ERROR_MAX_LIMIT_REACHED);
SAME_VALUE(RESULT_ALREADY_SUBSCRIBED, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME_VALUE(ACTIVITY_COPY, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_VALUE(ACTIVITY_MEMSET, CUPTI_ACTIVITY_KIND_MEMSET);
SAME_VALUE(ACTIVITY_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_VALUE(ACTIVITY_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME_VALUE(FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME_VALUE(DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME_VALUE(CALLBACK_DEVICE_RESET, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
SAME_VALUE(SITE_ENTER, CUPTI_API_ENTER);
SAME_VALUE(SITE_EXIT, CUPTI_API_EXIT);
SAME_VALUE(offsetof(ApiCall, site), offsetof(CUpti_CallbackData, callbackSite));
SAME_VALUE(offsetof(ApiCall, function), offsetof(CUpti_CallbackData, functionName));
SAME_VALUE(offsetof(ApiCall, result), offsetof(CUpti_CallbackData, functionReturnValue));
SAME_VALUE(sizeof *((ApiCall *)0)->result, sizeof(CUresult));

SAME_RECORD(KernelRecord, CUpti_ActivityKernel4, name);
SAME_RECORD(KernelRecord, CUpti_ActivityKernel5, name);
SAME_RECORD(KernelRecord, CUpti_ActivityKernel6, name);
SAME_RECORD(KernelRecord, CUpti_ActivityKernel7, name);
SAME_RECORD(KernelRecord, CUpti_ActivityKernel8, name);
SAME_RECORD(KernelRecord, CUpti_ActivityKernel9, name);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpy3, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpy4, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpy5, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpyPtoP2, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpyPtoP3, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpyPtoP4, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemset2, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemset3, bytes);
SAME_RECORD(TransferRecord, CUpti_ActivityMemset4, bytes);
#if CUPTI_API_VERSION >= 130000
SAME_RECORD(KernelRecord, CUpti_ActivityKernel10, name);
SAME_RECORD(TransferRecord, CUpti_ActivityMemcpy6, bytes);
#endif

#endif
