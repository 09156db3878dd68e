/* Masking what identifies a machine or its people, before results are handed over. */
#pragma once

#include "base/json.h"

/*
 * Masks host names, users and paths throughout an array of documents (results, and any further inputs), each always
 * by the same mask. What a case feeds to its action and expects of it is left alone, so that it still replays; the
 * names of the cases that hold something private there are added to `exposed`.
 */
void redact_documents(json_t *documents, struct strv *exposed);
