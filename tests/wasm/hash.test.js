import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

test("the playground of bodies comes to the same hash in WebAssembly", async () => {
  const module = await WebAssembly.compile(await readFile("build/wasm/bin/playground.wasm"));
  const wanted = WebAssembly.Module.imports(module).map(({ name }) => [name, () => assert.fail(`it called ${name}`)]);
  const { exports } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: Object.fromEntries(wanted) });
  exports._initialize();
  assert.equal(exports.playground_hash(), exports.expected_hash());
});
