/*
 * Whole files, descriptors and folders. A function that takes a `struct error` fails with a message that names the
 * file. None closes a descriptor that it is given, and a `char *` result is the caller's to free.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/strv.h"

/* Appends all of a descriptor, or fails with EFBIG beyond `most` bytes. `name` is for the message. */
int fd_read_all(int fd, const char *name, size_t most, struct buf *out, struct error *err);
int file_read(const char *path, size_t most, struct buf *out, struct error *err);

/* Replaces the file in one step: a reader sees the old contents or the new, never a part. */
int file_replace(const char *path, const void *bytes, size_t length, struct error *err);

/* Removes the drafts that killed writers of the file left, as replacing it does. */
void file_sweep_drafts(const char *path);

/* Opens or makes a file that lines are appended to. Returns the descriptor, or -1 and sets errno. */
int file_open_log(const char *path, mode_t mode);

/*
 * Appends a line, with its newline, to such a file: whole or not at all, and never joined to another writer's
 * fragment. Returns -1 and sets errno.
 */
int fd_append_line(int fd, const struct buf *line);

/*
 * Writes everything, as long as the reader keeps up or `stop_fd` is not readable. Once it is, a reader that takes
 * nothing for a second is given up, with ECANCELED. `stop_fd` may be -1. Returns -1 and sets errno.
 */
int fd_write_until_stopped(int fd, const void *bytes, size_t length, int stop_fd);

/* Whether the name still leads to what was opened by it: it may be removed or replaced before a lock is had. */
bool fd_still_named(int fd, int folder_fd, const char *name);

/* Locks what was opened by that name, if nobody holds it and the name still leads to it. */
bool fd_claim_abandoned(int fd, int folder_fd, const char *name);

/* Makes the folder and any missing parents. */
int folder_make(const char *path, mode_t mode, struct error *err);

/* Adds the names in a folder, sorted, without "." and "..". */
int folder_list(const char *path, struct strv *names, struct error *err);

/* Removes a tree without following links or crossing mounts. One that is already gone is no error. */
int folder_remove(const char *path, struct error *err);
void folder_remove_at(int parent_fd, const char *name);

/* Whether `path` is `folder` or lies beneath it, by spelling alone. */
bool path_within(const char *path, const char *folder);
const char *path_name(const char *path);
char *path_folder(const char *path) NEVER_NULL;

/*
 * These allocate nothing, so they are safe between clone and exec. They return -1 and set errno.
 */

/* Whether `fd` is readable or closed within that many milliseconds; -1 waits for ever. False for a negative `fd`. */
bool fd_readable(int fd, int timeout_ms);

int fd_write_all(int fd, const void *bytes, size_t length);

/* Reads a small file, such as one in /proc, as a C string. Returns its length. */
ssize_t file_peek(int dir_fd, const char *path, char *text, size_t size);

/* Writes `text` to a file that exists, such as a control file of the kernel. */
int file_poke(int dir_fd, const char *path, const char *text);

/* Makes a new file with exactly this mode. */
int file_create(int dir_fd, const char *path, const void *bytes, size_t length, mode_t mode);

/* Makes the missing folders that lead to `path`, but not `path` itself. */
int file_make_parents(int dir_fd, const char *path, mode_t mode);
