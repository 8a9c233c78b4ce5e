/* Multiplies a stream of vectors by a matrix, on every GPU that there is.
 *
 *     matrix-vector MATRIX VECTORS [DEVICE]
 *
 * MATRIX has 128 rows of 128 numbers. Each line of VECTORS is an id and 128 numbers, as in
 * "7,0.5;1;-2;...". DEVICE is part of the name of any OpenCL device, which may be a CPU. */
#include <stdio.h>
#include <weir.h>

#define SIZE 128

WEIR_ARRAY(coordinates, FLOAT, SIZE);
WEIR_RECORD(vector, (BIGINT, id), (coordinates, x));

/* A work item for each coordinate of each product. Neighbours read neighbouring numbers, since the
 * matrix is stored by column. */
static const char SOURCE[] =
    "typedef struct { long id; float x[SIZE]; } vector;\n"
    "kernel void multiply(global const vector *in, global vector *out, global const float *m)\n"
    "{\n"
    "    size_t v = get_global_id(0) / SIZE, row = get_global_id(0) % SIZE;\n"
    "    float sum = 0;\n"
    "    for (int i = 0; i < SIZE; i++) sum += m[i * SIZE + row] * in[v].x[i];\n"
    "    out[v].x[row] = sum;\n"
    "    if (row == 0) out[v].id = in[v].id;\n"
    "}\n";

static bool read_columns(const char *path, float columns[SIZE][SIZE])
{
    FILE *file = fopen(path, "r");
    if (!file) return false;
    int count = 0;
    while (count < SIZE * SIZE &&
           fscanf(file, "%f%*[,;]", &columns[count % SIZE][count / SIZE]) == 1)
        count++;
    bool is_whole = count == SIZE * SIZE && fscanf(file, "%f", &(float){0}) == EOF;
    fclose(file);
    return is_whole;
}

int main(int argc, char **argv)
{
    static float columns[SIZE][SIZE];
    if (argc < 3 || !read_columns(argv[1], columns)) {
        fprintf(stderr, "usage: %s MATRIX VECTORS [DEVICE], with a matrix of %d by %d\n", *argv,
                SIZE, SIZE);
        return 2;
    }
    weir_job *job = weir_job_new(NULL);
    /* One worker parses and prints while the other waits for the GPU. */
    weir_gpu_options options = {.workers_per_gpu = 2, .name = argv[3], .takes_any_kind = argv[3]};
    const weir_gpus *gpus = weir_job_use_gpus(job, &options);

    weir_stream *vectors =
        weir_read(job, WEIR_TYPE(vector),
                  WEIR_WITH({"connector", "filesystem"}, {"path", argv[2]}, {"format", "csv"}));
    weir_kernel multiply = {SOURCE, "multiply", "-D SIZE=128", SIZE, {{columns, sizeof columns}}};
    weir_write(weir_map_on_gpu(vectors, gpus, NULL, &multiply),
               WEIR_WITH({"connector", "filesystem"}, {"path", "-"}, {"format", "csv"}));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
