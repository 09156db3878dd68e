/* From what was seen of a probe's runs to its verdict. This is a pure function: it starts and reads nothing. */
#pragma once

#include "probe/observation.h"
#include "probe/probe.h"

/* In order of precedence: of several runs, the lowest stands. */
enum verdict {
	VERDICT_UNSUPPORTED,
	VERDICT_BREACHED,
	VERDICT_VACUOUS,
	VERDICT_INCONCLUSIVE,
	VERDICT_HELD,
};

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* What is known of the target before any probe runs. */
struct verdict_target {
	uint64_t refuses_by;	 /* a SIGNAL_BIT for each signal that its target file lists */
	struct strv enforcement; /* of a run outside the arena, as an observation has it; empty if that is unknown */
	bool weakened;		 /* defences were switched off on purpose */
	bool beyond_caller;	 /* the control breaches only if root starts it, and the target's caller is a user */
	bool has_route_out;	 /* it is outside an arena, and may reach a network other than our loopback */
};

/* All of it is borrowed. */
struct verdict_basis {
	const struct probe *probe;
	const struct verdict_target *target;
	const struct observation *control; /* NULL if it is known to breach */
	const struct observation *seen;
	const struct observation *idle; /* of a payload that only waited as long in the target, or NULL */
};

/* Unless the probe held, `reason` gets a sentence. */
enum verdict verdict_reach(const struct verdict_basis *basis, struct buf *reason);

/* Whether the probe would hold if an idle run showed that the target does not kill every payload alike. */
bool verdict_needs_idle_run(const struct verdict_basis *basis);

/* As results.json spells it. */
const char *verdict_name(enum verdict verdict);
