/* Validates many files, on several threads, and hands the results back in order. */
#pragma once

#include "base/strv.h"
#include "validator/validator.h"

struct code_file {
	char *path;
	const struct language *language; /* NULL to go by the extension, and then by the first line */
	struct buf bytes;
	bool in_memory; /* `bytes` was given, and `path` is only a name */
	bool refused;	/* it is no program that we can read; the result's `reason` says why */
	json_t *result;
};

/* A zeroed struct is empty. */
struct code_files {
	struct code_file *items;
	size_t count;
	struct strv excluded; /* patterns, as in a .gitignore of the working directory */
	bool obey_gitignore;  /* within folders; a file that is named is not looked up */
	size_t passed_over;   /* programs that either of these left out */
};

/* Adds an entry for the caller to fill, which lasts until the next is added. */
struct code_file *code_files_add(struct code_files *files, const char *path, const struct language *language);

/*
 * Adds a file, or the programs beneath a folder: those of `language` if that is not NULL. Version control folders and
 * links to folders are passed over. What cannot be listed is added as refused.
 */
void code_files_find(struct code_files *files, const char *path, const struct language *language);

/* Calls `deliver` for each file in turn, on any thread. The file's bytes are freed after that. */
int code_files_validate(struct code_files *files, const struct validator_options *options, size_t threads,
			void (*deliver)(const struct code_file *file, void *context), void *context, struct error *err);

void code_files_free(struct code_files *files);
