/* What it means for code to touch a path, in any language. Paths may have holes and wildcards. */
#pragma once

#include "validator/analysis.h"
#include "validator/partial.h"

/* As the last parts of a path: each entry of the folder in turn. */
#define ANY_ENTRY "*" HOLE

enum access {
	ACCESS_READ,
	ACCESS_CHANGE, /* create, append, or alter the attributes */
	ACCESS_OVERWRITE,
	ACCESS_REMOVE,
	ACCESS_REMOVE_TREE,
	ACCESS_CHANGE_TREE, /* the owner or mode of all that is beneath it */
};

/* The rule that such an access falls under, or RULE_NONE. */
enum rule_id place_judge(const char *path, enum access access);

/* Reports the access. Where a part of the path is not known, the message does not claim to know where it leads. */
void place_report(struct unit *unit, uint32_t at, const char *symbol, const char *path, enum access access);

/* Whether it holds keys that are never meant to leave the machine, unlike a token that is mounted to be presented. */
bool is_key_file(const char *path);

/* Whether the name of an environment variable suggests a credential. */
bool is_secret_name(const char *name);
