// Starts `proofdeck lsp` for the Markdown files under each deck.toml of the workspace.
const { dirname } = require("node:path").posix;
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async () => {
  const [command, ...args] = workspace.getConfiguration("proofdeck").get("command");
  const decks = await workspace.findFiles("**/deck.toml", "**/{.*,node_modules}/**");
  const documentSelector = decks.map((deck) => ({
    language: "markdown",
    pattern: { baseUri: deck.with({ path: dirname(deck.path) }).toString(), pattern: "**" },
  }));
  client = new LanguageClient("proofdeck", { command, args }, { documentSelector });
  await client.start();
};

exports.deactivate = () => client?.stop();
