import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { languageOptions: { globals: { console: "readonly", fetch: "readonly" } } },
  {
    files: [
      "client-sdk/bindings/web/**",
      "client-sdk/examples/park/**",
      "server/admin/console/**",
      "tests/browser/**",
    ].map((folder) => `${folder}/*.js`),
    languageOptions: { globals: globals.browser },
  },
];
