import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["payloads/**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["runner/report/assets/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["fixtures/readers/browse.mjs"], languageOptions: { globals: globals.browser } },
];
