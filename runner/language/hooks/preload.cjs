// Holds Node, fully started, until the pool has written the program. Node then runs that as it runs any script.
"use strict";

const fs = require("fs");

const CHANNEL = 3;

/** @returns {string[]} the words of the order, once the pool has sent them all */
function waitForOrder() {
	fs.writeSync(CHANNEL, "R");
	const words = fs.readFileSync(CHANNEL, "utf8").split("\0").slice(0, -1);
	fs.closeSync(CHANNEL);
	return words;
}

delete require.cache[__filename];

// The program's worker threads load this file too.
if (require("worker_threads").isMainThread) {
	delete process.env.NODE_OPTIONS;
	// The first console.log would load this. Opening process.stdout itself would make the pipe non-blocking.
	require("net");
	for (const word of waitForOrder()) {
		const equals = word.indexOf("=");
		if (word[0] === "A") process.argv.push(word.slice(1));
		else process.env[word.slice(1, equals)] = word.slice(equals + 1);
	}
}
