/* Results for people, in the manner of a compiler. */
#pragma once

#include "validator/files.h"

/* Appends each error and finding with its source line, and then the file's verdict. */
void messages_append(struct buf *out, const struct code_file *file, bool colour, bool passes);
