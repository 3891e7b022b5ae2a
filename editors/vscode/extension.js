const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("gaffe").get("path"), args: ["lsp"] };
  const documentSelector = ["gaffe", "gaffe-regions"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("gaffe", "gaffe", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
