/* The keys of `config.yml`, most of which set up a cloud provider. config/settings.h reads the file by this table. */
#pragma once

#include "config/settings.h"

extern const struct field config_format[];

/*
 * For --config, whose `path` may be NULL: settings_choose_config, and then the languages of the chosen file. A file
 * that merely lies in the working directory adds none, since they name host paths to show. Call it once, before any
 * thread.
 */
int config_choose(const char *path, struct error *err);
