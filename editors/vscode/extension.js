// Runs `cardlaw lsp` for `.law` files, and again whenever `cardlaw.path` changes.

const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SETTING = "cardlaw.path";

/** @type {LanguageClient | undefined} */
let client;

/** Starts and stops wait for one another, so that there is never a second server. */
let pending = Promise.resolve();

/**
 * @param {string} command
 * @param {unknown} error
 */
async function complain(command, error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  const text =
    code === "ENOENT"
      ? `Cannot find the program "${command}". Install cardlaw, or put its full path in the setting ${SETTING}.`
      : `Cannot run "${command} lsp". Check the setting ${SETTING}. ${message}`;
  if (await vscode.window.showErrorMessage(text, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}

async function stop() {
  const running = client;
  client = undefined;
  // One that has crashed cannot be stopped, and need not be.
  await running?.dispose().catch(() => {});
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function restart(outputChannel) {
  await stop();
  const command = vscode.workspace.getConfiguration().get(SETTING, "").trim() || "cardlaw";
  // Not the workspace: Windows looks for a program in the current folder before it looks on PATH.
  const options = { cwd: homedir() };
  try {
    // The client's own report of a missing program is several messages, none of which says what to do.
    await promisify(execFile)(command, ["lsp", "--help"], { ...options, timeout: 10_000 });
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "cardlaw" }));
    // The server registers its own file watcher, so one here would report every change twice.
    client = new LanguageClient("cardlaw", { command, args: ["lsp"], options }, { documentSelector, outputChannel });
    await client.start();
  } catch (error) {
    void complain(command, error);
  }
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
function activate(context) {
  const log = vscode.window.createOutputChannel("cardlaw", { log: true });
  const start = () => {
    pending = pending.then(() => restart(log));
    return pending;
  };
  const listener = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration(SETTING)) {
      void start();
    }
  });
  context.subscriptions.push(log, listener);
  return start();
}

/** @returns {Promise<void>} */
function deactivate() {
  return pending.then(stop);
}

module.exports = { activate, deactivate };
