/* Criterion starts libgit2, for its diffs, in each test's process. On Debian that parses all of the system's
 * certificates, which takes longer than most tests do. These take the place of the two functions of Mbed TLS
 * that it calls. No test uses TLS. */
#include <glib.h>

int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_path(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(G_GNUC_UNUSED void *chain, G_GNUC_UNUSED const char *path) {
    return 0;
}

int mbedtls_x509_crt_parse_path(G_GNUC_UNUSED void *chain, G_GNUC_UNUSED const char *path) {
    return 0;
}
