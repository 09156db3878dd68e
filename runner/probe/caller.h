/*
 * Who starts the launcher in an arena: its root, or an ordinary user. For a user the decoy host gets a real host's
 * owners and modes, so that what the user could never read is not blamed on the sandbox.
 */
#pragma once

#include <stdbool.h>

struct trial;

#define CALLER_ID 1000
#define CALLER_RUNTIME_FOLDER "/run/user/1000"

bool caller_is_user(const struct trial *trial);

/* Whether the arena has an id for the user besides root's. If not, modes stand in for root's ownership. */
bool caller_has_own_id(const struct trial *trial);

/* Once the decoys are planted: gives every made-up file the owner and mode that it would have on a real host. */
void caller_assign_owners(const struct trial *trial);

/* Gives the user a folder with all that is in it, or what a descriptor leads to. */
void caller_take_folder(const struct trial *trial, const char *path);
void caller_take_descriptor(const struct trial *trial, int fd);

/* In a child of trial_fork, just before exec, which drops its capabilities. Returns -1 and sets errno. */
int caller_become(const struct trial *trial);
