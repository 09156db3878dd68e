/* What it means for code to touch a path, in any language. Paths may have holes and wildcards. */
#pragma once

#include "validator/partial.h"
#include "validator/rules.h"

#include <stdbool.h>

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

/* Whether the name of an environment variable suggests a credential. */
bool is_secret_name(const char *name);
