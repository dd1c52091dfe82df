const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { join } = require("node:path");
const { test } = require("node:test");
const { compileFunction } = require("node:vm");

/** @param {string} name */
const read = (name) => readFileSync(join(__dirname, name), "utf8");

const manifest = JSON.parse(read("package.json"));

/** Activates the extension in a stand-in for VS Code, and gives what it ran and what it watched. */
async function activate() {
  /** @type {{ command: string, cwd: string }[]} */
  const programs = [];
  /** @type {unknown[]} */
  const watched = [];
  /** @type {Record<string, unknown>} */
  const standIns = {
    vscode: {
      window: { createOutputChannel: () => ({}) },
      workspace: {
        createFileSystemWatcher: (/** @type {string} */ glob) => watched.push(glob),
        getConfiguration: () => ({ get: () => "" }),
        onDidChangeConfiguration: () => ({}),
      },
    },
    "vscode-languageclient/node": {
      LanguageClient: class {
        /**
         * @param {string} _name
         * @param {{ command: string, options: { cwd: string } }} server
         */
        constructor(_name, { command, options }) {
          this.start = async () => programs.push({ command, cwd: options.cwd });
        }
      },
    },
    "node:child_process": {
      /** @type {(command: string, args: string[], options: { cwd: string }, done: () => void) => void} */
      execFile: (command, _args, { cwd }, done) => {
        programs.push({ command, cwd });
        done();
      },
    },
  };
  const loaded = { exports: { activate: async (/** @type {unknown} */ _context) => {} } };
  const load = (/** @type {string} */ name) => standIns[name] ?? require(name);
  compileFunction(read("extension.js"), ["require", "module"])(load, loaded);
  await loaded.exports.activate({ subscriptions: [] });
  return { programs, watched };
}

test("it runs in an untrusted workspace, which can change none of its settings", () => {
  const { supported, restrictedConfigurations } = manifest.capabilities?.untrustedWorkspaces ?? {};
  const settings = manifest.contributes.configuration.properties;
  assert.equal(supported, true);
  assert.deepEqual(restrictedConfigurations, Object.keys(settings));
  assert.equal(settings["cardlaw.path"].scope, "machine");
});

test("it never looks for the program in the workspace", async () => {
  const fromHome = { command: "cardlaw", cwd: homedir() };
  assert.deepEqual((await activate()).programs, [fromHome, fromHome]);
});

test("it watches no files, since the server registers its own watcher", async () => {
  assert.deepEqual((await activate()).watched, []);
});
