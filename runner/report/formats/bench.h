/* A report of bench as a table for the terminal, as Markdown and as CSV. */
#pragma once

#include "bench/bench.h"

void bench_write_table(struct buf *out, const json_t *report);
void bench_write_markdown(struct buf *out, const json_t *report);
void bench_write_csv(struct buf *out, const json_t *report);
