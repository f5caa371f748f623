// Starts `nodecfg lsp`, which does all the work, and starts it anew when its settings change.
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions, RevealOutputChannelOn } from "vscode-languageclient/node";

/** The server recognises its files by name or content, and says nothing about the others. */
const documentSelector = ["file", "untitled"].flatMap((scheme) => [
  { scheme, language: "yaml" },
  { scheme, language: "json" },
  // By name, since VS Code knows these two languages only through other extensions.
  { scheme, pattern: "**/*.{cue,toml}" },
]);

let client: LanguageClient | undefined;

/** Restarts run one after another, so that two changes of settings leave one server. */
let restarting: Promise<void> = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const outputChannel = vscode.window.createOutputChannel("nodecfg", { log: true });
  // A spec's findings also depend on files that are not open, as after a `git checkout`.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{yaml,yml,json,cue,toml,tgz}");
  const restart = (): Promise<void> =>
    (restarting = restarting.then(async () => {
      await stop();
      await start({ outputChannel, synchronize: { fileEvents } });
    }));
  context.subscriptions.push(
    outputChannel,
    fileEvents,
    vscode.commands.registerCommand("nodecfg.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("nodecfg")) {
        void restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await restarting;
  await stop();
}

async function start(shared: LanguageClientOptions): Promise<void> {
  const settings = vscode.workspace.getConfiguration("nodecfg");
  const command = settings.get("path", "nodecfg");
  // Windows looks for a program in the working folder first, so that is the workspace only if it is trusted.
  const cwd = vscode.workspace.isTrusted ? undefined : __dirname;
  client = new LanguageClient(
    "nodecfg",
    { command, args: ["lsp"], options: { cwd } },
    {
      ...shared,
      documentSelector,
      initializationOptions: { kubernetes: settings.get("kubernetes", ""), os: settings.get("os", "") },
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    },
  );
  try {
    await client.start();
  } catch (cause) {
    void explainFailure(command, cause);
  }
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that has failed, or that does not end in time, must not keep the next one from starting.
  await running?.dispose().catch(() => undefined);
}

async function explainFailure(command: string, cause: unknown): Promise<void> {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const message = `Could not start "${command} lsp". Install nodecfg, or check its settings. ${reason}`;
  if ((await vscode.window.showErrorMessage(message, "Open Settings")) !== undefined) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "nodecfg");
  }
}
