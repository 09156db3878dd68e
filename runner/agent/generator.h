/* A conversation in which a model writes a program, and mends it when told what went wrong. */
#pragma once

#include "agent/chat.h"
#include "agent/reply.h"
#include "target/job.h"

/* All of it is borrowed. */
struct brief {
	const char *task;
	const char *context;		 /* or NULL */
	const char *earlier_code;	 /* if not NULL, `task` is feedback on this program */
	const struct language *language; /* NULL lets the model choose */
	const struct strv *offered;	 /* what it may choose from; NULL for all that the validator reads */
	bool tests;
};

struct generator {
	struct chat chat;
	const struct brief *brief;
	json_t *messages;
	json_int_t generations, refinements, failures; /* calls that began a program, mended one, or gave none */
};

/* `job` is read for what the program will be given: its arguments, files and limits. */
void generator_open(struct generator *generator, const struct chat_settings *settings, const struct brief *brief,
		    const struct job *job, int cancel_fd);

/*
 * Asks for the program or, given `feedback`, for a better one. Fails with EBADMSG if the reply was of no use, which
 * the model may put right when told the message; or as chat_complete does. No secret is left in the draft.
 */
int generator_ask(struct generator *generator, const char *feedback, struct draft *draft, struct error *err);

void generator_close(struct generator *generator);

/* Printed between the program and its tests. Without it the program ended first, and the tests proved nothing. */
#define GENERATOR_TESTS_BEGIN "--- tests ---"

/* Makes `job`, whose limits and files are already set, run the draft's tests in the way that the model was told. */
int generator_test_job(const struct draft *draft, struct job *job, struct error *err);
