/* What we know of `docker run` and `podman run`, wherever they stand in a launcher's command. */
#pragma once

#include <jansson.h>

#include "base/strv.h"

/* "docker" or "podman" if the target's command runs a container with one of them; otherwise NULL. */
const char *container_engine(const json_t *definition);

/* If the command runs a container, marks that with `name`, and adds the command that ends it to `stop`. */
void container_track(struct strv *command, const char *name, struct strv *stop);
