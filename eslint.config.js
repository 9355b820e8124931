import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { languageOptions: { globals: { console: "readonly", fetch: "readonly", WebAssembly: "readonly" } } },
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
