/*
 * What we know of `docker run` and `podman run`, wherever they stand in a launcher's command. Only the words of the
 * command are looked at; no engine is asked anything.
 */
#pragma once

#include "base/buf.h"
#include "base/strv.h"

/* "docker" or "podman" if the command runs a container with one of them; otherwise NULL. */
const char *container_engine(const struct strv *command);

/* If the command runs a container, marks that with `name`, and adds the command that ends it to `stop`. */
void container_track(struct strv *command, const char *name, struct strv *stop);

/* Adds those of this machine's settings files that decide how the engine confines a container. */
void container_settings_files(const char *engine, struct strv *paths);

/* Appends this machine's daemon.json, less what ties a daemon to this machine. */
int container_daemon_settings(struct buf *out, struct error *err);
