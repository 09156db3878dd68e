#include "sandbox/filter/filter_compact.h"

#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RANGES (2 * BPF_MAXINSNS + 1)

/* An instruction whose successors are places in the graph, and not distances. */
struct node {
	uint16_t code;
	uint32_t k;
	size_t yes, no;
	bool reached;
	size_t position;
};

/* The calls from `first` up to the next range all go on at `landing`. */
struct range {
	uint32_t first;
	size_t landing;
};

/* libseccomp tests an argument's high half even if the mask leaves nothing of it. What follows must load anew. */
static size_t past_idle_test(const struct sock_filter *program, size_t at)
{
	const struct sock_filter *step = &program[at];

	if (step->code != (BPF_LD | BPF_W | BPF_ABS) || step[1].code != (BPF_ALU | BPF_AND | BPF_K) || step[1].k != 0 ||
	    step[2].code != (BPF_JMP | BPF_JEQ | BPF_K) || step[2].k != 0)
		return at;

	size_t next = at + 3 + step[2].jt;
	return program[next].code == (BPF_LD | BPF_W | BPF_ABS) ? next : at;
}

static struct node to_node(const struct sock_filter *program, size_t at)
{
	const struct sock_filter *step = &program[at];

	if (BPF_CLASS(step->code) != BPF_JMP)
		return (struct node){ step->code, step->k, at + 1, at + 1 };
	if (step->code == (BPF_JMP | BPF_JA))
		return (struct node){ step->code, 0, at + 1 + step->k, at + 1 + step->k };
	return (struct node){ step->code, step->k, past_idle_test(program, at + 1 + step->jt),
			      past_idle_test(program, at + 1 + step->jf) };
}

/* The first instruction from `at` on that does more than compare the call's number. */
static size_t landing_of(const struct sock_filter *program, size_t at, uint32_t number)
{
	for (;;) {
		struct node node = to_node(program, at);

		if (node.code == (BPF_JMP | BPF_JEQ | BPF_K))
			at = number == node.k ? node.yes : node.no;
		else if (node.code == (BPF_JMP | BPF_JGT | BPF_K))
			at = number > node.k ? node.yes : node.no;
		else if (node.code == (BPF_JMP | BPF_JGE | BPF_K) || node.code == (BPF_JMP | BPF_JA))
			at = number >= node.k ? node.yes : node.no;
		else
			return at;
	}
}

static int compare_ranges(const void *a, const void *b)
{
	uint32_t left = ((const struct range *)a)->first, right = ((const struct range *)b)->first;

	return (left > right) - (left < right);
}

/* The way through comparisons can change only at one of their constants or just after it, so this is exact. */
static size_t find_ranges(const struct sock_filter *program, size_t length, size_t start, struct range *ranges)
{
	size_t candidates = 0, count = 0;

	ranges[candidates++].first = 0;
	for (size_t i = start; i < length; i++) {
		ranges[candidates++].first = program[i].k;
		ranges[candidates++].first = program[i].k + 1;
	}
	qsort(ranges, candidates, sizeof *ranges, compare_ranges);
	for (size_t i = 0; i < candidates; i++) {
		size_t landing = landing_of(program, start, ranges[i].first);

		if (count == 0 || landing != ranges[count - 1].landing)
			ranges[count++] = (struct range){ ranges[i].first, landing };
	}
	return count;
}

/* Puts a binary search of `count` ranges, which takes one node fewer, at `at`. Returns where to enter it. */
static size_t plant_search(struct node *graph, size_t at, const struct range *ranges, size_t count)
{
	size_t lower = count / 2;

	if (count == 1)
		return ranges->landing;
	graph[at] = (struct node){ BPF_JMP | BPF_JGE | BPF_K, ranges[lower].first,
				   plant_search(graph, at + lower, ranges + lower, count - lower),
				   plant_search(graph, at + 1, ranges, lower) };
	return at;
}

/* Writes out the nodes that can be reached. Returns how many, or 0 if a jump is too long for its byte. */
static size_t lay_out(struct node *graph, size_t count, struct sock_filter *program)
{
	size_t length = 0;

	graph[0].reached = true;
	for (struct node *node = graph; node < graph + count; node++) {
		node->position = length;
		length += node->reached;
		if (node->reached && BPF_CLASS(node->code) != BPF_RET)
			graph[node->yes].reached = graph[node->no].reached = true;
	}
	for (const struct node *node = graph; node < graph + count; node++) {
		bool jumps = BPF_CLASS(node->code) == BPF_JMP;
		size_t yes = jumps ? graph[node->yes].position - node->position - 1 : 0;
		size_t no = jumps ? graph[node->no].position - node->position - 1 : 0;

		if (!node->reached)
			continue;
		if (node->code == (BPF_JMP | BPF_JA))
			program[node->position] = (struct sock_filter){ node->code, 0, 0, (uint32_t)yes };
		else if (yes <= UINT8_MAX && no <= UINT8_MAX)
			program[node->position] =
				(struct sock_filter){ node->code, (uint8_t)yes, (uint8_t)no, node->k };
		else
			return 0;
	}
	return length;
}

size_t filter_compact(struct sock_filter *program, size_t length)
{
	static struct range ranges[MOST_RANGES];
	static struct node graph[BPF_MAXINSNS + MOST_RANGES];
	static struct sock_filter compacted[BPF_MAXINSNS + MOST_RANGES];
	size_t start = 0; /* just after the last load of the call's number */

	for (size_t i = 0; i < length; i++)
		if (program[i].code == (BPF_LD | BPF_W | BPF_ABS) && program[i].k == offsetof(struct seccomp_data, nr))
			start = i + 1;
	size_t count = start ? find_ranges(program, length, start, ranges) : 0, gap = count - 1;
	if (count < 2)
		return length;

	/* The search goes in at `start`, where the load falls into it. All that was from there on moves back. */
	for (size_t i = 0; i < length; i++) {
		struct node node = to_node(program, i);

		if (i + 1 != start) {
			node.yes += node.yes >= start ? gap : 0;
			node.no += node.no >= start ? gap : 0;
		}
		graph[i >= start ? i + gap : i] = node;
	}
	for (size_t i = 0; i < count; i++)
		ranges[i].landing += gap;
	plant_search(graph, start, ranges, count);

	size_t shorter = lay_out(graph, length + gap, compacted);
	if (shorter == 0 || shorter >= length)
		return length;
	memcpy(program, compacted, shorter * sizeof *program);
	return shorter;
}
