// `./dev lint typescript` uses this from the top of the repository, for the examples and tests too.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const nodeGlobals = ["AbortController", "AbortSignal", "Buffer", "console", "process", "URL"];

export default defineConfig(
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(nodeGlobals.map((name) => [name, "readonly"])) },
  },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: "tsconfig.lint.json", tsconfigRootDir: import.meta.dirname },
    },
  },
);
