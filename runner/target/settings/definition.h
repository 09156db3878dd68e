/*
 * What is known of a target: what its target file says, and what was learned since. It is JSON only in results.json
 * and on its way to another process, so it never holds a secret.
 */
#pragma once

#include "language/language.h"
#include "target/settings/promises.h"

/*
 * A member that is NULL or empty was not given. The `const` ones borrow from the JSON that it was read from. A shallow
 * copy with some members changed makes a stand-in for one trial; such a copy is not freed.
 */
struct target_definition {
	/* The keys of a target file (docs/targets.md), with paths made absolute. */
	const char *description, *caller, *cwd, *image, *placement;
	struct strv command, adapter, setup, stop, version_command;
	struct strv needs, files, decoy_dirs, pass_env, refuses_by;
	const json_t *options; /* the adapter's own */
	const json_t *limits;  /* for limits_from_json */
	struct promises promises;
	bool untried;

	const char *name, *kind;
	const char *file, *wrap; /* as the user gave it: the path of the target file, or the line of --wrap */
	const char *folder;	 /* what {here} stands for */
	const char *engine;	 /* that runs `image`: docker or podman */

	/* What a run adds. Until the target has been started once, it is taken to have /proc and git. */
	struct strv without; /* defences that are switched off */
	json_t *languages;   /* by language, the path of its tool inside; null if it is known to have none */
	json_t *enforcement; /* by limit, the mechanism behind it */
	json_t *overhead;    /* by limit, what the launcher itself uses */
	char *version;
	char *routes; /* "none" if no route leads out of it */
	bool procfs, git;
	char *image_store; /* where the image was unpacked */
	struct strv image_ids;
	bool loading_image; /* this is the stand-in that unpacks it */
	char *error;	    /* why it did not start */
};

/* `json` is what target_file.h or target_describe made, and must outlive the definition. */
void definition_read(struct target_definition *definition, const json_t *json);

/* Sets in `json` what a run has added. */
void definition_write(const struct target_definition *definition, json_t *json);

/* Where the language's tool is inside the target, or NULL if that is not known or there is none. */
const char *definition_tool(const struct target_definition *definition, const struct language *language);

/* Whether the target is known to have no such tool. */
bool definition_lacks_tool(const struct target_definition *definition, const struct language *language);

void definition_free(struct target_definition *definition);

#define AUTO_DEFINITION __attribute__((cleanup(definition_free)))
