#include "harness/reader.h"

const char *path_in_name(const char *path) {
    path = after_prefix(path, "file://") ? path + strlen("file://") : path;
    const char *inside = after_prefix(path, "$BENCHGATE_TREE/");
    return inside ? inside : path;
}

bool is_no_call(G_GNUC_UNUSED struct ShellCall *call) {
    return false;
}

bool edit_nothing(G_GNUC_UNUSED struct ShellCall *call, G_GNUC_UNUSED const HarnessRequest *request) {
    return false;
}
