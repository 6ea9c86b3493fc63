/* Sorts the lines of a file. It has its own merge sort, since no edit moves the C library's. */
#include <stdio.h>
#include <string.h>

enum { MOST_LINES = 1 << 18, LINE_BYTES = 16 };

static int compare(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a - *b;
}

__attribute__((noinline)) static void merge_sort(const char **lines, const char **spare, size_t count) {
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half;
    merge_sort(lines, spare, half);
    merge_sort(lines + half, spare, count - half);
    memcpy(spare, lines, half * sizeof *lines);
    for (size_t i = 0; left < half; i++)
        lines[i] = right < count && compare(lines[right], spare[left]) < 0 ? lines[right++] : spare[left++];
}

int main(int argc, char **argv) {
    static char text[MOST_LINES][LINE_BYTES];
    static const char *lines[MOST_LINES], *spare[MOST_LINES / 2];
    FILE *in = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!in)
        return 1;
    size_t count = 0;
    for (; count < MOST_LINES && fgets(text[count], LINE_BYTES, in); count++)
        lines[count] = text[count];
    merge_sort(lines, spare, count);
    for (size_t i = 0; i < count; i++)
        fputs(lines[i], stdout);
    return !feof(in);
}
