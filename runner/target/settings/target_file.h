/*
 * The definition of a target that the user describes: by a file, or by --wrap. The caller owns the JSON, which
 * definition.h reads. A mistake fails with the name of the file, or of the flag.
 */
#pragma once

#include "target/target.h"

/* Indexed by enum placement; NULL-terminated. */
extern const char *const placement_names[];

int target_file_read(const char *path, json_t **definition, struct error *err);

/* Splits the line as a shell would split plain words and quotes. Nothing is expanded. */
int target_file_from_wrap(const char *line, json_t **definition, struct error *err);

/* Gives a container engine's definition its image, and with that the arena. A relative path is from `folder`. */
int target_file_add_image(json_t *definition, const char *path, const char *folder, struct error *err);
