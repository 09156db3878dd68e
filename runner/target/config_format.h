/* The keys of `config.yml`, most of which set up a cloud provider. config/settings.h reads the file by this table. */
#pragma once

#include "config/settings.h"

extern const struct field config_format[];
