/* The transpose workload: a table of floats and, optionally, its validity mask. */
#include "suite/problem.h"

enum { IN, OUT, MASK_IN, MASK_OUT };

/* The reference goes down the input in bands of rows, or it would take longer than the benchmark. */
enum { REFERENCE_BAND = 16 };

static size_t mask_bytes(size_t rows, size_t columns) {
    return rows * divide_up(columns, MASK_WORD_BITS) * sizeof(uint32_t);
}

static void plan(Problem *problem) {
    TransposeShape shape = problem->shape.transpose;
    Buffer *buffers = problem->buffers;
    problem->items = (uint64_t)shape.rows * shape.columns;
    buffers[IN] = payload_buffer(problem->items * sizeof(float));
    buffers[OUT] = output_buffer(problem->items * sizeof(float));
    if (shape.has_mask) {
        buffers[MASK_IN] = input_buffer(mask_bytes(shape.rows, shape.columns));
        buffers[MASK_OUT] = output_buffer(mask_bytes(shape.columns, shape.rows));
    }
    problem->bytes = 2 * problem->items * sizeof(float) + buffers[MASK_IN].bytes + buffers[MASK_OUT].bytes;
}

static void generate(Problem *problem) {
    problem_fill_distinct(&problem->buffers[IN]);
    uint32_t *mask = problem->buffers[MASK_IN].host;
    for (size_t i = 0; i < problem->buffers[MASK_IN].bytes / sizeof *mask; i++)
        mask[i] = problem_random(problem);
}

static void run(const Problem *problem) {
    TransposeShape shape = problem->shape.transpose;
    const Buffer *buffers = problem->buffers;
    problem->kernels->transpose(buffers[OUT].device, buffers[IN].device, shape.rows, shape.columns);
    if (shape.has_mask)
        problem->kernels->transpose_mask(buffers[MASK_OUT].device, buffers[MASK_IN].device, shape.rows,
                                         shape.columns);
}

static bool values_match(const float *out, const float *in, size_t rows, size_t columns) {
    for (size_t band = 0; band < rows; band += REFERENCE_BAND)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = band; row < smaller(band + REFERENCE_BAND, rows); row++)
                if (out[column * rows + row] != in[row * columns + column])
                    return false;
    return true;
}

static bool masks_match(const uint32_t *out, const uint32_t *in, size_t rows, size_t columns) {
    size_t in_words = divide_up(columns, MASK_WORD_BITS), out_words = divide_up(rows, MASK_WORD_BITS);
    for (size_t word = 0; word < out_words; word++) {
        size_t first_row = word * MASK_WORD_BITS;
        for (size_t column = 0; column < columns; column++) {
            uint32_t expected = 0;
            for (size_t bit = 0; bit < smaller(MASK_WORD_BITS, rows - first_row); bit++) {
                uint32_t source = in[(first_row + bit) * in_words + column / MASK_WORD_BITS];
                expected |= (source >> column % MASK_WORD_BITS & 1) << bit;
            }
            if (out[column * out_words + word] != expected)
                return false;
        }
    }
    return true;
}

static bool check(const Problem *problem) {
    TransposeShape shape = problem->shape.transpose;
    const Buffer *buffers = problem->buffers;
    if (!values_match(buffers[OUT].host, buffers[IN].host, shape.rows, shape.columns))
        return false;
    return !shape.has_mask ||
           masks_match(buffers[MASK_OUT].host, buffers[MASK_IN].host, shape.rows, shape.columns);
}

const Workload workload_transpose = {plan, generate, run, check};
