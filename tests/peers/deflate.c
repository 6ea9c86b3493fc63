/* Compresses a file as gzip does. It is linked with the static zlib, so that an edit moves zlib's code. */
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

int main(int argc, char **argv) {
    static char block[1 << 16];
    FILE *in = argc == 2 ? fopen(argv[1], "rb") : NULL;
    gzFile out = gzdopen(STDOUT_FILENO, "wb");
    if (!in || !out)
        return 1;
    for (size_t length; (length = fread(block, 1, sizeof block, in)) > 0;)
        if (gzwrite(out, block, length) == 0)
            return 1;
    return gzclose(out) != Z_OK;
}
